// The SQL that chooses, of too many points, those that decide how a chart looks. Each is a real point of the result.
import type { Cells } from "../engine/rows";
import type { Column } from "../engine/types";
import { quoteString } from "../view/quote";
import type { ChartSpec } from "./spec";

const lineStretches = 500;
/** Shared among the series. */
const scatterCells = 9600;

export const thinning = {
  line: `the first, last, lowest and highest in each of ${lineStretches} equal stretches of X`,
  scatter: "one from each cell of a grid that holds any, so outliers show but density does not",
};

interface Points {
  /** A query with the columns x, s, y0, y1 and so on. */
  relation: string;
  x: Column;
  measure: number;
}

/** NaN is the largest number, so this leaves it out too. */
const placed = "abs(px) < CAST('Infinity' AS DOUBLE) AND abs(py) < CAST('Infinity' AS DOUBLE)";

function pointsSql({ relation, x, measure }: Points): string {
  const position = x.family === "date" ? "unix_date(x)" : x.family === "timestamp" ? "unix_micros(CAST(x AS TIMESTAMP))" : "x";
  return `(SELECT x, s, y${measure} AS y, CAST(${position} AS DOUBLE) AS px, CAST(y${measure} AS DOUBLE) AS py FROM (${relation}))`;
}

/** One row: the number of points, of those with a place, and of series; then the least and greatest X, and Y. */
export function boundsSql(points: Points): string {
  const bounds = ["min(px)", "max(px)", "min(py)", "max(py)"].map((bound) => `${bound} FILTER (WHERE ${placed})`);
  return `SELECT count(*), count_if(${placed}), count(DISTINCT s) + CAST(count(s) < count(*) AS INT), ${bounds.join(", ")} FROM ${pointsSql(points)}`;
}

/** Each row has a series, and then X and Y of one or more points. */
export function thinnedSql(points: Points, kind: ChartSpec["kind"], bounds: Cells, series: number): string {
  const [left = "", right = "", bottom = "", top = ""] = bounds.map((bound) => `CAST(${quoteString(bound ?? "0")} AS DOUBLE)`);
  // Halves cannot overflow when they are subtracted.
  const cell = (value: string, low: string, high: string, cells: number): string => `least(floor(try_divide(${value} / 2 - ${low} / 2, ${high} / 2 - ${low} / 2) * ${cells}), ${cells - 1})`;
  const rows = Math.round(Math.sqrt(scatterCells / series / 2));
  const [chosen, keys] =
    kind === "line"
      ? ["min(x), min_by(y, x), min_by(x, y), min(y), max_by(x, y), max(y), max(x), max_by(y, x)", cell("px", left, right, lineStretches)]
      : ["min_by(x, xxhash64(px, py)), min_by(y, xxhash64(px, py))", `${cell("px", left, right, 2 * rows)}, ${cell("py", bottom, top, rows)}`];
  return `SELECT s, ${chosen} FROM ${pointsSql(points)} WHERE ${placed} GROUP BY s, ${keys} ORDER BY s, 2`;
}
