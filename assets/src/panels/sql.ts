import { type Column, type Engine, EngineError } from "../engine/types";
import type { Scene } from "../links/format";
import { byId, element, fill } from "../ui/dom";
import { showWarning } from "../ui/notices";
import { Explorer, type Subject, unambiguous } from "../view/explorer";
import { asSubquery, isPlainQuery, quoteName } from "../view/quote";
import { plainSpec, resolveView, specOf, type ViewSpec } from "../view/spec";
import { isPlain } from "../view/view";

interface Asked {
  sql: string;
  view: ViewSpec;
  row: number;
}

/** The SQL tab: a statement over any open table, and its result. */
export class SqlPanel {
  private readonly editor = byId("sql", HTMLTextAreaElement);
  private readonly explorer: Explorer;
  private readonly blank = element("div", { class: "blank" });
  private subject: Subject | null = null;
  /** A statement that waits for Run, or for its columns. */
  private asked: Asked | null = null;
  private suggestion = "";

  constructor(private readonly engine: Engine, private readonly onChange: () => void) {
    this.explorer = new Explorer(engine, "Query result", { onEditSql: this.edit, onChange, onFailure: this.pointAtPlace });
    byId("panel-sql", HTMLElement).append(this.blank, this.explorer.element);
    this.clearResult();
    if (navigator.userAgent.includes("Mac OS")) byId("command-key", HTMLElement).textContent = "⌘";
    byId("sql-form", HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      this.run();
    });
    this.editor.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.explorer.cancel();
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.run();
    });
  }

  /** The statement that was run or that a link brought. What is only typed does not count. */
  get scene(): Pick<Scene, "statement" | "row"> {
    const { asked, subject } = this;
    if (asked) return { statement: { sql: asked.sql, view: asked.view }, row: asked.row };
    return subject ? { statement: { sql: subject.sql, view: specOf(subject.view) }, row: this.explorer.row } : { statement: null, row: 0 };
  }

  /** Shows a link's statement. Unless it is a plain query and `mayRun` is set, it waits for Run. */
  async restore({ statement, row }: Scene, mayRun: boolean): Promise<void> {
    if (!statement) {
      this.clearResult();
      return;
    }
    this.editor.value = statement.sql;
    if (statement.sql === this.subject?.sql || (mayRun && isPlainQuery(statement.sql))) {
      await this.show({ ...statement, row }, statement.sql === this.subject?.sql ? this.subject : null);
      return;
    }
    this.showBlank("The link's statement has not been run", "Read it, and press Run if you want its result.");
    this.asked = { ...statement, row };
  }

  /** Offers a first statement for a table, unless the user has written one. */
  suggest(table: string): void {
    if (this.editor.value !== this.suggestion && this.editor.value !== "") return;
    this.suggestion = `SELECT *\nFROM ${quoteName(table)}\nLIMIT 100`;
    this.editor.value = this.suggestion;
  }

  /** Puts a statement in the box and runs it. */
  readonly edit = (sql: string): void => {
    this.editor.value = sql;
    this.editor.focus();
    this.run();
  };

  clearResult(): void {
    this.showBlank("Results appear here", "The dialect is Spark SQL. Any open table can be queried by its name.");
  }

  private showBlank(title: string, hint: string): void {
    this.subject = this.asked = null;
    this.explorer.show(null);
    fill(this.blank, element("p", {}, title), element("span", { class: "hint" }, hint));
    this.blank.hidden = false;
    this.onChange();
  }

  private run(): void {
    const sql = this.editor.value;
    if (sql.trim() === "") return;
    void this.show(this.asked?.sql === sql ? { ...this.asked } : { sql, view: plainSpec, row: 0 }, null);
  }

  /** `kept` is the result on show, if it is this statement's and need not be made again. */
  private async show(asked: Asked, kept: Subject | null): Promise<void> {
    this.asked = asked;
    const { sql, row } = asked;
    const from = asSubquery(sql);
    const columns = kept?.columns ?? (isPlain(asked.view) || from === null ? null : await this.columnsOf(sql));
    if (this.asked !== asked) return;
    this.asked = null;
    const { view, problems } = resolveView(asked.view, unambiguous(columns ?? []));
    if (problems.length > 0) showWarning(...problems);
    this.blank.hidden = true;
    this.subject = kept ?? { sql, from, columns, loading: false, view };
    if (!kept) this.explorer.show(this.subject);
    this.explorer.restore(view, row);
  }

  /** Null if the statement fails. Running it then shows why. */
  private async columnsOf(sql: string): Promise<Column[] | null> {
    const cursor = await this.engine.query(sql).catch(() => null);
    cursor?.close();
    return cursor?.columns ?? null;
  }

  private readonly pointAtPlace = (error: Error, sql: string): void => {
    if (!(error instanceof EngineError) || !error.place || sql !== this.editor.value) return;
    this.editor.focus();
    this.editor.setSelectionRange(error.place.start, error.place.end);
  };
}
