import type { Column, Cursor, Engine } from "../engine/types";
import { type View, viewSql } from "../view/view";
import { type Answer, cellBytes, range } from "./answer";

/** How many of a row's cells show that it is the same row. */
const comparedColumns = 64;

/** Finds the file behind a row of a table's view. One cursor serves all rows, so a filter or a sort is not run for each. */
export class RowSource {
  private cursor: Promise<Cursor> | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly view: View,
    private readonly from: string,
    private readonly columns: readonly Column[],
  ) {}

  /** `number` counts from 1, and counts deleted rows. */
  async locate(answer: Answer, row: number, signal: AbortSignal): Promise<{ path: string; number: string }> {
    const cursor = await (this.cursor ??= this.open());
    const width = cursor.columns.length - 2;
    const compared = range(0, Math.min(width, comparedColumns));
    const [[cells], seen] = await Promise.all([
      cursor.rows(row, 1, { columns: compared, maxCellBytes: cellBytes, signal }).then(({ rows }) => rows),
      answer.cutRow(row, compared, signal),
    ]);
    const [path, number] = (await cursor.rows(row, 1, { columns: [width, width + 1], signal })).rows[0] ?? [];
    // A provider may list a table's files in another order each time.
    if (!path || !number || seen.some((cell, index) => cell !== cells?.[index])) throw new Error("The row could not be found again, so its file is unknown.");
    return { path, number };
  }

  close(): void {
    this.cursor?.then((cursor) => cursor.close(), () => undefined);
  }

  private async open(): Promise<Cursor> {
    const taken = new Set(this.columns.map(({ name }) => name.toLowerCase()));
    const unused = (name: string): string => (taken.has(name) ? unused(`_${name}`) : name);
    const metadata = unused("_metadata");
    const extra = [{ name: unused("_file"), sql: `${metadata}.file_path` }, { name: unused("_row"), sql: `${metadata}.row_index + 1` }];
    try {
      return await this.engine.query(viewSql(this.view, this.from, this.columns, extra));
    } catch (error) {
      this.cursor = undefined;
      throw error;
    }
  }
}
