import { allNamedRows, count } from "../../engine/rows";
import type { Cursor, Engine, WorkOptions } from "../../engine/types";
import { asError, withoutPlace } from "../../errors";
import { exportButton } from "../../exports/dialog";
import { pick, type Picker } from "../../files/pickers";
import type { Catalog } from "../../tables/catalog";
import { button, element, isGuest } from "../../ui/dom";
import { plural } from "../../ui/format";
import { pager, pageRows } from "../parts";
import { columnsOf, compareForm } from "./form";
import { callOf, readRequest, type Request, routeOf, rowsSql } from "./request";
import { rowsSheet } from "./rows";
import { cards, columnDifferences, differences, keyRemarks, type Narrow, type Summary } from "./summary";

type Work = WorkOptions & { signal: AbortSignal };
type Part = HTMLElement | false;

/** Draws the route "compare". It keeps the last counts and rows, so that turning a page compares nothing again. */
export class Comparer {
  /** Whether the view on show waits for a table to be opened. */
  lacksTable = false;
  private summary: { call: string; value: Summary } | null = null;
  private result: { sql: string; cursor: Cursor } | null = null;

  constructor(private readonly engine: Engine, private readonly catalog: Catalog, private readonly onRoute: (route: string) => void) {}

  /** For when a table may have changed. */
  forget(): void {
    this.result?.cursor.close();
    this.summary = this.result = null;
  }

  async render(table: string, section: string, work: Work): Promise<HTMLElement> {
    const asked = readRequest(section);
    const ready = asked.old !== "" && asked.new !== "";
    const request = ready ? asked : { ...asked, ...this.likelyTables(table, asked) };
    let lacked: string | undefined;
    for (const name of [request.new, request.old]) {
      if (!this.catalog.tableOrView(name) && !(await columnsOf(this.engine, this.catalog, name, work.signal))) lacked = name;
    }
    work.signal.throwIfAborted();
    const alone = this.catalog.tables.length + this.catalog.views.all.length < 2;
    this.lacksTable = lacked !== undefined || (!ready && alone);

    const form = await compareForm(this.engine, this.catalog, table, request, !ready, work.signal);
    const intro = (...parts: Part[]): HTMLElement => view("Compare two tables", "See the rows that were added, removed and changed between any two tables, files or views.", [], ...parts);
    if (lacked !== undefined) return intro(invitation(`This comparison needs the table ${lacked}.`));
    if (!ready) return intro(alone ? invitation(`Open another table to compare with ${table}.`) : form);
    try {
      return await this.compare(table, request, form, work);
    } catch (error) {
      work.signal.throwIfAborted();
      return intro(form, element("p", { class: "callout problem", role: "alert" }, withoutPlace(asError(error))));
    }
  }

  /** The table that has most column names in common with this one. Whichever was opened first is the old one. */
  private likelyTables(table: string, asked: Request): Pick<Request, "old" | "new"> {
    const all = [...this.catalog.tables, ...this.catalog.views.all];
    const own = new Set(this.catalog.tableOrView(table)?.columns.map(({ name }) => name.toLowerCase()));
    const likeness = all.map(({ name, columns }) => (name === table ? -1 : columns.filter((column) => own.has(column.name.toLowerCase())).length));
    const best = likeness.indexOf(Math.max(...likeness));
    const other = all[best]?.name ?? table;
    const [before, after] = best < likeness.indexOf(-1) ? [other, table] : [table, other];
    return { old: asked.old || before, new: asked.new || after };
  }

  private async summarize(request: Request, work: Work): Promise<Summary> {
    const call = callOf("summary", request);
    if (this.summary?.call === call) return this.summary.value;
    const columns = await allNamedRows(this.engine, `SELECT * FROM ${callOf("columns", request)}`, work);
    const [totals = {}] = await allNamedRows(this.engine, `SELECT * FROM ${call}`, work);
    work.signal.throwIfAborted();
    return (this.summary = { call, value: { totals, columns } }).value;
  }

  private async compare(table: string, request: Request, form: HTMLElement, work: Work): Promise<HTMLElement> {
    const summary = await this.summarize(request, work);
    const narrow: Narrow = (change, column = "") => ({ href: "#", "data-route": routeOf(table, { ...request, change, column, page: 0 }) });
    const [sql, differs] = [rowsSql(request), differences(summary) > 0];
    const actions = [
      element("a", { class: "button small", href: "#", "data-sql": sql }, "Open as query"),
      exportButton("small", () => ({ name: `${request.old}-to-${request.new}`, open: (signal) => this.engine.query(sql, { signal }) })),
    ];
    const sizes = (["old", "new"] as const).map((side) => `${plural(count(summary.totals, `${side}_rows`), "row")} in ${request[side]}`).join(", ");
    const columns = columnDifferences(summary, request);
    const same = element("p", { class: "nothing" }, columns ? "The rows are the same in every column that both tables have." : "The two tables have the same rows.");
    const rows = differs ? await this.rowsSection(table, request, summary, narrow, work) : same;
    return view(`From ${request.old} to ${request.new}`, sizes, differs ? actions : [], form, ...keyRemarks(summary, request, narrow), cards(summary, request, narrow), columns, rows);
  }

  private async rowsSection(table: string, request: Request, summary: Summary, narrow: Narrow, work: Work): Promise<HTMLElement> {
    const sql = rowsSql(request);
    if (this.result?.sql !== sql) {
      const cursor = await this.engine.query(sql, { signal: work.signal });
      this.result?.cursor.close();
      this.result = { sql, cursor };
    }
    const { cursor } = this.result;
    const { total } = await cursor.count(work);
    const page = Math.min(request.page, Math.max(Math.ceil(total / pageRows) - 1, 0));
    const { change, column } = request;
    const which = change === "duplicate" ? " with a duplicate key" : column === "" ? "" : ` in which ${column} changed`;
    const title = plural(total, change === "" && column === "" ? "difference" : change === "" || change === "duplicate" ? "row" : `${change} row`) + which;
    const head = element(
      "div",
      { class: "section-head" },
      element("h3", {}, title, (change !== "" || column !== "") && element("a", narrow(""), "Show all differences")),
      total > pageRows && pager("Pages of differences", page, total, (next) => this.onRoute(routeOf(table, { ...request, page: next }))),
    );
    return element("section", {}, head, ...(total === 0 ? [element("p", { class: "nothing" }, "No difference matches.")] : await rowsSheet(cursor, summary.columns, page, title, work)));
  }
}

function view(title: string, about: string, actions: HTMLElement[], ...parts: Part[]): HTMLElement {
  const head = element("div", { class: "view-head" }, element("div", {}, element("h2", { tabindex: -1 }, title), element("p", {}, about)), element("div", { class: "actions" }, ...actions));
  return element("div", { class: "lake-view compare" }, head, ...parts);
}

/** A guest's page has no pickers. */
function invitation(text: string): HTMLElement {
  const picker = (id: Picker, label: string): Part => !isGuest() && button({ class: "button small" }, () => pick(id), label);
  const pickers = [picker("open-files", "Choose a file"), picker("open-folder", "Choose a folder")];
  return element("div", { class: "nothing" }, element("p", {}, text, pickers.some(Boolean) && " Drop it anywhere on the page."), element("div", { class: "actions" }, ...pickers));
}
