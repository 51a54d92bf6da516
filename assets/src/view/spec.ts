import type { Column } from "../engine/types";
import { asError } from "../errors";
import { allColumns, applicableChoice, type ColumnChoice } from "./column-choice";
import { type Filter, operatorFor } from "./filter";
import { filterSql, plainView, type SortKey, type View, withGroup } from "./view";

/** A view by names alone, as a link holds it. Nothing in it is trusted until `resolveView` has met it with real columns. */
export interface ViewSpec {
  readonly filters: readonly { column: string; operator: string; values: string[] }[];
  readonly groups: readonly string[];
  readonly sort: readonly SortKey[];
  readonly columns: ColumnChoice;
}

export function specOf({ filters, groups, sort, columns }: View): ViewSpec {
  return { filters: filters.map(({ column, operator, values }) => ({ column: column.name, operator: operator.id, values })), groups, sort, columns };
}

export const plainSpec = specOf(plainView);

export function sameView(a: View, b: View): boolean {
  return JSON.stringify(specOf(a)) === JSON.stringify(specOf(b));
}

/**
 * Gives the part of `spec` that the columns can serve, and a sentence for each part left out.
 * Parts may also name `elsewhere`, the columns of another version; they then rest as struck-out chips.
 */
export function resolveView(spec: ViewSpec, columns: readonly Column[], elsewhere: readonly Column[] = []): { view: View; problems: string[] } {
  const byName = new Map([...elsewhere, ...columns].map((column) => [column.name, column]));
  const problems: string[] = [];
  const columnNamed = (name: string): Column => {
    const column = byName.get(name);
    if (!column) throw new Error("There is no such column.");
    return column;
  };
  const checkOrdered = (name: string): void => {
    if (!columnNamed(name).sortable) throw new Error("Its values have no order.");
  };
  const passes = (part: string, name: string, check: () => unknown): boolean => {
    try {
      check();
      return true;
    } catch (error) {
      problems.push(`The link's ${part} "${name}" was left out. ${asError(error).message}`);
      return false;
    }
  };

  const names = spec.columns.names.filter((name) => passes("choice of the column", name, () => columnNamed(name)));
  let choice: ColumnChoice = names.length > 0 ? { only: spec.columns.only, names } : allColumns;
  if (names.length > 0 && applicableChoice(choice, [...byName.values()]) === allColumns) {
    problems.push("The link's choice of columns was left out. It hides them all.");
    choice = allColumns;
  }

  const groups = spec.groups.filter((name) => passes("grouping by", name, () => checkOrdered(name)));
  const grouped = groups.reduce((view, name) => withGroup(view, name, columns), plainView);
  const { counter } = grouped;
  if (counter !== null) byName.set(counter, { name: counter, type: "bigint", family: "integer", sortable: true });

  const filters: Filter[] = [];
  for (const { column: name, operator, values } of spec.filters) {
    passes("filter on", name, () => {
      const column = columnNamed(name);
      const filter = { column, operator: operatorFor(column, operator, values.length), values };
      // It throws for a value that is not of the column's type.
      filterSql(grouped, filter);
      filters.push(filter);
    });
  }

  const sort = spec.sort.filter(({ name }) =>
    passes("sort by", name, () => {
      checkOrdered(name);
      if (counter !== null && name !== counter && !groups.includes(name)) throw new Error("The rows are not grouped by it.");
    }),
  );
  return { view: { ...grouped, filters, sort, columns: choice }, problems };
}
