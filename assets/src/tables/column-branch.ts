import type { Column, TableInfo } from "../engine/types";
import { button, element, fill, icon } from "../ui/dom";
import { formatCount } from "../ui/format";

const columnsAtOnce = 200;

/** A table's columns in the sidebar, and the button that unfolds them. */
export class ColumnBranch {
  readonly toggle: HTMLElement;
  readonly list: HTMLElement;
  private columns: readonly Column[] = [];
  private drawn = "";
  private limit = columnsAtOnce;

  constructor(table: string, onUnfold: () => void, private readonly onChoose: (column: string) => void) {
    const label = `Columns of ${table}`;
    this.list = element("ul", { class: "column-branch", "aria-label": label, hidden: true });
    this.toggle = button({ class: "unfold", "aria-label": label, "aria-expanded": "false" }, () => {
      this.list.hidden = !this.list.hidden;
      this.toggle.ariaExpanded = String(!this.list.hidden);
      if (!this.list.hidden) onUnfold();
      this.draw();
    }, icon("next"));
  }

  show({ columns }: TableInfo): void {
    if (columns === this.columns) return;
    this.columns = columns;
    this.draw();
  }

  private draw(): void {
    if (this.list.hidden) return;
    const listed = this.columns.slice(0, this.limit);
    const more = this.columns.length - listed.length;
    // Redrawing would take the focus from a column.
    const content = JSON.stringify([listed, more]);
    if (content === this.drawn) return;
    this.drawn = content;
    const entries = listed.map(({ name, type }) =>
      button({ class: "column-entry", tabindex: -1, title: `${name} ${type}` }, () => this.onChoose(name), element("span", {}, name), " ", element("span", { class: "type" }, type)),
    );
    if (more > 0) entries.push(button({ class: "column-entry more", tabindex: -1 }, () => this.listMore(), `${formatCount(more)} more…`));
    fill(this.list, ...entries.map((entry) => element("li", {}, entry)), entries.length === 0 && element("li", { class: "hint" }, "No columns are known"));
  }

  private listMore(): void {
    const next = this.limit;
    this.limit += columnsAtOnce;
    this.draw();
    this.list.querySelectorAll("button")[next]?.focus();
  }
}
