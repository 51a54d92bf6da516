import { isComparable } from "../engine/families";
import type { Column } from "../engine/types";
import { asError } from "../errors";
import type { Arrangement } from "./arrangement";
import { allColumns, applicableChoice, type ColumnChoice } from "./column-choice";
import { type Filter, operatorFor } from "./filter";
import { aggregateFor } from "./measures";
import { filterSql, isTotal, plainView, type SortKey, type View, withGroup, withMeasure } from "./view";

/** A view by names alone, as a link holds it. Nothing in it is trusted until `resolveView` has met it with real columns. */
export interface ViewSpec extends Arrangement {
  readonly search: string;
  readonly filters: readonly { column: string; operator: string; values: string[] }[];
  readonly groups: readonly string[];
  readonly sort: readonly SortKey[];
  readonly measures: readonly { column: string; aggregate: string }[];
  readonly pivot: string | null;
}

export function specOf({ filters, search, groups, measures, pivot, sort, columns, pins, moves }: View): ViewSpec {
  return {
    filters: filters.map(({ column, operator, values }) => ({ column: column.name, operator: operator.id, values })),
    search,
    groups,
    measures: measures.map(({ column, aggregate }) => ({ column: column.name, aggregate: aggregate.id })),
    pivot: pivot?.name ?? null,
    sort,
    columns,
    pins,
    moves,
  };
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

  const pins = spec.pins.filter((name) => passes("pin of the column", name, () => columnNamed(name)));
  const moves = spec.moves.filter(({ name }) => passes("move of the column", name, () => columnNamed(name)));

  const groups = spec.groups.filter((name) => passes("grouping by", name, () => checkOrdered(name)));
  let grouped = groups.reduce((view, name) => withGroup(view, name, columns), plainView);
  const { counter } = grouped;
  const columnOfGroups = (name: string): Column => {
    if (counter === null) throw new Error("The rows are not grouped.");
    return columnNamed(name);
  };
  for (const { column: name, aggregate } of spec.measures) {
    passes("aggregate of", name, () => {
      const column = columnOfGroups(name);
      grouped = withMeasure(grouped, aggregateFor(column, aggregate), column, columns);
    });
  }
  for (const name of spec.pivot === null ? [] : [spec.pivot]) {
    passes("pivot by", name, () => {
      const pivot = columnOfGroups(name);
      if (!isComparable(pivot)) throw new Error("Its values cannot be compared.");
      grouped = { ...grouped, pivot };
    });
  }
  for (const { name, aggregate, column } of grouped.measures) {
    const family = aggregate.family(column);
    byName.set(name, { name, type: family === column.family ? column.type : family === "float" ? "double" : "bigint", family, sortable: true });
  }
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
      // A pivot's columns are known only once it has run.
      if (grouped.pivot) return;
      checkOrdered(name);
      if (counter !== null && !isTotal(grouped, name) && !groups.includes(name)) throw new Error("The rows are not grouped by it.");
    }),
  );
  return { view: { ...grouped, filters, search: spec.search, sort, columns: choice, pins, moves }, problems };
}
