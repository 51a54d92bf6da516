// For the statements that the page asks on its own account, and that have few rows.
import type { Cursor, Engine, Parameters, RowsOptions } from "./types";

export type Cells = (string | null)[];

/** A row's cells by their columns' names. */
export type Row = Partial<Record<string, string | null>>;

/** A limit that no such statement reaches. */
export const everyRow = 2 ** 31;

/** Takes rows from a cursor, and closes it. */
export async function firstRows(opening: Promise<Cursor>, limit: number, options: RowsOptions = {}): Promise<Cells[]> {
  const cursor = await opening;
  return (await cursor.rows(0, limit, options).finally(() => cursor.close())).rows;
}

export function allRows(engine: Engine, sql: string, work: RowsOptions, parameters?: Parameters): Promise<Cells[]> {
  return firstRows(engine.query(sql, { signal: work.signal, parameters }), everyRow, work);
}

export async function namedRows(cursor: Cursor, offset: number, limit: number, options: RowsOptions): Promise<Row[]> {
  const { rows } = await cursor.rows(offset, limit, options);
  return rows.map((cells) => Object.fromEntries(cursor.columns.map(({ name }, index) => [name, cells[index] ?? null])));
}

export async function allNamedRows(engine: Engine, sql: string, work: RowsOptions, parameters?: Parameters): Promise<Row[]> {
  const cursor = await engine.query(sql, { signal: work.signal, parameters });
  return namedRows(cursor, 0, everyRow, work).finally(() => cursor.close());
}

/** For counts of rows, parts and bytes. The table's own values stay text. */
export function count(row: Row | undefined, name: string): number {
  return Number(row?.[name] ?? 0);
}
