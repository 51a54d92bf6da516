import type { TableInfo } from "../engine/types";
import { button, byId, element, fill, icon, iconButton, setAttribute, setText } from "../ui/dom";
import { formatBytes, formatCount, plural } from "../ui/format";
import { showError } from "../ui/notices";
import type { Catalog } from "./catalog";

interface Entry {
  item: HTMLElement;
  choose: HTMLElement;
  summary: HTMLElement;
}

/** The list of open tables, and the offer to combine some of them. */
export class Sidebar {
  private readonly list = byId("tables", HTMLElement);
  private readonly offer = byId("combine-offer", HTMLElement);
  private readonly question = element("p");
  /** Entries are updated in place: one replaced between a press and its release would lose the click. */
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly catalog: Catalog, private readonly onClose: (name: string) => void) {
    const combine = button({ class: "button primary small" }, (self) => {
      self.disabled = true;
      catalog.combine(catalog.combinable).catch(showError).finally(() => (self.disabled = false));
    }, "Combine");
    const decline = button({ class: "button quiet small" }, () => catalog.offer([]), "Keep apart");
    fill(this.offer, this.question, element("div", { class: "actions" }, combine, decline));
  }

  refresh(): void {
    const { tables, chosen, combinable } = this.catalog;
    const open = new Set(tables.map(({ name }) => name));
    for (const [name, { item }] of this.entries) {
      if (open.has(name)) continue;
      item.remove();
      this.entries.delete(name);
    }
    for (const table of tables) {
      const { item, choose, summary } = this.entries.get(table.name) ?? this.addEntry(table);
      setAttribute(choose, "aria-current", table === chosen || null);
      item.classList.toggle("failed", table.error !== undefined);
      setText(summary, summarize(table));
    }
    this.offer.hidden = combinable.length === 0;
    setText(this.question, `${plural(combinable.length, "file")} opened as separate tables. Combine them into one?`);
  }

  private addEntry({ name, files, versioned }: TableInfo): Entry {
    const summary = element("span", { class: "summary" });
    const choose = button({ class: "table-entry", title: name }, () => {
      this.catalog.choose(name);
    }, icon(versioned ? "history" : files > 1 ? "folder" : "table"), element("span", { class: "name" }, name), summary);
    const close = iconButton("close", `Close ${name}`, () => this.onClose(name));
    const entry = { item: this.list.appendChild(element("li", {}, choose, close)), choose, summary };
    this.entries.set(name, entry);
    return entry;
  }
}

function summarize(table: TableInfo): string {
  if (table.error !== undefined) return table.versioned ? "Latest version cannot be read" : "Cannot be read";
  if (table.loading) return `Loading ${formatCount(table.filesLoaded)} of ${formatCount(table.files)}`;
  return `${table.rows < 0 ? plural(table.files, "file") : plural(table.rows, "row")} · ${formatBytes(table.bytes)}`;
}
