import type { Column, Engine } from "../engine/types";
import { lackedTable } from "../errors";
import type { Scene, Statement } from "../links/format";
import { hasSpark, spark } from "../spark/access";
import { blank } from "../ui/blank";
import { element } from "../ui/dom";
import { showWarning } from "../ui/notices";
import { unambiguous } from "../view/column-choice";
import { Explorer, type ExplorerEvents } from "../view/explorer";
import { asSubquery, isPlainQuery } from "../view/quote";
import { plainSpec, resolveView, specOf } from "../view/spec";
import type { Subject } from "../view/subject";
import { isPlain } from "../view/view";
import { sameQuery } from "./library";

interface Asked extends Statement {
  row: number;
  /** The user has just pressed Run. */
  byHand?: boolean;
}

type Query = Pick<Statement, "sql" | "parameters">;

export interface OutcomeEvents extends Required<Omit<ExplorerEvents, "exportName">> {
  /** What the grid shows may have changed. */
  onResult(): void;
  /** There is word of a write, which no chart or plan may cover. */
  onWrite(): void;
}

/** What became of a query tab's last statement: its rows, its failure, or that it waits for Run. */
export class Outcome {
  /** What stands in the place of rows. */
  private blank: HTMLElement = element("div");
  readonly element = element("div", { class: "outcome" }, this.blank);
  /** Made for the first statement that runs. */
  explorer: Explorer | null = null;
  private subject: (Subject & Query) | null = null;
  /** A statement that waits for Run, or for its columns. */
  private asked: Asked | null = null;
  private lastRun: Asked | null = null;
  /** A query that failed for want of a table. It runs again when one is opened. */
  private unmet: Asked | null = null;

  constructor(private readonly engine: Engine, private readonly events: OutcomeEvents) {
    this.showBlank();
  }

  /** The statement that was run or that a link brought. What is only typed does not count. */
  get scene(): Pick<Scene, "statement" | "row"> {
    const { asked, subject } = this;
    if (asked) return { statement: { sql: asked.sql, parameters: asked.parameters, view: asked.view }, row: asked.row };
    return { statement: subject && { sql: subject.sql, parameters: subject.parameters, view: specOf(subject.view) }, row: (subject && this.explorer?.row) ?? 0 };
  }

  get lacksTable(): boolean {
    return this.unmet !== null;
  }

  /** Whether this very query has been run here. */
  holds(query: Query): boolean {
    return this.subject !== null && sameQuery(query, this.subject);
  }

  /** Shows a link's statement. Unless it is a plain query and `mayRun` is set, it waits for Run. */
  async restore(statement: Statement, row: number, mayRun: boolean): Promise<void> {
    const kept = this.holds(statement);
    if (kept || (mayRun && isPlainQuery(statement.sql))) {
      await this.show({ ...statement, row }, kept);
      return;
    }
    this.showBlank("The link's statement has not been run", "Read it, and press Run if you want its result.");
    this.asked = { ...statement, row };
    this.events.onChange();
  }

  run(query: Query, byHand: boolean): void {
    const { view, row } = this.asked?.sql === query.sql ? this.asked : { view: plainSpec, row: 0 };
    const asked = { ...query, view, row, byHand };
    void (byHand && hasSpark ? this.writeOrShow(asked) : this.show(asked, false));
  }

  private async writeOrShow(asked: Asked): Promise<void> {
    this.lastRun = asked;
    const report = (content: HTMLElement): void => {
      if (this.lastRun !== asked) return;
      this.replace(content);
      this.events.onWrite();
      this.events.onChange();
    };
    const taken = await (await spark())?.writes.take({ sql: asked.sql, parameters: asked.parameters }, report);
    if (!taken && this.lastRun === asked) await this.show(asked, false);
  }

  retry(): void {
    if (this.unmet) void this.show({ ...this.unmet }, false);
  }

  clear(): void {
    this.showBlank();
    this.events.onResult();
    this.events.onChange();
  }

  private showBlank(title = "Results appear here", hint = "The dialect is Spark SQL. Any open table or view can be queried by its name."): void {
    this.replace(blank(title, hint));
  }

  private replace(content: HTMLElement): void {
    this.subject = this.asked = this.unmet = null;
    this.explorer?.show(null);
    this.blank.replaceWith(content);
    this.blank = content;
  }

  /** With `keep`, the result on show is this statement's and need not be made again. */
  private async show(asked: Asked, keep: boolean): Promise<void> {
    this.asked = this.lastRun = asked;
    this.unmet = null;
    const { sql, parameters, row, byHand = false } = asked;
    const kept = keep ? this.subject : null;
    const from = asSubquery(sql);
    const columns = kept?.columns ?? (isPlain(asked.view) || from === null ? null : await this.columnsOf(asked));
    if (this.asked !== asked) return;
    const explorer = (this.explorer ??= this.makeExplorer());
    this.asked = null;
    const { view, problems } = resolveView(asked.view, unambiguous(columns ?? []));
    if (problems.length > 0 && (columns !== null || from === null)) showWarning(...problems);
    this.blank.hidden = true;
    this.subject = kept ?? { sql, parameters, mayChangeViews: byHand, from, columns, loading: false, view };
    if (!kept) explorer.show(this.subject);
    explorer.restore(view, row);
  }

  private makeExplorer(): Explorer {
    const onFailure = (error: Error, sql: string): void => {
      if (lackedTable(error.message) !== undefined && isPlainQuery(sql)) this.unmet = this.lastRun;
      this.events.onFailure(error, sql);
    };
    const explorer = new Explorer(this.engine, "Query result", { ...this.events, onFailure });
    explorer.changes.listen(() => this.events.onResult());
    this.element.append(explorer.element);
    return explorer;
  }

  /** Null if the statement fails. Running it then shows why. */
  private async columnsOf({ sql, parameters }: Statement): Promise<Column[] | null> {
    const cursor = await this.engine.query(sql, { parameters }).catch(() => null);
    cursor?.close();
    return cursor?.columns ?? null;
  }
}
