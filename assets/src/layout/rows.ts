import type { Cursor, Engine, Parameters, RowsOptions } from "../engine/types";

/** A row's cells by their columns' names. */
export type Row = Partial<Record<string, string | null>>;

export async function namedRows(cursor: Cursor, offset: number, limit: number, options: RowsOptions): Promise<Row[]> {
  const { rows } = await cursor.rows(offset, limit, options);
  return rows.map((cells) => Object.fromEntries(cursor.columns.map(({ name }, index) => [name, cells[index] ?? null])));
}

/** All the rows of a statement that is known to have few. */
export async function fewRows(engine: Engine, sql: string, work: RowsOptions & { signal: AbortSignal }, parameters?: Parameters): Promise<Row[]> {
  const cursor = await engine.query(sql, { signal: work.signal, parameters });
  return namedRows(cursor, 0, 2 ** 31, work).finally(() => cursor.close());
}

/** For counts of rows, parts and bytes. The table's own values stay text. */
export function count(row: Row | undefined, name: string): number {
  return Number(row?.[name] ?? 0);
}

/** It says 0% and 100% only where they are exact. */
export function formatShare(part: number, whole: number): string {
  if (part <= 0 || whole <= 0) return "0%";
  const percent = (100 * part) / whole;
  if (percent < 0.1) return "<0.1%";
  return percent > 99.9 && part < whole ? ">99.9%" : `${percent.toFixed(percent === 100 ? 0 : 1)}%`;
}
