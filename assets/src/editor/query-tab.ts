import type { Statement } from "../links/format";
import { ParameterFields } from "../panels/parameter-fields";
import type { Outcome } from "./outcome";
import type { Sheet } from "./sheet";
import { newId, type Shelf, type StoredQuery } from "./shelf";
import { type Span, statementAt, statementsIn } from "./tokens";

export type Mode = "rows" | "chart" | "plan";

/** One of the SQL panel's tabs: a text, its parameters, and its result. */
export class QueryTab {
  readonly sheet: Sheet = { text: "", selection: { start: 0, end: 0 }, fault: null };
  readonly parameters = new ParameterFields();
  readonly outcome: Outcome;
  mode: Mode = "rows";
  /** Whether the user has put anything into it. Only such a tab is stored, and no link or suggestion writes over it. */
  owned = false;
  /** The statements that were run here, to which Back may return. */
  readonly past = new Set<string>();
  /** The text when the last of them was run, and where in it that started. */
  private ran = { text: "", start: 0 };
  private id = newId();
  private opened = Date.now();
  /** Its item as this page last read or wrote it. */
  private seen: string | null = null;
  private written = false;

  constructor(public name: string, private readonly shelf: Shelf, makeOutcome: (tab: QueryTab) => Outcome) {
    this.outcome = makeOutcome(this);
  }

  load({ id, sql, parameters, time }: StoredQuery & { id: string }): void {
    this.write(sql, parameters);
    [this.id, this.opened, this.seen, this.owned] = [id, time, this.shelf.raw(id), true];
  }

  write(sql: string, parameters?: Statement["parameters"]): void {
    // An editor has one kind of line break, and places are counted in its text.
    const text = sql.replace(/\r\n?/g, "\n");
    Object.assign(this.sheet, { text, selection: { start: text.length, end: text.length }, fault: null });
    this.parameters.show(text, parameters);
  }

  /** The statement at the cursor, or the selected text if that is asked for and there is any. */
  next(selected = false): (Pick<Statement, "sql" | "parameters"> & Span) | null {
    const { text, selection } = this.sheet;
    const span = selected && selection.start < selection.end ? selection : statementAt(statementsIn(text), selection.end);
    const sql = span ? text.slice(span.start, span.end) : "";
    return span && sql.trim() !== "" ? { ...span, sql, parameters: this.parameters.valuesFor(sql) } : null;
  }

  noteRun(sql: string, start: number): void {
    this.past.add(sql);
    this.ran = { text: this.sheet.text, start };
    this.sheet.fault = null;
  }

  get editedSinceRun(): boolean {
    return this.sheet.text !== this.ran.text;
  }

  /** Where a statement stands in the text, or -1 if it has been edited away. */
  placeOf(sql: string): number {
    const { text } = this.sheet;
    if (this.past.has(sql) && text.startsWith(sql, this.ran.start)) return this.ran.start;
    return this.spanOf(sql)?.start ?? -1;
  }

  spanOf(sql: string): Span | undefined {
    const { text } = this.sheet;
    return statementsIn(text).find(({ start, end }) => text.slice(start, end) === sql);
  }

  /** Returns what stood in the way, if anything did. If another page has changed the item, that stays, and this tab gets a new one. */
  store(): string | null {
    const stored = this.shelf.raw(this.id);
    if (stored !== null && stored !== this.seen) this.id = newId();
    const obstacle = this.shelf.put(this.id, { name: this.name, sql: this.sheet.text, parameters: this.parameters.values, time: this.opened });
    this.seen = this.shelf.raw(this.id);
    this.owned = this.written = true;
    return obstacle;
  }

  /** Whether another page has just written over what was typed in this one. */
  isOverwritten(id: string): boolean {
    return this.written && id === this.id && this.shelf.raw(id) !== this.seen;
  }

  unstore(): void {
    if (this.shelf.raw(this.id) === this.seen) this.shelf.remove(this.id);
  }
}
