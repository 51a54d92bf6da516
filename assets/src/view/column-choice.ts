import type { Column } from "../engine/types";
import { quoteName } from "./quote";

/** Which columns a view shows: `only` these, or all but these. Without names it shows all. */
export interface ColumnChoice {
  readonly only: boolean;
  readonly names: readonly string[];
}

export const allColumns: ColumnChoice = { only: false, names: [] };

/** Names the shorter side, so that three columns of 3,000 make a short statement and a short link. */
export function choiceOf(columns: readonly Column[], shown: ReadonlySet<string>): ColumnChoice {
  const only = shown.size < columns.length / 2;
  return { only, names: columns.map(({ name }) => name).filter((name) => shown.has(name) === only) };
}

export function chosenNames({ only, names }: ColumnChoice, columns: readonly Column[]): Set<string> {
  const named = new Set(names);
  return new Set(columns.map(({ name }) => name).filter((name) => named.size === 0 || named.has(name) === only));
}

export function withColumn(choice: ColumnChoice, columns: readonly Column[], name: string, shown: boolean): ColumnChoice {
  const chosen = chosenNames(choice, columns);
  if (shown) chosen.add(name);
  else chosen.delete(name);
  return choiceOf(columns, chosen);
}

/** A choice that would leave none of these columns does not apply. */
export function applicableChoice(choice: ColumnChoice, columns: readonly Column[]): ColumnChoice {
  const present = new Set(columns.map(({ name }) => name));
  return chosenNames(choice, columns).size > 0 ? { only: choice.only, names: choice.names.filter((name) => present.has(name)) } : allColumns;
}

export function selectList({ only, names }: ColumnChoice): string {
  const list = names.map(quoteName).join(", ");
  if (names.length === 0) return "*";
  return only ? list : `* EXCEPT (${list})`;
}

/** A result can hold one name twice, and a query over it could then mean either column. */
export function unambiguous(columns: readonly Column[]): Column[] {
  const uses = new Map<string, number>();
  for (const { name } of columns) uses.set(name, (uses.get(name) ?? 0) + 1);
  return columns.filter(({ name }) => uses.get(name) === 1);
}
