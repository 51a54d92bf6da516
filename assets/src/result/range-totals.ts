import { asError, isAbort } from "../errors";
import { copy } from "../ui/clipboard";
import { button, element, fill, setAttribute, setText } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import { type Answer, type Area, range } from "./answer";

/** Selecting everything in order to copy it should not read a whole large table. */
const mostCellsUnasked = 20_000_000;
/** A selection that is being dragged changes more often than this. */
const restMs = 120;

interface Totals {
  values: number;
  numbers: number;
  sum: string;
  mean: string;
}

/** The count, sum and mean of the selected cells, from the engine. */
export class RangeTotals {
  readonly element = element("div", { class: "range-totals", role: "status", "aria-label": "Selection" });
  private answer: Answer | null = null;
  private key = "";
  /** Whether work has begun on the selection. News of the total then changes nothing. */
  private begun = false;
  private total: number | null = null;
  private work = new AbortController();

  /** `selection` is null while only the active cell is selected. */
  show(answer: Answer, selection: Area | null): void {
    const key = JSON.stringify(selection);
    if (answer === this.answer && key === this.key && (this.begun || answer.total === this.total)) return;
    this.clear();
    [this.answer, this.key, this.total] = [answer, key, answer.total];
    if (!selection) return;
    const area = { ...selection, firstRow: Math.max(0, selection.firstRow), endRow: Math.min(selection.endRow, answer.total ?? Infinity) };
    const cells = (area.endRow - area.firstRow) * (area.endColumn - area.firstColumn);
    if (cells <= 1) return;
    // On Spark, even a few cells may take a job over the whole table.
    if (cells > mostCellsUnasked || answer.usedSpark) {
      this.offer(answer, area);
      return;
    }
    this.say(area, false);
    const timer = setTimeout(() => void this.addUp(answer, area), restMs);
    this.work.signal.addEventListener("abort", () => clearTimeout(timer));
  }

  clear(): void {
    this.work.abort();
    this.work = new AbortController();
    this.answer = null;
    this.begun = false;
    if (this.element.hasChildNodes()) fill(this.element);
  }

  private say({ firstRow, endRow, firstColumn, endColumn }: Area, done: boolean, ...parts: (Node | false)[]): void {
    const size = `${endRow === Infinity ? "All rows" : plural(endRow - firstRow, "row")} × ${formatCount(endColumn - firstColumn)}`;
    if (this.element.contains(document.activeElement)) this.element.closest(".explorer")?.querySelector<HTMLElement>(".grid")?.focus({ preventScroll: true });
    setAttribute(this.element, "aria-busy", !done);
    fill(this.element, element("span", {}, size), ...parts);
  }

  private offer(answer: Answer, area: Area): void {
    this.say(area, true, button({ class: "button small" }, () => void this.addUp(answer, area), "Count and sum"));
  }

  private async addUp(answer: Answer, area: Area): Promise<void> {
    this.begun = true;
    const replaced = this.work.signal;
    const stop = new AbortController();
    const signal = AbortSignal.any([replaced, stop.signal]);
    const percent = element("span", { class: "percent" });
    this.say(area, false, element("span", { class: "work" }, element("span", { class: "spinner" }), percent, button({ class: "button small" }, () => stop.abort(), "Stop")));
    try {
      const { values, numbers, sum, mean } = await totalsOf(answer, area, signal, (fraction) => setText(percent, `${Math.floor(fraction * 100)}%`));
      signal.throwIfAborted();
      this.say(
        area,
        true,
        figure("Count", String(values), "Cells that are not NULL"),
        numbers > 0 && figure("Sum", sum, `Of ${plural(numbers, "number")}`),
        numbers > 0 && figure("Mean", mean.replace(/\.0+$|(\.\d*[1-9])0+$/, "$1"), `Of ${plural(numbers, "number")}`),
      );
    } catch (error) {
      if (replaced.aborted) return;
      if (isAbort(error)) this.offer(answer, area);
      else this.say(area, true, element("span", { class: "problem" }, asError(error).message));
    }
  }
}

function figure(label: string, text: string, meaning: string): HTMLElement {
  const grouped = text.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
  return button({ class: "figure", title: `${meaning}. Click to copy` }, () => copy(text), `${label} `, element("strong", {}, grouped));
}

async function totalsOf(answer: Answer, area: Area, signal: AbortSignal, onFraction: (fraction: number) => void): Promise<Totals> {
  const cursor = await answer.share(signal, true);
  let json = "";
  const take = (bytes: Uint8Array): void => {
    json += new TextDecoder().decode(bytes);
  };
  const limit = Math.min(area.endRow - area.firstRow, Number.MAX_SAFE_INTEGER);
  await cursor
    .stream(take, { format: "totals", offset: area.firstRow, limit, columns: range(area.firstColumn, area.endColumn), signal, onProgress: ({ fraction }) => onFraction(fraction) })
    .finally(() => cursor.close());
  return JSON.parse(json) as Totals;
}
