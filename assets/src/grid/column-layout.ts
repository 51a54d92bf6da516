import type { Column, Family } from "../engine/types";
import type { Cell } from "../result/blocks";

const minWidth = 64;
const maxFittedWidth = 380;
const maxHeaderWidth = 260;
const cellPadding = 28;
/** Room beside a header's name for the sort mark and the menu button. */
const headerPadding = 58;

/** Typical widths, so that columns barely move when their values arrive. */
const guesses: Partial<Record<Family, number>> = { string: 140, binary: 140, nested: 220, timestamp: 170, date: 104 };

/** Cutting the end off a number or a time misleads, so these columns keep growing to fit. */
const neverCut = new Set<Family>(["integer", "decimal", "float", "date", "time", "timestamp"]);

interface Size {
  width: number;
  state: "guessed" | "fitted" | "chosen";
}

/** Where each column is. Widths go by name and type, so they outlast a sort or a filter. */
export class ColumnLayout {
  private columns: readonly Column[] = [];
  private sizes: Size[] = [];
  private readonly remembered = new Map<string, Size>();
  /** Left edges, and last the right edge of the last column. */
  private edges = [0];
  private readonly measured = new WeakSet<Cell[]>();
  private readonly ruler = document.createElement("canvas").getContext("2d");

  get totalWidth(): number {
    return this.left(this.columns.length);
  }

  forget(): void {
    this.remembered.clear();
  }

  setColumns(columns: readonly Column[]): void {
    if (this.ruler && columns[0]) {
      const style = getComputedStyle(document.body);
      this.ruler.font = `13px ${columns[0].preformatted ? style.getPropertyValue("--mono") : style.fontFamily}`;
    }
    this.columns = columns;
    this.sizes = columns.map((column) => {
      const key = `${column.name}\n${column.type}`;
      const size = this.remembered.get(key) ?? { width: Math.max(this.headerWidth(column), guesses[column.family] ?? 0), state: "guessed" };
      this.remembered.set(key, size);
      return size;
    });
    this.placeEdges();
  }

  left(index: number): number {
    return this.edges[index] ?? 0;
  }

  width(index: number): number {
    return this.sizes[index]?.width ?? 0;
  }

  /** The column at `x`, or the nearest one. */
  at(x: number): number {
    let [low, high] = [0, this.columns.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.left(middle) <= x) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  choose(index: number, width: number): void {
    const size = this.sizes[index];
    if (!size) return;
    size.width = Math.max(minWidth, Math.round(width));
    size.state = "chosen";
    this.placeEdges();
  }

  /** Makes a column as wide as its name and these values need, up to `limit`. */
  chooseToFit(index: number, cells: Cell[], limit: number): void {
    const name = this.columns[index]?.name ?? "";
    this.choose(index, Math.min(limit, Math.max(this.textWidth(name) + headerPadding, this.neededWidth(cells))));
  }

  /** Fits a column to a block of its values, and says whether its width changed. */
  fit(index: number, cells: Cell[]): boolean {
    const [column, size] = [this.columns[index], this.sizes[index]];
    if (!column || !size || cells.length === 0 || this.measured.has(cells)) return false;
    this.measured.add(cells);
    if (size.state === "chosen" || (size.state === "fitted" && !neverCut.has(column.family) && !column.preformatted)) return false;
    const needed = this.neededWidth(cells);
    const limit = neverCut.has(column.family) || this.columns.length === 1 ? 2 * maxFittedWidth : maxFittedWidth;
    const old = size.width;
    size.width = Math.max(size.state === "fitted" ? old : this.headerWidth(column), column.preformatted ? needed : Math.min(needed, limit));
    size.state = "fitted";
    if (size.width !== old) this.placeEdges();
    return size.width !== old;
  }

  textWidth(text: string): number {
    // Cells use tabular figures, which a canvas cannot measure. None is much wider than a zero.
    return Math.ceil((this.ruler?.measureText(text.replace(/[\d-]/g, "0")).width ?? text.length * 8) * 1.04);
  }

  private neededWidth(cells: Cell[]): number {
    const longest = cells.map((cell) => cell ?? "NULL").sort((a, b) => b.length - a.length).slice(0, 6);
    return Math.max(0, ...longest.map((text) => this.textWidth(text))) + cellPadding;
  }

  private headerWidth({ name, type }: Column): number {
    const typeWidth = Math.min(type.length, 18) * 6.7 + headerPadding;
    return Math.ceil(Math.min(maxHeaderWidth, Math.max(96, this.textWidth(name) + headerPadding, typeWidth)));
  }

  private placeEdges(): void {
    let edge = 0;
    this.edges = [0, ...this.sizes.map(({ width }) => (edge += width))];
  }
}
