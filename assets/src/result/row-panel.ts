import type { Column } from "../engine/types";
import { asError } from "../errors";
import { copyArea } from "../exports/copy";
import { paintCell } from "../grid/cells";
import type { Place } from "../grid/keys";
import { copy } from "../ui/clipboard";
import { button, element, fill, icon, iconButton, searchField, setAttribute, setText } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import type { Answer } from "./answer";
import type { Cell } from "./blocks";
import type { RowSource } from "./row-source";
import { mostValueBytes, valueView } from "./value-view";

/** Of a table with more columns, the panel lists those around the active one. */
const mostFields = 100;
/** A held arrow key passes rows faster than this. */
const restMs = 60;

export interface RowPanelEvents {
  onMove(place: Place): void;
  onClose(): void;
}

interface Field {
  column: Column;
  item: HTMLElement;
  opener: HTMLElement;
  preview: HTMLElement;
}

/** A side panel with the active row's fields. The active one is open, and shows its whole value. */
export class RowPanel {
  readonly element: HTMLElement;
  private readonly title = element("h2");
  private readonly previous = iconButton("up", "Previous row", () => this.step(-1));
  private readonly next = iconButton("down", "Next row", () => this.step(1));
  private readonly search = searchField("Find a field");
  private readonly list = element("ul", { class: "fields" });
  private readonly rest = element("p", { class: "hint" });
  private readonly value = element("div", { class: "field-value" });
  private readonly origin = element("footer", { class: "row-origin" });
  private fields = new Map<number, Field>();
  private shown: { answer: Answer; place: Place; source: RowSource | null } | null = null;
  private loading = new AbortController();
  private locating = new AbortController();

  constructor(private readonly events: RowPanelEvents) {
    const copyRow = (): void => {
      if (!this.shown) return;
      const { answer, place: { row } } = this.shown;
      copyArea(answer, { firstRow: row, endRow: row + 1, firstColumn: 0, endColumn: answer.columns?.length ?? 0 }, "jsonl");
    };
    const head = element("header", {}, this.title, this.previous, this.next, iconButton("copy", "Copy the row as JSON", copyRow), iconButton("close", "Close the row panel", () => events.onClose()));
    this.element = element("aside", { class: "viewer", "aria-label": "Row panel", hidden: true }, head, this.search, element("div", { class: "viewer-body" }, this.list, this.rest), this.origin);
    this.search.addEventListener("input", () => this.showFields(true));
  }

  hide(): void {
    this.loading.abort();
    this.locating.abort();
    this.shown = null;
    this.search.value = "";
    this.element.hidden = true;
  }

  show(answer: Answer, place: Place, source: RowSource | null): void {
    const old = this.shown;
    this.shown = { answer, place, source };
    this.element.hidden = false;
    this.search.hidden = (answer.columns?.length ?? 0) <= 12;
    setText(this.title, `Row ${formatCount(place.row + 1)}`);
    setAttribute(this.previous, "aria-disabled", place.row === 0);
    setAttribute(this.next, "aria-disabled", place.row + 1 === answer.total);
    if (old?.answer !== answer || old.place.row !== place.row) this.showOrigin(answer, place, source);
    if (old && old.place.column !== place.column && !this.fields.has(place.column)) this.search.value = "";
    this.showFields(old?.answer !== answer || (!this.fields.has(place.column) && this.search.value === ""));
  }

  private step(rows: number): void {
    if (this.shown) this.events.onMove({ row: Math.max(0, this.shown.place.row + rows), column: this.shown.place.column });
  }

  private listFields(columns: readonly Column[], active: number): void {
    const sought = this.search.value.trim().toLowerCase();
    const found = [...columns.entries()].filter(([, { name }]) => name.toLowerCase().includes(sought));
    const first = sought ? 0 : Math.max(0, Math.min(active - mostFields / 2, found.length - mostFields));
    this.fields = new Map(found.slice(first, first + mostFields).map(([index, column]) => [index, this.makeField(column, index)]));
    fill(this.list, ...Array.from(this.fields.values(), ({ item }) => item));
    const unlisted = found.length - this.fields.size;
    setText(this.rest, found.length === 0 ? "No field matches." : unlisted > 0 ? `${plural(unlisted, "more field")}. Type a name to find one.` : "");
  }

  private makeField(column: Column, index: number): Field {
    const preview = element("span");
    const open = (): void => {
      if (this.shown) this.events.onMove({ row: this.shown.place.row, column: index });
    };
    const opener = button({ class: "field-head", title: `${column.name}\n${column.type}` }, open, element("span", { class: "name" }, column.name), " ", element("span", { class: "type" }, column.type), " ", element("span", { class: "preview" }, preview));
    return { column, item: element("li", {}, opener), opener, preview };
  }

  private showFields(anew: boolean): void {
    if (!this.shown) return;
    const { answer, place } = this.shown;
    this.loading.abort();
    const { signal } = (this.loading = new AbortController());
    if (anew) this.listFields(answer.columns ?? [], place.column);
    const indexes = [...this.fields.keys()];
    const paint = (cells: (Cell | undefined)[]): void => [...this.fields.values()].forEach(({ column, preview }, at) => paintCell(preview, column, cells[at]));
    const cached = indexes.map((index) => answer.cell(place.row, index));
    paint(cached);
    for (const [index, { opener }] of this.fields) setAttribute(opener, "aria-expanded", index === place.column);
    fill(this.value);
    const active = this.fields.get(place.column);
    active?.item.append(this.value);
    active?.item.scrollIntoView({ block: "nearest" });

    const load = async (): Promise<void> => {
      if (active) {
        if (answer.cell(place.row, place.column)?.endsWith("…") !== false) await rest(signal);
        const cell = await answer.wholeCell(place.row, place.column, signal, mostValueBytes);
        signal.throwIfAborted();
        fill(this.value, ...valueView(active.column, cell, () => copy(answer.wholeCell(place.row, place.column))));
        active.item.scrollIntoView({ block: "nearest" });
      }
      if (!cached.includes(undefined)) return;
      await rest(signal);
      const cells = await answer.cutRow(place.row, indexes, signal);
      if (!signal.aborted) paint(cells);
    };
    load().catch((error: unknown) => {
      if (!signal.aborted) (active ? this.value : this.rest).append(element("span", { class: "viewer-note" }, asError(error).message));
    });
  }

  private showOrigin(answer: Answer, place: Place, source: RowSource | null): void {
    this.locating.abort();
    const { signal } = (this.locating = new AbortController());
    this.origin.hidden = !source;
    if (!source) return;
    const say = (...parts: Node[]): void => {
      if (!signal.aborted) fill(this.origin, icon("file"), ...parts);
    };
    say(element("p", { class: "hint" }, "Finding its file…"));
    rest(signal)
      .then(() => source.locate(answer, place.row, signal))
      .then(({ path, number }) => say(element("p", {}, element("span", { class: "hint" }, `Row ${formatCount(Number(number))} of `), path), iconButton("copy", "Copy the file's path", () => copy(path))))
      .catch((error: unknown) => say(element("p", { class: "hint" }, asError(error).message)));
  }
}

async function rest(signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, restMs));
  signal.throwIfAborted();
}
