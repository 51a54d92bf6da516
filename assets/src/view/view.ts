import type { Column } from "../engine/types";
import { allColumns, applicableChoice, type ColumnChoice, selectList } from "./column-choice";
import { type Filter, keeping } from "./filter";
import { quoteName } from "./quote";

export interface SortKey {
  name: string;
  descending: boolean;
}

/** What the user has asked of a table or a result. The SQL, the chips and the link all come from it. */
export interface View {
  readonly filters: readonly Filter[];
  readonly groups: readonly string[];
  readonly sort: readonly SortKey[];
  /** It rests while the view is grouped. */
  readonly columns: ColumnChoice;
  /** In a grouped view, the name of the column that counts each group's rows. */
  readonly counter: string | null;
}

export const plainView: View = { filters: [], groups: [], sort: [], columns: allColumns, counter: null };

export function isPlain(view: Omit<View, "counter" | "filters"> & { filters: readonly unknown[] }): boolean {
  return view.filters.length + view.groups.length + view.sort.length + view.columns.names.length === 0;
}

export function filterSql(view: View, filter: Filter): string {
  const subject = filter.column.name === view.counter ? "count(*)" : quoteName(filter.column.name);
  return filter.operator.sql(subject, filter.column, filter.values);
}

export function sortSql(key: SortKey): string {
  return quoteName(key.name) + (key.descending ? " DESC" : "");
}

/** The conditions on the rows before any grouping. */
export function rowConditions(view: View): string[] {
  return view.filters.filter(({ column }) => column.name !== view.counter).map((filter) => filterSql(view, filter));
}

/** `from` is a quoted table name or a subquery. */
export function viewSql(view: View, from: string): string {
  const groups = view.groups.map(quoteName);
  const conditions = (onCounter: boolean): string[] =>
    view.filters.filter((filter) => (filter.column.name === view.counter) === onCounter).map((filter) => filterSql(view, filter));
  const clauses: [string, string[], string][] = [
    ["SELECT", view.counter === null ? [selectList(view.columns)] : [...groups, `count(*) AS ${quoteName(view.counter)}`], ", "],
    ["FROM", [from], ""],
    ["WHERE", conditions(false), "\n  AND "],
    ["GROUP BY", groups, ", "],
    ["HAVING", conditions(true), "\n  AND "],
    ["ORDER BY", view.sort.map(sortSql), ", "],
  ];
  return clauses
    .filter(([, parts]) => parts.length > 0)
    .map(([keyword, parts, separator]) => `${keyword} ${parts.join(separator)}`)
    .join("\n");
}

/** The part of a view that these columns can serve. Another version of a table may lack a column, or hold other values in it. */
export function applicable(view: View, columns: readonly Column[]): View {
  const byName = new Map(columns.map((column) => [column.name, column]));
  const groups = view.groups.filter((name) => byName.get(name)?.sortable);
  const counter = groups.length > 0 ? view.counter : null;
  return {
    groups,
    counter,
    columns: applicableChoice(view.columns, columns),
    filters: view.filters.filter(({ column }) => (column.name === view.counter ? counter !== null : byName.get(column.name)?.family === column.family)),
    sort: view.sort.filter(({ name }) => (name === view.counter ? counter !== null : byName.get(name)?.sortable)),
  };
}

/** Adds `filter`, or puts it in the place of `old`. */
export function withFilter(view: View, filter: Filter, old?: Filter): View {
  return { ...view, filters: old ? view.filters.map((each) => (each === old ? filter : each)) : [...view.filters, filter] };
}

export function withoutFilter(view: View, filter: Filter): View {
  return { ...view, filters: view.filters.filter((each) => each !== filter) };
}

/** With `keepOthers`, a new key goes last and a known one keeps its place. */
export function withSort(view: View, key: SortKey, keepOthers: boolean): View {
  if (!keepOthers) return { ...view, sort: [key] };
  const known = view.sort.some(({ name }) => name === key.name);
  return { ...view, sort: known ? view.sort.map((each) => (each.name === key.name ? key : each)) : [...view.sort, key] };
}

export function withoutSort(view: View, name: string): View {
  return { ...view, sort: view.sort.filter((key) => key.name !== name) };
}

/** Steps a column through ascending, descending and unsorted. */
export function withNextSort(view: View, name: string, keepOthers: boolean): View {
  const key = view.sort.find((each) => each.name === name);
  if (!key?.descending) return withSort(view, { name, descending: key !== undefined }, keepOthers);
  // A new grouping starts with its counts descending, and a click there should reverse them.
  if (name === view.counter) return withSort(view, { name, descending: false }, keepOthers);
  return keepOthers ? withoutSort(view, name) : { ...view, sort: [] };
}

/** `columns` are those of the ungrouped source. The largest groups come first. */
export function withGroup(view: View, name: string, columns: readonly Column[]): View {
  if (view.counter !== null) return { ...view, groups: [...view.groups, name] };
  const taken = new Set(columns.map((column) => column.name.toLowerCase()));
  let counter = "count";
  for (let suffix = 2; taken.has(counter); suffix++) counter = `count_${suffix}`;
  return { ...view, groups: [name], counter, sort: [{ name: counter, descending: true }] };
}

export function withoutGroup(view: View, name: string): View {
  const groups = view.groups.filter((group) => group !== name);
  return groups.length > 0 ? { ...withoutSort(view, name), groups } : ungrouped(view);
}

function ungrouped(view: View): View {
  return { ...plainView, columns: view.columns, filters: view.filters.filter((filter) => filter.column.name !== view.counter) };
}

/** The rows behind one group, given the values of its keys. */
export function insideGroup(view: View, keys: readonly Column[], values: readonly (string | null)[]): View {
  return keys.reduce((inside, key, index) => withFilter(inside, keeping(key, values[index] ?? null)), ungrouped(view));
}
