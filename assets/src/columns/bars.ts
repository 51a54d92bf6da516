import type { Column } from "../engine/types";
import { operatorFor } from "../view/filter";
import { quoteName } from "../view/quote";
import type { Cuts } from "./cuts";

/** A filter on one column, by the name that links give its operator. */
export interface Condition {
  operator: string;
  values: string[];
}

interface Interval {
  low: string;
  high: string;
  /** Whether `high` belongs to it. */
  closed: boolean;
}

/** Some of a column's rows, before they are counted. */
export interface Bin {
  /** `odd` is NaN or an infinity, and `rest` is all values that have no bar of their own. */
  kind: "range" | "value" | "odd" | "null" | "rest";
  label: string;
  /** Keeps exactly these rows. Null where no filter can. */
  condition: Condition | null;
  interval?: Interval;
}

export interface Bar extends Bin {
  count: number;
}

export const nullBin: Bin = { kind: "null", label: "NULL", condition: { operator: "null", values: [] } };

/**
 * Two conditions, as SQL: a bin's rows are those of the first, less those of the second. Neighbours then share the count at
 * their edge. The bounds are spelled and compared as in the bin's own filter, so that the two cannot disagree.
 */
export function countedAs(column: Column, { condition, interval }: Bin): [string, string] {
  const sql = (operator: string, values: string[]): string => operatorFor(column, operator, values.length).sql(quoteName(column.name), column, values);
  if (interval && interval.low !== interval.high) return [sql(interval.closed ? "le" : "lt", [interval.high]), sql("lt", [interval.low])];
  return [condition ? sql(condition.operator, condition.values) : "FALSE", "FALSE"];
}

export function valueBin(value: string, kind: Bin["kind"] = "value"): Bin {
  return { kind, label: value === "" ? '""' : value, condition: { operator: "eq", values: [value] } };
}

function rangeBin(interval: Interval): Bin {
  const { low, high, closed } = interval;
  if (low === high) return { ...valueBin(low, "range"), interval };
  return { kind: "range", label: `${low} to ${closed ? "" : "under "}${high}`, condition: { operator: closed ? "between" : "within", values: [low, high] }, interval };
}

/** The first begins at the least value and the last ends at the greatest, so no bound is outside the column's type. */
export function rangeBins({ min, max, edges, single }: Cuts): Bin[] {
  return [min, ...edges].map((low, index) => rangeBin({ low, high: single ? low : (edges[index] ?? max), closed: single || index === edges.length }));
}

/** One bar for the rows of several neighbours. Only ranges join, so a brush that strays over NULL or NaN leaves those out. */
export function joinBars(bars: Bar[]): Bar | undefined {
  const ranges = bars.filter(({ interval }) => interval);
  const [first, last] = [ranges[0]?.interval, ranges.at(-1)?.interval];
  if (!first || !last) return bars[0];
  return { ...rangeBin({ ...last, low: first.low }), count: totalOf(ranges) };
}

export function totalOf(bars: Bar[]): number {
  return bars.reduce((sum, { count }) => sum + count, 0);
}
