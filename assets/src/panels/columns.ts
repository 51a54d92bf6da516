import type { Column } from "../engine/types";
import { button, byId, element, fill, icon, setText } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import { matchingColumns } from "../view/column-picker";

/** The Columns tab: the chosen table's schema. */
export class ColumnsPanel {
  private columns: readonly Column[] = [];
  private readonly panel = byId("panel-columns", HTMLElement);
  private readonly search = element("input", { type: "search", placeholder: "Find a column", "aria-label": "Find a column", spellcheck: "false" });
  private readonly count = element("span", { class: "hint" });
  private readonly rows = element("tbody");

  constructor(private readonly onChoose: (name: string) => void) {
    const head = element("thead", {}, element("tr", {}, ...["#", "Name", "Type"].map((label) => element("th", { scope: "col" }, label))));
    this.panel.append(
      element("div", { class: "toolbar" }, element("label", { class: "search" }, icon("search"), this.search), this.count),
      element("div", { class: "schema" }, element("table", {}, head, this.rows)),
    );
    this.search.addEventListener("input", () => this.refresh());
  }

  show(columns: readonly Column[]): void {
    if (columns === this.columns) return;
    this.columns = columns;
    this.refresh();
  }

  /** A hidden list stays empty: thousands of rows would delay the first rows of data. */
  refresh(): void {
    const found = this.panel.hidden ? [] : matchingColumns(this.columns, this.search.value);
    const numbers = new Map(this.columns.map((column, index) => [column, formatCount(index + 1)]));
    const all = plural(this.columns.length, "column");
    setText(this.count, found.length === this.columns.length ? all : `${formatCount(found.length)} of ${all}`);
    fill(this.rows);
    for (const column of found) {
      const name = button({ class: "link", title: "Show in Data" }, () => this.onChoose(column.name), column.name);
      this.rows.append(element("tr", {}, element("td", {}, numbers.get(column)), element("td", {}, name), element("td", { class: "type" }, column.type)));
    }
  }
}
