import { allRows, type Cells } from "../engine/rows";
import type { Column, Cursor, Engine, Parameters } from "../engine/types";
import { hintOf } from "../spark/hint";
import { formatCount, plural } from "../ui/format";
import { asSubquery } from "../view/quote";
import { type ChartSpec, columnAt, fitsX, hasCategories, measureNames, mostCategories, mostSeries, splitOf } from "./spec";
import { boundsSql, thinnedSql, thinning } from "./thinning";

/** More points than this are thinned by the engine. */
const mostPoints = 5000;

/** What the grid shows. */
export interface Source {
  sql: string;
  parameters: Parameters | undefined;
  columns: readonly Column[];
  /** The grid's own cursor, which the caller closes. */
  share: (signal: AbortSignal) => Promise<Cursor>;
}

/** One bar or point, as the engine's text. */
export interface Mark {
  x: string | null;
  y: string | null;
  /** The place of its measure. */
  measure: number;
  split: string | null;
}

export interface Marks {
  marks: Mark[];
  /** How much of the result they stand for. */
  coverage: string;
  /** Set if rows are left out for want of room. */
  partial?: boolean;
  /** Values without a place on an axis that the engine has already left out. */
  unplaced?: number;
}

/** Asks the engine for a chart's values. A result that fits is read as the grid has it, and is not run again. */
export async function fetchMarks(engine: Engine, source: Source, spec: ChartSpec, signal: AbortSignal): Promise<Marks> {
  const { columns, parameters } = source;
  const split = splitOf(spec);
  const grouped = spec.aggregate !== "none";
  const categories = hasCategories(spec, columns);
  const largestFirst = spec.kind === "bar" && split === null && !fitsX("scatter", columnAt(columns, spec.x));
  const measures = measureNames(spec, columns).length;
  const limit = !categories ? Math.floor(mostPoints / measures) : grouped && split !== null ? mostCategories * mostSeries : mostCategories;

  const order = largestFirst ? "y0 DESC NULLS LAST, x" : "x, s";
  const cursor = await (grouped ? engine.query(`${relationSql(source, spec)} ORDER BY ${order}${hintOf(source.sql)}`, { parameters, signal }) : source.share(signal));
  try {
    const places = grouped ? Array.from({ length: 2 + measures }, (_, index) => index) : [spec.x, split ?? spec.x, ...spec.ys];
    const all = await cellsAt(cursor, places, limit + 1, signal);
    if (all.length > limit && !categories) return await thin(engine, source, spec, signal);
    const rows = grouped && categories ? firstCategories(all) : all.slice(0, limit);
    const marks = rows.flatMap(([x = null, value = null, ...ys]) => ys.map((y, measure) => ({ x, y, measure, split: split === null ? null : value })));
    checkSeries(source, spec, new Set(marks.map((mark) => mark.split)).size);
    if (rows.length === all.length) return { marks, coverage: grouped ? `Covers the whole result, in ${plural(rows.length, "group")}.` : `Shows the whole result: ${plural(rows.length, "row")}.` };
    const { total } = await cursor.count({ signal });
    const shown = `${formatCount(rows.length)} of ${plural(total, grouped ? "group" : "row")}`;
    const advice = grouped ? "Filter the rows to see them." : "Choose Sum or another summary to cover them.";
    return { marks, partial: true, coverage: `Shows only the ${grouped && largestFirst ? "largest" : "first"} ${shown}; it leaves out ${formatCount(total - rows.length)}. ${advice}` };
  } finally {
    cursor.close();
  }
}

/** `places` may name a column twice. */
async function cellsAt(cursor: Cursor, places: number[], limit: number, signal: AbortSignal): Promise<Cells[]> {
  const columns = [...new Set(places)];
  const { rows } = await cursor.rows(0, limit, { columns, signal });
  return rows.map((row) => places.map((place) => row[columns.indexOf(place)] ?? null));
}

/** Keeps each of the first categories whole, with all its series. */
function firstCategories(rows: Cells[]): Cells[] {
  const seen = new Set<Cells[number] | undefined>();
  return rows.filter(([x]) => seen.add(x).size <= mostCategories);
}

/** A query with the columns x, s, y0, y1 and so on. */
function relationSql({ sql, columns }: Source, spec: ChartSpec): string {
  const from = asSubquery(sql);
  if (from === null) throw new Error("The result of this kind of statement cannot be summarised.");
  const { x, ys, aggregate } = spec;
  const split = splitOf(spec);
  const measures = aggregate === "count" ? ["count(*)"] : ys.map((y) => (aggregate === "none" ? `c${y}` : `${aggregate}(c${y})`));
  const items = [`c${x} AS x`, `${split === null ? "0" : `c${split}`} AS s`, ...measures.map((measure, index) => `${measure} AS y${index}`)];
  const groups = aggregate === "none" ? "" : ` GROUP BY c${x}${split === null ? "" : `, c${split}`}`;
  return `SELECT ${items.join(", ")} FROM ${from} AS result(${columns.map((_, index) => `c${index}`).join(", ")})${groups}`;
}

function checkSeries({ columns }: Source, spec: ChartSpec, count: number): void {
  const split = splitOf(spec);
  if (split === null || count <= mostSeries) return;
  throw new Error(`${columnAt(columns, split).name} has more than ${mostSeries} values, which colours cannot tell apart. Filter the rows, or split by another column.`);
}

async function thin(engine: Engine, source: Source, spec: ChartSpec, signal: AbortSignal): Promise<Marks> {
  const ask = (sql: string): Promise<Cells[]> => allRows(engine, sql + hintOf(source.sql), { signal }, source.parameters);
  const measures = measureNames(spec, source.columns).length;
  const isSplit = splitOf(spec) !== null;
  const marks: Mark[] = [];
  let [total, unplaced] = [0, 0];
  for (let measure = 0; measure < measures; measure++) {
    const points = { relation: relationSql(source, spec), x: columnAt(source.columns, spec.x), measure };
    const [[count, placed, series, ...bounds] = []] = await ask(boundsSql(points));
    checkSeries(source, spec, Number(series));
    total = Number(count);
    unplaced += total - Number(placed);
    if (placed === "0") continue;
    for (const [value = null, ...pairs] of await ask(thinnedSql(points, spec.kind, bounds, measures * Number(series)))) {
      const distinct = new Map<string, Mark>();
      for (let at = 0; at < pairs.length; at += 2) {
        const [x = null, y = null] = pairs.slice(at, at + 2);
        distinct.set(JSON.stringify([x, y]), { x, y, measure, split: isSplit ? value : null });
      }
      marks.push(...distinct.values());
    }
  }
  const whole = spec.aggregate === "none" ? `all ${plural(total, "row")}` : `the whole result, in ${plural(total, "group")}`;
  return { marks, unplaced, coverage: `Covers ${whole}, thinned to ${plural(marks.length, "point")}: ${thinning[spec.kind === "line" ? "line" : "scatter"]}.` };
}
