import type { Engine } from "../engine/types";
import { Answer, type Draft } from "../result/answer";
import type { Cell } from "../result/blocks";
import { RowSource } from "../result/row-source";
import { hasSpark, spark } from "../spark/access";
import { showWhile } from "../ui/notices";
import { allColumns, unambiguous } from "./column-choice";
import { type PivotColumn, planPivot } from "./pivot";
import type { Subject } from "./subject";
import { isPlain, type View, viewSql, withPivotSort } from "./view";

/** One view of a subject, put to the engine: its answer, and the queries that go with it. */
export class ViewRun {
  readonly answer: Answer;
  /** Null unless the rows come straight from files. */
  readonly source: RowSource | null;
  /** Null until the pivot's values are known. */
  pivot: { columns: PivotColumn[]; notices: string[] } | null = null;
  private readonly outline: string | null;

  /** `stage` is where the user is asked before a large scan. */
  constructor(private readonly engine: Engine, private readonly subject: Subject, private readonly view: View, private readonly stage: HTMLElement, onChange: () => void) {
    const { from, columns, loading, parameters, mayChangeViews } = subject;
    subject.mayChangeViews = false;
    const preview = isPlain(view) && loading;
    this.outline = this.outlineOf(view);
    this.answer = new Answer(engine, this.draft() ?? this.outline ?? subject.sql, { preview, parameters, mayChangeViews }, onChange);
    this.answer.countWanted = subject.logged === true && view.filters.length === 0 && view.search === "" && view.counter === null;
    this.source = subject.stored && from !== null && view.counter === null && !preview ? new RowSource(engine, view, from, columns ?? []) : null;
  }

  get notices(): string[] {
    const columns = this.subject.columns ?? [];
    const unsearched = this.view.search !== "" && unambiguous(columns).length < columns.length;
    return [...this.answer.notices, ...(this.pivot?.notices ?? []), ...(unsearched ? ["Columns that share a name are not searched."] : [])];
  }

  /** Whether the statement would differ for `view` and the columns that the subject has by now. */
  isOutgrownBy(view: View): boolean {
    return this.outline !== null && this.outline !== this.outlineOf(view);
  }

  /** All of a row's cells, in the table's order. Hidden columns do not affect the order of rows, so the row keeps its number. */
  async wholeRow(row: number): Promise<Cell[]> {
    const { view, answer, subject: { from, columns } } = this;
    if (from === null || view.columns.names.length + view.pins.length + view.moves.length === 0) return answer.wholeRow(row);
    return showWhile("Reading the row…", async (signal) => {
      const cursor = await this.engine.query(viewSql({ ...view, columns: allColumns, pins: [], moves: [] }, from, columns ?? []), { signal });
      const [cells] = (await cursor.rows(row, 1, { signal }).finally(() => cursor.close())).rows;
      const seen = await answer.wholeRow(row);
      const byName = new Map(cursor.columns.map(({ name }, index) => [name, cells?.[index]]));
      // A provider may list a table's files in another order each time.
      if (!cells || answer.columns?.some(({ name }, index) => byName.get(name) !== seen[index])) throw new Error("The row could not be found again. Show all columns, and ask once more.");
      return cells;
    });
  }

  close(): void {
    this.answer.close();
    this.source?.close();
  }

  /** The statement, less what depends on a pivot's values. Null for the plain view. */
  private outlineOf(view: View): string | null {
    const { from, columns } = this.subject;
    return from === null || isPlain(view) ? null : viewSql(view.pivot ? { ...view, sort: [] } : view, from, columns ?? []);
  }

  private draft(): Draft | null {
    const { view, subject, outline } = this;
    const { from, parameters } = subject;
    const [key, columns, sql] = [view.pivot, subject.columns ?? [], outline ?? subject.sql];
    // A table's plain view reads only the rows in sight.
    const mayScan = hasSpark && !(subject.stored && outline === null);
    if (!key && !mayScan) return null;
    return async (work) => {
      const hint = (mayScan ? await (await spark())?.scans.choose(sql, subject, this.stage, work.signal) : undefined) ?? "";
      if (!key || from === null) return sql + hint;
      this.pivot = await planPivot(this.engine, view, key, { from, columns, parameters, hint }, work);
      return viewSql(withPivotSort(view, this.pivot.columns), from, columns, this.pivot.columns) + hint;
    };
  }
}
