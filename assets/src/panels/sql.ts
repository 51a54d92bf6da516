import { type Engine, EngineError } from "../engine/types";
import { byId, element } from "../ui/dom";
import { Explorer } from "../view/explorer";
import { asSubquery, quoteName } from "../view/quote";
import { plainView } from "../view/view";

/** The SQL tab: a statement over any open table, and its result. */
export class SqlPanel {
  private readonly editor = byId("sql", HTMLTextAreaElement);
  private readonly explorer: Explorer;
  private readonly blank = element("div", { class: "blank" }, element("p", {}, "Results appear here"), element("span", { class: "hint" }, "The dialect is Spark SQL. Any open table can be queried by its name."));
  private suggestion = "";

  constructor(engine: Engine) {
    this.explorer = new Explorer(engine, "Query result", { onEditSql: this.edit, onFailure: this.pointAtPlace });
    byId("panel-sql", HTMLElement).append(this.blank, this.explorer.element);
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
    this.explorer.show(null);
    this.blank.hidden = false;
  }

  private run(): void {
    const sql = this.editor.value;
    if (sql.trim() === "") return;
    this.blank.hidden = true;
    this.explorer.show({ sql, from: asSubquery(sql), columns: null, loading: false, view: plainView });
  }

  private readonly pointAtPlace = (error: Error, sql: string): void => {
    if (!(error instanceof EngineError) || !error.place || sql !== this.editor.value) return;
    this.editor.focus();
    this.editor.setSelectionRange(error.place.start, error.place.end);
  };
}
