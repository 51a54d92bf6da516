import type { Column } from "../engine/types";
import { asError } from "../errors";
import { copy } from "../ui/clipboard";
import { element, fill, iconButton, setText } from "../ui/dom";
import { formatCount } from "../ui/format";
import { layOutJson } from "../ui/json";
import type { Answer } from "./answer";
import type { Cell } from "./blocks";

/** Laying out more than this would stall the page. */
const maxCharacters = 100_000;

/** A side panel with one cell's whole value. */
export class CellViewer {
  readonly element: HTMLElement;
  private readonly name = element("h2");
  private readonly place = element("p");
  private readonly value = element("pre", { tabindex: 0, "aria-label": "Value" });
  private readonly note = element("p", { class: "viewer-note" });
  private loading = new AbortController();
  private whole: Promise<Cell> = Promise.resolve(null);

  constructor(onClose: () => void) {
    const close = (): void => {
      this.hide();
      onClose();
    };
    const copyValue = (): void => {
      copy(this.whole);
    };
    const head = element("header", {}, element("div", {}, this.name, this.place), iconButton("copy", "Copy the value", copyValue), iconButton("close", "Close the viewer", close));
    this.element = element("aside", { class: "viewer", "aria-label": "Cell viewer", hidden: true }, head, this.value, this.note);
  }

  get open(): boolean {
    return !this.element.hidden;
  }

  hide(): void {
    this.loading.abort();
    this.element.hidden = true;
  }

  show(answer: Answer, row: number, index: number): void {
    const column = answer.columns?.[index];
    if (!column) return;
    this.loading.abort();
    this.loading = new AbortController();
    const { signal } = this.loading;
    this.element.hidden = false;
    setText(this.name, column.name);
    setText(this.place, `Row ${formatCount(row + 1)} · ${column.type}`);
    fill(this.value);
    setText(this.note, "");
    this.whole = answer.wholeCell(row, index, signal);
    this.whole.then(
      (cell) => {
        if (!signal.aborted) this.showValue(column, cell);
      },
      (error: unknown) => {
        if (!signal.aborted) setText(this.note, asError(error).message);
      },
    );
  }

  private showValue(column: Column, cell: Cell): void {
    if (!cell) {
      fill(this.value, element("span", { class: "absent" }, cell === null ? "NULL" : "Empty"));
      return;
    }
    const shown = cell.slice(0, maxCharacters);
    if (shown.length < cell.length) {
      setText(this.note, `The first ${formatCount(shown.length)} of ${formatCount(cell.length)} characters. Copy takes them all.`);
    }
    if (column.family !== "nested" && column.type !== "json") {
      fill(this.value, shown);
      return;
    }
    for (const { kind, text } of layOutJson(shown)) {
      this.value.append(kind === "layout" ? text : element("span", { class: `json-${kind}` }, text));
    }
  }
}
