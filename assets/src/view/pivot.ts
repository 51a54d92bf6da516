import type { Column, Engine, Parameters, WorkOptions } from "../engine/types";
import { formatCount } from "../ui/format";
import { type Filter, keeping } from "./filter";
import { freeName } from "./measures";
import { quoteName } from "./quote";
import { clausesSql, filterSql, type Output, plainView, rowConditions, totalsOf, type View } from "./view";

const mostValues = 50;
const longestLabel = 60;

/** A column of a pivoted view: one total, over the rows with one value. */
export interface PivotColumn extends Output {
  /** Keeps those rows. Null if no filter can. */
  filter: Filter | null;
}

interface Slice {
  label: string;
  condition: string;
  filter: Filter | null;
}

export interface PivotSource {
  from: string;
  columns: readonly Column[];
  parameters: Parameters | undefined;
  /** What each statement ends in, which says where it runs. */
  hint: string;
}

/** Finds the values to pivot on. They are no part of the view, so they follow its filters and the table's version. */
export async function planPivot(engine: Engine, view: View, key: Column, source: PivotSource, work: WorkOptions): Promise<{ columns: PivotColumn[]; notices: string[] }> {
  const name = quoteName(key.name);
  const bytes = key.family === "string" ? `CAST(${name} AS binary)` : "NULL";
  const grouped = clausesSql({ select: [`${name} AS value`, "count(*) AS n", `${bytes} AS bytes`], from: source.from, where: rowConditions(view, source.columns), groups: [name] });
  const ask = async (sql: string): Promise<{ rows: (string | null)[][]; total: number }> => {
    const cursor = await engine.query(`SELECT value, bytes FROM (${sql}) ORDER BY value NULLS LAST${source.hint}`, { parameters: source.parameters, signal: work.signal });
    try {
      const { total } = await cursor.count(work);
      return { total, rows: total > mostValues ? [] : (await cursor.rows(0, mostValues, work)).rows };
    } finally {
      cursor.close();
    }
  };
  const all = await ask(grouped);
  const { rows } = all.total > mostValues ? await ask(`${grouped} ORDER BY 2 DESC, 1 LIMIT ${mostValues}`) : all;
  const slices = rows.map(([value = null, hex]) => sliceOf(key, value, hex ?? ""));
  if (all.total <= mostValues) return { columns: columnsOf(view, slices), notices: [] };
  const other = { label: "(other)", condition: `NOT coalesce(${slices.map(({ condition }) => condition).join(" OR ")}, FALSE)`, filter: null };
  const notice = `${key.name} has ${formatCount(all.total)} values. The ${mostValues} with the most rows have columns of their own, and the rest are together under (other).`;
  return { columns: columnsOf(view, [...slices, other]), notices: [notice] };
}

function sliceOf(key: Column, value: string | null, hex: string): Slice {
  const text = value === null ? "NULL" : ["", "NULL", "(other)"].includes(value) ? `'${value}'` : value;
  const characters = Array.from(text.slice(0, 2 * longestLabel + 1));
  const label = characters.length > longestLabel ? characters.slice(0, longestLabel).join("") + "…" : text;
  // Bytes that are not UTF-8 are shown as escapes, and that text would match no row.
  if (key.family === "string" && value?.includes("\\x")) return { label, condition: `CAST(${quoteName(key.name)} AS binary) = X'${hex}'`, filter: null };
  const filter = keeping(key, value);
  return { label, condition: filterSql(plainView, filter), filter };
}

/** The count is spread only if there is no other total. */
function columnsOf(view: View, slices: readonly Slice[]): PivotColumn[] {
  const totals = totalsOf(view);
  const taken = new Set([...view.groups, ...totals.map(({ name }) => name)]);
  return slices.flatMap(({ label, condition, filter }) =>
    (totals.length > 1 ? totals.slice(1) : totals).map((total) => {
      const name = freeName(totals.length > 1 ? `${label}: ${total.name}` : label, (each) => taken.has(each));
      taken.add(name);
      return { name, sql: `${total.sql} FILTER (WHERE ${condition})`, filter };
    }),
  );
}
