import type { TableInfo } from "../engine/types";
import { blank } from "../ui/blank";
import { button, element, fill, icon, iconButton, oncePerFrame, searchField, setText } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import { showError } from "../ui/notices";
import { matchingColumns } from "../view/column-picker";
import { quoteName } from "../view/quote";
import { applicable, filterSql, isTotal, rowConditions, type View, withoutFilter } from "../view/view";
import { aboutColumn, aboutTable } from "./about";
import { Comparison, versionName } from "./comparison";
import { type Context, keepRows, shownSide, sideOf } from "./context";
import type { ListControl, Listed } from "./entry";
import { List } from "./list";
import { Profiler } from "./profiler";
import { Study } from "./study";

/** The Columns tab: the chosen table's schema, the rules that its log states, and a profile of each column. */
export class Tab {
  readonly comparison: Comparison;
  private table: TableInfo | null = null;
  private other: TableInfo | null = null;
  private study: Study | null = null;
  private readonly opened = new Set<string>();
  private readonly search = searchField("Find a column");
  private readonly count = element("span", { class: "hint" });
  private readonly rows = element("span", { class: "hint profiled-rows", role: "status" });
  private readonly chips = element("ul", { class: "chips", "aria-label": "Filters" });
  private readonly remarks = element("div", { class: "profile-remarks" });
  private readonly list = new List(() => this.paint());
  private readonly profiler: Profiler;

  constructor(private readonly panel: HTMLElement, private readonly context: Context, private readonly onChoose: (name: string) => void, private readonly onAccess: () => void) {
    this.comparison = new Comparison(context.catalog, () => this.follow());
    // Any call starts a dead engine again, and in this tab the user waits for the figures.
    const onStopped = (): void => void context.engine.diagnostics().catch(showError);
    this.profiler = new Profiler(context.engine.spareTime, { lullMs: 0, onStopped }, oncePerFrame(() => this.paint()));
    const finder = element("label", { class: "search" }, icon("search"), this.search);
    panel.append(element("div", { class: "toolbar" }, finder, this.count, this.rows, this.chips, this.comparison.element), this.remarks, this.list.element);
    this.search.addEventListener("input", () => this.relist());
  }

  /** Takes in the table, its version and the filters. A hidden tab stays empty, and does no work. */
  follow(): void {
    const table = this.panel.hidden ? null : this.context.catalog.shown;
    const other = table && this.comparison.other;
    const shown = table && shownSide(this.context);
    const otherSide = other && sideOf(other, `${quoteName(other.name)} VERSION AS OF ${other.detail?.version ?? 0}`, rowConditions(applicable(this.context.explorer.view, other.columns), other.columns));
    this.study = shown && Study.of(shown, otherSide);
    if (table !== this.table || other !== this.other) {
      if (table && this.table && table.name !== this.table.name) this.opened.clear();
      [this.table, this.other] = [table, other];
      this.relist();
    }
    if (table) {
      this.comparison.refresh();
      this.showFilters();
      this.showRemarks(table);
    }
    this.paint();
  }

  private relist(): void {
    const { table, other } = this;
    if (!table) {
      this.list.clear();
      return;
    }
    const { columns, detail, view } = table;
    const places = new Map(columns.map(({ name }, index) => [name, index]));
    const others = new Map(other?.columns.map((column) => [column.name, column]));
    const every = [...columns, ...(other?.columns.filter(({ name }) => !places.has(name)) ?? [])];
    const indexes = new Map(columns.map((column, index) => [column, index]));
    const found = matchingColumns(every, this.search.value).map((column): Listed => {
      const index = indexes.get(column) ?? null;
      return { name: column.name, index, shown: index === null ? undefined : column, other: others.get(column.name) };
    });
    const all = plural(every.length, "column");
    setText(this.count, found.length === every.length ? all : `${formatCount(found.length)} of ${all}`);

    const control: ListControl = {
      versions: other && [versionName(table), versionName(other)],
      opened: this.opened,
      stated: ({ name, index }) => (detail && index !== null ? aboutColumn(name, index, detail) : null),
      choose: this.onChoose,
      filter: (column, condition) => keepRows(this.context, column, condition),
      resume: () => this.paint(),
    };
    const definition = view && element("dl", { class: "about" }, element("dt", {}, "Query"), element("dd", {}, element("code", { class: "query" }, view.query)));
    const nothing = found.length === 0 && blank(every.length > 0 ? "No column matches" : "No columns");
    this.list.show([definition, detail && this.search.value === "" && aboutTable(detail), nothing], found, control);
  }

  private showFilters(): void {
    const { explorer } = this.context;
    const { view, applied } = explorer;
    const chip = (clause: string, text: string, without: View): HTMLElement => {
      const remove = (): void => {
        this.list.element.focus();
        explorer.change(without);
      };
      const label = element("span", { class: "chip-label" }, element("span", { class: "clause" }, clause), " ", element("code", {}, text));
      return element("li", { class: "chip", title: text }, label, iconButton("close", `Remove ${text}`, remove));
    };
    const filters = applied.filters.filter(({ column }) => !isTotal(view, column.name));
    fill(this.chips, ...filters.map((filter) => chip("WHERE", filterSql(view, filter), withoutFilter(view, filter))), view.search !== "" && chip("SEARCH", view.search, { ...view, search: "" }));
  }

  private showRemarks(table: TableInfo): void {
    const { access, explorer } = this.context;
    const remark = (text: string, action?: HTMLElement): HTMLElement => element("p", {}, icon("info"), element("span", {}, text), action);
    const allow = (allowed: boolean) => (): void => {
      access.allow(table, allowed);
      this.list.element.focus();
      this.onAccess();
    };
    const [obstacle, cost] = [access.obstacle(table, "tab"), access.cost(table)];
    const { other } = this;
    const [here, there] = [explorer.applied, applicable(explorer.view, other?.columns ?? [])].map(({ filters }) => explorer.view.filters.map((filter) => filters.includes(filter)));
    fill(
      this.remarks,
      table.loading && remark("Profiles wait until the whole table has been opened."),
      table.error === undefined && obstacle !== null && remark(`Profiles read every row of the columns in sight. ${obstacle}`, button({ class: "button small" }, allow(true), "Read and profile")),
      obstacle === null && cost !== null && remark("Columns are read as they come into sight.", button({ class: "button small" }, allow(false), "Stop reading")),
      other && String(here) !== String(there) && remark("A filter names a column that only one of the versions has, so the other ignores it."),
    );
  }

  private paint(): void {
    const { table, other, study } = this;
    const { access } = this.context;
    const [inSight, later] = this.list.paint(study, table !== null && access.obstacle(table, "tab") === null);
    this.profiler.wish(inSight, table && access.cost(table) === null ? later : []);
    const [rows, otherRows] = [study?.rows(0), study?.rows(1)];
    const against = other && otherRows !== undefined ? `, against ${formatCount(otherRows)}` : "";
    setText(this.rows, rows === undefined ? "" : `${plural(rows, this.chips.hasChildNodes() ? "matching row" : "row")}${against}`);
  }
}
