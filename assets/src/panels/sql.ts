import { type Column, type Engine, EngineError } from "../engine/types";
import { lackedTable } from "../errors";
import type { Scene, Statement } from "../links/format";
import type { Catalog } from "../tables/catalog";
import { byId, element, fill, icon } from "../ui/dom";
import { showWarning } from "../ui/notices";
import { Explorer, type Subject, unambiguous } from "../view/explorer";
import { asSubquery, isPlainQuery, quoteName } from "../view/quote";
import { plainSpec, resolveView, specOf } from "../view/spec";
import { isPlain } from "../view/view";
import { ParameterFields } from "./parameter-fields";

interface Asked extends Statement {
  row: number;
  /** The user has just pressed Run. */
  byHand?: boolean;
}

type Result = Subject & Pick<Statement, "parameters">;

/** The SQL tab: a statement over any open table, and its result. */
export class SqlPanel {
  private readonly editor = element("textarea", { id: "sql", "aria-label": "SQL statement", rows: 5, spellcheck: "false", autocapitalize: "off", autocomplete: "off" });
  private readonly parameters = new ParameterFields();
  private readonly explorer: Explorer;
  private readonly blank = element("div", { class: "blank" });
  private subject: Result | null = null;
  /** A statement that waits for Run, or for its columns. */
  private asked: Asked | null = null;
  private lastRun: Asked | null = null;
  /** A query that failed for want of a table. It runs again when one is opened. */
  private unmet: Asked | null = null;
  private suggestion = "";

  constructor(private readonly engine: Engine, private readonly onChange: () => void, readonly catalog?: Catalog) {
    this.explorer = new Explorer(engine, "Query result", { onEditSql: this.edit, onChange, onFailure: this.noteFailure });
    const keys = element("span", { class: "hint" }, element("kbd", {}, navigator.userAgent.includes("Mac OS") ? "⌘" : "Ctrl"), element("kbd", {}, "Enter"));
    const run = element("button", { id: "run-sql", type: "submit", class: "button primary" }, icon("play"), "Run");
    const form = element("form", { class: "sql-form" }, element("div", { class: "sql-statement" }, this.editor), element("div", { class: "sql-actions" }, keys, run));
    fill(byId("panel-sql", HTMLElement), form, this.blank, this.explorer.element);
    this.clearResult();
    this.editor.after(this.parameters.element);
    this.editor.addEventListener("input", () => this.parameters.show(this.editor.value));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.run(true);
    });
    form.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.explorer.cancel();
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.run(true);
    });
  }

  /** The statement that was run or that a link brought. What is only typed does not count. */
  get scene(): Pick<Scene, "statement" | "row"> {
    const { asked, subject } = this;
    if (asked) return { statement: { sql: asked.sql, parameters: asked.parameters, view: asked.view }, row: asked.row };
    return subject ? { statement: { sql: subject.sql, parameters: subject.parameters, view: specOf(subject.view) }, row: this.explorer.row } : { statement: null, row: 0 };
  }

  /** Shows a link's statement. Unless it is a plain query and `mayRun` is set, it waits for Run. */
  async restore({ statement, row }: Scene, mayRun: boolean): Promise<void> {
    if (!statement) {
      this.clearResult();
      return;
    }
    this.write(statement.sql, statement.parameters);
    const kept = this.subject && sameStatement(statement, this.subject) ? this.subject : null;
    if (kept || (mayRun && isPlainQuery(statement.sql))) {
      await this.show({ ...statement, row }, kept);
      return;
    }
    this.showBlank("The link's statement has not been run", "Read it, and press Run if you want its result.");
    this.asked = { ...statement, row };
  }

  get lacksTable(): boolean {
    return this.unmet !== null;
  }

  retry(): void {
    if (this.unmet) void this.show({ ...this.unmet }, null);
  }

  /** Offers a first statement for a table, unless the user has written one. */
  suggest(table: string): void {
    if (this.editor.value !== this.suggestion && this.editor.value !== "") return;
    this.suggestion = `SELECT *\nFROM ${quoteName(table)}\nLIMIT 100`;
    this.write(this.suggestion);
  }

  /** Puts a statement in the box and runs it. */
  readonly edit = (sql: string): void => {
    this.write(sql);
    this.editor.focus();
    this.run(false);
  };

  private write(sql: string, parameters?: Statement["parameters"]): void {
    this.editor.value = sql;
    this.parameters.show(sql, parameters);
  }

  clearResult(): void {
    this.showBlank("Results appear here", "The dialect is Spark SQL. Any open table or view can be queried by its name.");
  }

  private showBlank(title: string, hint: string): void {
    this.subject = this.asked = this.unmet = null;
    this.explorer.show(null);
    fill(this.blank, element("p", {}, title), element("span", { class: "hint" }, hint));
    this.blank.hidden = false;
    this.onChange();
  }

  private run(byHand: boolean): void {
    const sql = this.editor.value;
    if (sql.trim() === "") return;
    const { view, row } = this.asked?.sql === sql ? this.asked : { view: plainSpec, row: 0 };
    void this.show({ sql, parameters: this.parameters.values, view, row, byHand }, null);
  }

  /** `kept` is the result on show, if it is this statement's and need not be made again. */
  private async show(asked: Asked, kept: Result | null): Promise<void> {
    this.asked = this.lastRun = asked;
    this.unmet = null;
    const { sql, parameters, row, byHand = false } = asked;
    const from = asSubquery(sql);
    const columns = kept?.columns ?? (isPlain(asked.view) || from === null ? null : await this.columnsOf(asked));
    if (this.asked !== asked) return;
    this.asked = null;
    const { view, problems } = resolveView(asked.view, unambiguous(columns ?? []));
    if (problems.length > 0 && (columns !== null || from === null)) showWarning(...problems);
    this.blank.hidden = true;
    this.subject = kept ?? { sql, parameters, mayChangeViews: byHand, from, columns, loading: false, view };
    if (!kept) this.explorer.show(this.subject);
    this.explorer.restore(view, row);
  }

  /** Null if the statement fails. Running it then shows why. */
  private async columnsOf({ sql, parameters }: Statement): Promise<Column[] | null> {
    const cursor = await this.engine.query(sql, { parameters }).catch(() => null);
    cursor?.close();
    return cursor?.columns ?? null;
  }

  private readonly noteFailure = (error: Error, sql: string): void => {
    if (lackedTable(error.message) !== undefined && isPlainQuery(sql)) this.unmet = this.lastRun;
    if (!(error instanceof EngineError) || !error.place || sql !== this.editor.value) return;
    if (this.parameters.askFor(sql.slice(error.place.start, error.place.end))) return;
    this.editor.focus();
    this.editor.setSelectionRange(error.place.start, error.place.end);
  };
}

function sameStatement(a: Statement, b: Result): boolean {
  return a.sql === b.sql && JSON.stringify(a.parameters) === JSON.stringify(b.parameters);
}
