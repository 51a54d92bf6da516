import { isComparable } from "../engine/families";
import type { Column } from "../engine/types";
import { arrangedList, type Arrangement } from "./arrangement";
import { allColumns, applicableChoice, unambiguous } from "./column-choice";
import { type Filter, keeping } from "./filter";
import { type Aggregate, freeName, type Measure, measureSql } from "./measures";
import { quoteName } from "./quote";
import { searchSql } from "./search";

export interface SortKey {
  name: string;
  descending: boolean;
}

/** What the user has asked of a table or a result. The SQL, the chips and the link all come from it. Its arrangement rests while it is grouped. */
export interface View extends Arrangement {
  readonly filters: readonly Filter[];
  /** Text that some column of each row must show. */
  readonly search: string;
  readonly groups: readonly string[];
  readonly sort: readonly SortKey[];
  /** In a grouped view, the name of the column that counts each group's rows. */
  readonly counter: string | null;
  readonly measures: readonly Measure[];
  /** In a grouped view, the column whose values become columns. */
  readonly pivot: Column | null;
}

/** A computed column. */
export interface Output {
  name: string;
  sql: string;
}

export const plainView: View = { filters: [], search: "", groups: [], sort: [], columns: allColumns, pins: [], moves: [], counter: null, measures: [], pivot: null };

export function isPlain(view: Arrangement & Pick<View, "search" | "groups" | "sort"> & { filters: readonly unknown[] }): boolean {
  return [view.filters, view.search, view.groups, view.sort, view.columns.names, view.pins, view.moves].every(({ length }) => length === 0);
}

/** What a grouped view computes over each whole group: the count, then the measures. */
export function totalsOf({ counter, measures }: View): Output[] {
  return counter === null ? [] : [{ name: counter, sql: "count(*)" }, ...measures.map((measure) => ({ name: measure.name, sql: measureSql(measure) }))];
}

export function isTotal({ counter, measures }: View, name: string): boolean {
  return name === counter || measures.some((measure) => measure.name === name);
}

export function filterSql(view: View, filter: Filter): string {
  const subject = totalsOf(view).find(({ name }) => name === filter.column.name)?.sql ?? quoteName(filter.column.name);
  return filter.operator.sql(subject, filter.column, filter.values);
}

export function sortSql(key: SortKey): string {
  return quoteName(key.name) + (key.descending ? " DESC" : "");
}

/** The conditions on the rows before any grouping. */
export function rowConditions(view: View, columns: readonly Column[]): string[] {
  const filters = view.filters.filter(({ column }) => !isTotal(view, column.name)).map((filter) => filterSql(view, filter));
  return view.search === "" ? filters : [...filters, searchSql(view.search, unambiguous(columns))];
}

export function clausesSql({ select, from, where = [], groups = [], having = [], order = [] }: { select: string[]; from: string } & Partial<Record<"where" | "groups" | "having" | "order", string[]>>): string {
  const clauses: [string, string[], string][] = [
    ["SELECT", select, select.length > 4 ? ",\n  " : ", "],
    ["FROM", [from], ""],
    ["WHERE", where, "\n  AND "],
    ["GROUP BY", groups, ", "],
    ["HAVING", having, "\n  AND "],
    ["ORDER BY", order, ", "],
  ];
  return clauses
    .filter(([, parts]) => parts.length > 0)
    .map(([keyword, parts, separator]) => `${keyword} ${parts.join(separator)}`)
    .join("\n");
}

/** `from` is a quoted table name or a subquery, and `columns` are its own. The `extra` columns come last. */
export function viewSql(view: View, from: string, columns: readonly Column[] = [], extra: readonly Output[] = []): string {
  const groups = view.groups.map(quoteName);
  const computed = [...totalsOf(view), ...extra].map(({ name, sql }) => `${sql} AS ${quoteName(name)}`);
  return clausesSql({
    select: [...(view.counter === null ? [arrangedList(view, columns)] : groups), ...computed],
    from,
    where: rowConditions(view, columns),
    groups,
    having: view.filters.filter(({ column }) => isTotal(view, column.name)).map((filter) => filterSql(view, filter)),
    order: view.sort.map(sortSql),
  });
}

/** The part of a view that these columns can serve. Another version of a table may lack a column, or hold other values in it. */
export function applicable(view: View, columns: readonly Column[]): View {
  const byName = new Map(columns.map((column) => [column.name, column]));
  const isAlike = ({ name, family }: Column): boolean => byName.get(name)?.family === family;
  const groups = view.groups.filter((name) => byName.get(name)?.sortable);
  const grouped = groups.length > 0;
  const pivot = view.pivot && byName.get(view.pivot.name);
  const kept: View = {
    ...view,
    groups,
    counter: grouped ? view.counter : null,
    measures: view.measures.filter(({ column }) => grouped && isAlike(column)),
    pivot: grouped && pivot && isComparable(pivot) ? pivot : null,
    columns: applicableChoice(view.columns, columns),
    pins: view.pins.filter((name) => byName.has(name)),
    moves: view.moves.filter(({ name }) => byName.has(name)),
  };
  const orders = (name: string): boolean => {
    if (isTotal(view, name)) return isTotal(kept, name);
    return view.counter === null || view.groups.includes(name) ? byName.get(name)?.sortable === true : kept.pivot !== null;
  };
  return {
    ...kept,
    filters: view.filters.filter(({ column }) => (isTotal(view, column.name) ? isTotal(kept, column.name) : isAlike(column))),
    sort: view.sort.filter(({ name }) => orders(name)),
  };
}

/** Drops the sort keys of a grouped view that name a pivot's column, unless it is among `pivoted`. */
export function withPivotSort(view: View, pivoted: readonly Output[]): View {
  return { ...view, sort: view.sort.filter(({ name }) => view.groups.includes(name) || isTotal(view, name) || pivoted.some((column) => column.name === name)) };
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

function totalName(view: View, wanted: string, columns: readonly Column[]): string {
  const taken = new Set([...columns, ...totalsOf(view)].map(({ name }) => name.toLowerCase()));
  return freeName(wanted, (name) => taken.has(name.toLowerCase()));
}

/** `columns` are those of the ungrouped source. The largest groups come first. */
export function withGroup(view: View, name: string, columns: readonly Column[]): View {
  if (view.counter !== null) return { ...view, groups: [...view.groups, name] };
  const counter = totalName(view, "count", columns);
  return { ...view, groups: [name], counter, sort: [{ name: counter, descending: true }] };
}

export function withoutGroup(view: View, name: string): View {
  const groups = view.groups.filter((group) => group !== name);
  return groups.length > 0 ? { ...withoutSort(view, name), groups } : ungrouped(view);
}

export function withMeasure(view: View, aggregate: Aggregate, column: Column, columns: readonly Column[]): View {
  if (view.measures.some((old) => old.aggregate === aggregate && old.column.name === column.name)) return view;
  const name = totalName(view, `${aggregate.id}_${column.name}`, columns);
  return withPivotSort({ ...view, measures: [...view.measures, { aggregate, column, name }] }, []);
}

export function withoutMeasure(view: View, name: string): View {
  return withPivotSort({ ...view, measures: view.measures.filter((measure) => measure.name !== name), filters: view.filters.filter(({ column }) => column.name !== name) }, []);
}

/** A key that becomes the pivot leaves the grouping, unless it is the only one. */
export function withPivot(view: View, pivot: Column | null): View {
  const others = view.groups.filter((name) => name !== pivot?.name);
  return withPivotSort({ ...view, pivot, groups: others.length > 0 ? others : view.groups }, []);
}

function ungrouped(view: View): View {
  return { ...view, groups: [], sort: [], counter: null, measures: [], pivot: null, filters: view.filters.filter(({ column }) => !isTotal(view, column.name)) };
}

/** The rows behind one group, given the values of its keys. */
export function insideGroup(view: View, keys: readonly Column[], values: readonly (string | null)[]): View {
  return keys.reduce((inside, key, index) => withFilter(inside, keeping(key, values[index] ?? null)), ungrouped(view));
}
