import { isComparable, isNumber } from "../engine/families";
import type { Column } from "../engine/types";

export const kinds = { bar: "Bar", line: "Line", scatter: "Scatter" };
export const aggregates = { none: "Each row", sum: "Sum", avg: "Average", min: "Minimum", max: "Maximum", count: "Count of rows" };

/** What to draw of a result. Columns go by their place, since a result can hold one name twice. */
export interface ChartSpec {
  kind: keyof typeof kinds;
  x: number;
  /** They rest while rows are counted. */
  ys: number[];
  aggregate: keyof typeof aggregates;
  /** Makes a series for each of its values. It rests while there are several `ys`. */
  split: number | null;
}

/** As many as colours can tell apart. */
export const mostSeries = 10;
export const mostCategories = 200;

export function isMoment({ family }: Column): boolean {
  return family === "date" || family === "timestamp";
}

/** Whether a column can be an axis, or divide rows into series. */
export function isKey(column: Column): boolean {
  return isComparable(column) && !column.type.startsWith("interval");
}

export function fitsX(kind: ChartSpec["kind"], column: Column): boolean {
  return kind === "scatter" ? isNumber(column) || isMoment(column) : isKey(column);
}

export function placesOf(columns: readonly Column[], wanted: (column: Column) => boolean): number[] {
  return columns.flatMap((column, index) => (wanted(column) ? [index] : []));
}

export function columnAt(columns: readonly Column[], place: number): Column {
  const column = columns[place];
  if (!column) throw new Error("The result no longer has the chart's column.");
  return column;
}

/** Whether X has a slot for each value, and not a scale. */
export function hasCategories({ kind, x }: ChartSpec, columns: readonly Column[]): boolean {
  return kind === "bar" || !fitsX("scatter", columnAt(columns, x));
}

export function splitOf({ split, ys, aggregate }: ChartSpec): number | null {
  return aggregate === "count" || ys.length === 1 ? split : null;
}

export function measureNames({ ys, aggregate }: ChartSpec, columns: readonly Column[]): string[] {
  if (aggregate === "count") return ["count(*)"];
  return ys.map((y) => (aggregate === "none" ? columnAt(columns, y).name : `${aggregate}(${columnAt(columns, y).name})`));
}

/** A first chart, or null if no column can be an axis. `isShort` says that the result has no more rows than a chart has bars. */
export function suggestSpec(columns: readonly Column[], isShort: boolean): ChartSpec | null {
  const keys = placesOf(columns, isKey);
  const numbers = placesOf(columns, isNumber);
  const isId = (place: number): boolean => /(^|_)id$/i.test(columnAt(columns, place).name);
  // A narrow result is most often a grouping, whose key comes first.
  const x = (columns.length <= 3 ? keys[0] : undefined) ?? placesOf(columns, isMoment)[0] ?? keys.find((place) => !numbers.includes(place)) ?? keys[0];
  if (x === undefined) return null;
  const others = numbers.filter((place) => place !== x);
  const y = others.find((place) => !isId(place)) ?? others[0];
  const axis = columnAt(columns, x);
  const kind = isMoment(axis) ? "line" : isNumber(axis) && y !== undefined && !(isShort && axis.family === "integer") ? "scatter" : "bar";
  if (y === undefined) return { kind, x, ys: [], aggregate: "count", split: null };
  return { kind, x, ys: [y], aggregate: isShort || kind === "scatter" ? "none" : kind === "line" ? "avg" : "sum", split: null };
}

/** The same chart of another result, if that has its columns. */
export function carryOver(spec: ChartSpec, before: readonly Column[], after: readonly Column[]): ChartSpec | null {
  const moved = (place: number): number => {
    const isSame = (column: Column | undefined): boolean => column?.name === before[place]?.name && column?.family === before[place]?.family;
    return isSame(after[place]) ? place : after.findIndex(isSame);
  };
  const [x, ys, split] = [moved(spec.x), spec.ys.map(moved), spec.split === null ? -1 : moved(spec.split)];
  return x < 0 || ys.includes(-1) ? null : { ...spec, x, ys, split: split < 0 ? null : split };
}
