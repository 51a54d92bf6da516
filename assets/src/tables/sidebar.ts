import type { TableInfo } from "../engine/types";
import { lackedTable } from "../errors";
import { button, byId, element, fill, icon, iconButton, setAttribute, setText } from "../ui/dom";
import { formatBytes, formatCount, plural } from "../ui/format";
import { offerUndo, showError } from "../ui/notices";
import type { Catalog } from "./catalog";
import { ColumnBranch } from "./column-branch";
import { sizeOnSpark } from "./heading";
import { moveInTree } from "./tree-keys";
import { viewFacts } from "./view-list";

interface Entry {
  item: HTMLElement;
  choose: HTMLElement;
  summary: HTMLElement;
  branch: ColumnBranch;
}

/** The tree of open tables and views with their columns, and the offer to combine some of them. */
export class Sidebar {
  private readonly list = byId("tables", HTMLElement);
  private readonly offer = byId("combine-offer", HTMLElement);
  private readonly question = element("p");
  /** Entries are updated in place: one replaced between a press and its release would lose the click. */
  private readonly entries = new Map<string, Entry>();
  private stop: Entry | undefined;

  constructor(private readonly catalog: Catalog, private readonly onClose: (name: string) => void, private readonly onColumn: (name: string) => void) {
    moveInTree(this.list);
    addEventListener("resize", this.revealChosen);
    const combine = button({ class: "button primary small" }, (self) => {
      self.disabled = true;
      catalog.combine(catalog.combinable).catch(showError).finally(() => (self.disabled = false));
    }, "Combine");
    const decline = button({ class: "button quiet small" }, () => catalog.offer([]), "Keep apart");
    fill(this.offer, this.question, element("div", { class: "actions" }, combine, decline));
  }

  refresh(): void {
    const { tables, views, chosen, shown, combinable } = this.catalog;
    const listed = new Map([...tables, ...views.all].map((table) => [`${table.view ? "view" : "table"} ${table.name}`, table]));
    for (const [key, { item }] of this.entries) {
      if (listed.has(key)) continue;
      item.remove();
      this.entries.delete(key);
    }
    const names = new Set(tables.map(({ name }) => name.toLowerCase()));
    let place = this.list.firstElementChild;
    for (const [key, table] of listed) {
      const entry = this.entries.get(key) ?? this.makeEntry(table);
      this.entries.set(key, entry);
      if (entry.item === place) place = place.nextElementSibling;
      else this.list.insertBefore(entry.item, place);
      setAttribute(entry.choose, "aria-current", table === chosen || null);
      entry.item.classList.toggle("failed", table.error !== undefined && !(table.view && lackedTable(table.error)));
      setText(entry.summary, table.view ? summarizeView(table, names.has(table.name.toLowerCase())) : summarize(table, this.catalog.onSpark(table.name)));
      setAttribute(entry.choose, "title", table.view ? `${table.name}\n${table.error ?? table.view.query}` : table.name);
      entry.branch.show(table === chosen ? (shown ?? table) : table);
    }
    // Tab stops at one table, and the arrows lead to the others.
    const entries = [...this.entries.values()];
    const stop = entries.find(({ choose }) => choose.hasAttribute("aria-current")) ?? entries[0];
    for (const entry of entries) for (const control of entry.item.querySelectorAll(":scope > button")) setAttribute(control, "tabindex", entry === stop ? 0 : -1);
    const moved = stop !== this.stop;
    this.stop = stop;
    if (moved) this.revealChosen();
    document.body.toggleAttribute("data-tables", tables.length > 0);
    document.body.toggleAttribute("data-sql-views", listed.size > tables.length);
    this.offer.hidden = combinable.length === 0;
    setText(this.question, `${plural(combinable.length, "file")} opened as separate tables. Combine them into one?`);
  }

  private readonly revealChosen = (): void => this.stop?.choose.scrollIntoView({ block: "nearest", inline: "nearest" });

  private makeEntry({ name, files, versioned, view }: TableInfo): Entry {
    const summary = element("span", { class: "summary" });
    const choose = button({ class: "table-entry" }, () => {
      this.catalog.choose(name);
    }, icon(view ? "code" : versioned ? "history" : files > 1 ? "folder" : "table"), element("span", { class: "name" }, name), summary);
    const close = view
      ? iconButton("close", `Drop the view ${name}`, () => offerUndo(`Dropped the view ${name}.`, this.catalog.views.drop(name)))
      : iconButton("close", `Close ${name}`, () => this.onClose(name));
    const branch = new ColumnBranch(name, () => void this.catalog.views.complete(name), (column) => {
      this.catalog.choose(name);
      this.onColumn(column);
    });
    return { item: element("li", {}, branch.toggle, choose, close, branch.list), choose, summary, branch };
  }
}

function summarizeView(table: TableInfo, hidden: boolean): string {
  const lacked = lackedTable(table.error);
  if (hidden) return "View, hidden by the table";
  if (lacked !== undefined) return `Needs the table ${lacked}`;
  return table.error === undefined ? viewFacts(table).join(" · ") : "Cannot be read";
}

function summarize(table: TableInfo, onSpark: boolean): string {
  if (table.error !== undefined) return table.versioned ? "Latest version cannot be read" : "Cannot be read";
  if (onSpark) return sizeOnSpark(table);
  if (table.loading) return `Loading ${formatCount(table.filesLoaded)} of ${formatCount(table.files)}`;
  return `${table.rows < 0 ? plural(table.files, "file") : plural(table.rows, "row")} · ${formatBytes(table.bytes)}`;
}
