import { askForRoom } from "../engine/easing";
import type { Column } from "../engine/types";
import { type Answer, type Area, range } from "../result/answer";
import { element, oncePerFrame, setAttribute } from "../ui/dom";
import { formatCount } from "../ui/format";
import { ColumnLayout } from "./column-layout";
import type { HeaderCharts } from "./header-charts";
import { type GridActions, listenForInput } from "./input";
import type { Place } from "./keys";
import { type Look, Painter } from "./painter";
import { areaBetween } from "./selection";
import { VerticalScroll } from "./vertical-scroll";

// grid.css has the same two heights.
const rowHeight = 30;
const titleHeight = 48;
/** Fetched beyond what is visible, so that steady scrolling meets no blanks. */
const spareRows = 32;
const spareColumns = 2;
/** How long old rows stay up for their replacement. A quick sort then does not blink. */
const holdMs = 120;
/** How long a new subject shows no rows. Drawing placeholders would only hold up those that come by then. */
const blankMs = 400;

/** While a query keeps every core busy, laying out a whole screen of new cells in one frame would hold up the user's scrolling. */
const frameBudgetMs = 3;
const widthStep = 24;
/** Pinned columns stay in sight only while they leave the rest room. */
const mostFrozenShare = 0.6;

/** An ARIA grid: where it is scrolled to, what is selected, and which cells that needs. */
export class Grid {
  readonly element: HTMLElement;
  readonly layout = new ColumnLayout();
  active: Place = { row: 0, column: 0 };
  /** The pinned columns that there is room for. */
  frozen = 0;

  private readonly painter = new Painter(this.layout, () => this.repaint());
  private readonly canvas = element("div", { class: "grid-canvas" }, this.painter.element);
  private readonly scroll: VerticalScroll;
  private answer: Answer | null = null;
  private columns: readonly Column[] = [];
  private pinned = 0;
  /** The rows of the answer before, which hold the place until this one's are counted. */
  private expectedRows = 0;
  private paintedLeft = 0;
  private paintedTop = 0;
  private rowsWait = false;
  private gutter = 0;
  private holdUntil = 0;
  /** How far the answer had come when the grid last acted on it. */
  private reached: "asked" | "planned" | "started" = "asked";
  /** A row asked for before it was known to exist. The active cell follows the count towards it. */
  private soughtRow: number | null = null;
  /** Null while the active cell alone is selected. The anchor is the corner that stays. */
  private range: { anchor: Place; area: Area } | null = null;

  /** An answer's plan and its first rows do not wait for a frame, which is slow when the whole page has just changed. */
  readonly repaint = (): void => {
    const { answer } = this;
    const reached = answer?.started ? "started" : answer?.columns ? "planned" : "asked";
    if (answer && reached !== this.reached) {
      this.reached = reached;
      queueMicrotask(() => this.actOnProgress(answer));
    }
    this.paintSoon();
  };

  private readonly paintSoon = oncePerFrame(() => {
    const paint = (): void => {
      this.paint();
      this.onPaint();
    };
    // Cells are made in a task apart from the frame's, unless the frame needs them. Sideways, the browser moves the old ones itself.
    const catchingUp = this.rowsWait && this.scroll.position === this.paintedTop;
    if (catchingUp || this.painter.sliding || this.element.scrollLeft !== this.paintedLeft) setTimeout(paint);
    else paint();
    [this.paintedLeft, this.paintedTop] = [this.element.scrollLeft, this.scroll.position];
  });

  constructor(label: string, private readonly actions: GridActions, private readonly onPaint: () => void) {
    this.element = element("div", { class: "grid", role: "grid", tabindex: 0, "aria-label": label, "aria-readonly": "true", "aria-multiselectable": "true" }, this.canvas);
    this.scroll = new VerticalScroll(this.element, this.canvas, rowHeight, this.repaint);
    listenForInput(this, actions);
    this.element.addEventListener("wheel", () => {
      this.soughtRow = null;
      // The workers need a moment to hear it, and the first frame is about to start.
      if (this.answer?.busy === false) askForRoom();
    }, { passive: true });
    new ResizeObserver(() => {
      this.scroll.placeScrollbar();
      this.repaint();
    }).observe(this.element);
  }

  /** Rows that fit wholly. */
  get pageRows(): number {
    return Math.max(1, Math.floor(this.bodyHeight / rowHeight));
  }

  get pageColumns(): number {
    const [first, end] = this.visibleColumns();
    return Math.max(1, end - first - 1);
  }

  /** Of the row numbers and the frozen columns. */
  get frozenWidth(): number {
    return this.gutter + this.layout.left(this.frozen);
  }

  /** Null while the active cell alone is selected. */
  get selectedRange(): Area | null {
    return this.range?.area ?? null;
  }

  /** The active row while it is in sight, and otherwise the first that is. */
  get rowInSight(): number {
    const { position } = this.scroll;
    const top = this.active.row * rowHeight;
    // Asking for the height would lay out a page that is still being put together.
    if (position === 0 && top <= 0) return 0;
    return top + rowHeight > position && top < position + this.bodyHeight ? this.active.row : Math.ceil(position / rowHeight);
  }

  /** Its rows end at Infinity if it reaches the last of rows that are still being counted. */
  get selection(): Area {
    return this.range?.area ?? areaBetween(this.active, this.active);
  }

  private get bodyHeight(): number {
    return Math.max(0, this.element.clientHeight - this.headerHeight);
  }

  private get headerHeight(): number {
    return titleHeight + this.painter.chartHeight;
  }

  showCharts(charts: HeaderCharts | null): void {
    if (!this.painter.showCharts(charts)) return;
    this.element.style.setProperty("--chart-height", `${this.painter.chartHeight}px`);
    this.repaint();
  }

  /** `keep` says what carries over from the answer before: nothing, the columns' places, or the rows' too. */
  show(answer: Answer, look: Look, keep: "nothing" | "columns" | "place"): void {
    this.expectedRows = keep === "place" ? this.rows : 0;
    this.answer = answer;
    this.reached = "asked";
    this.pinned = look.pinned;
    this.painter.begin(look);
    this.soughtRow = this.range = null;
    this.element.ariaBusy = "true";
    const patience = keep === "nothing" ? blankMs : holdMs;
    this.holdUntil = performance.now() + patience;
    setTimeout(this.repaint, patience);
    if (keep === "nothing") {
      this.painter.clear();
      this.layout.forget();
      this.setColumns([]);
      this.active = { row: 0, column: 0 };
    }
    if (keep !== "place") {
      this.active = { row: Math.min(0, this.active.row), column: this.active.column };
      this.scroll.moveTo(0);
    }
    this.repaint();
  }

  /** Makes a cell the active one and scrolls just enough to show it. */
  moveTo(place: Place): void {
    this.range = null;
    this.activate(place);
  }

  /** Keeps the active row, even if it has not been counted yet, and the rows in sight. */
  moveToColumn(column: number): void {
    const { position } = this.scroll;
    this.range = null;
    this.active = { row: this.active.row, column };
    this.revealActive();
    this.scroll.moveTo(position);
    this.actions.onMove(this.active);
  }

  /** Moves, and selects the cells from where the selection began. */
  extendTo(place: Place, wholeRows = false): void {
    const anchor = this.range?.anchor ?? this.active;
    this.activate(place);
    const area = areaBetween(anchor, { row: this.soughtRow ?? this.active.row, column: this.active.column });
    this.range = { anchor, area: wholeRows ? { ...area, firstColumn: 0, endColumn: this.columns.length } : area };
  }

  selectAll(): void {
    this.range = { anchor: this.active, area: { firstRow: -1, endRow: Infinity, firstColumn: 0, endColumn: this.columns.length } };
    this.repaint();
  }

  /** Extends the selection to its columns' first and last rows. */
  selectColumns(): void {
    this.range = { anchor: this.range?.anchor ?? this.active, area: { ...this.selection, firstRow: -1, endRow: Infinity } };
    this.repaint();
  }

  /** Makes the active column wider or narrower by some steps. */
  widen(steps: number): void {
    this.layout.choose(this.active.column, this.layout.width(this.active.column) + steps * widthStep);
    this.repaint();
  }

  fitWidth(column: number): void {
    const first = Math.floor(this.scroll.position / rowHeight);
    this.layout.chooseToFit(column, [first, first + this.pageRows].flatMap((row) => this.answer?.block(row, column) ?? []), this.element.clientWidth - this.gutter);
    this.repaint();
  }

  /** Where a column's left edge is on the screen, in sight or not. */
  screenLeft(column: number): number {
    return this.element.getBoundingClientRect().left + this.gutter + this.layout.left(column) - (column < this.frozen ? 0 : this.element.scrollLeft);
  }

  /** Returns whether there was more than the active cell. */
  unselect(): boolean {
    const had = this.range !== null;
    this.range = null;
    this.repaint();
    return had;
  }

  /** The cell at a point of the screen, in sight or not. */
  placeAt(x: number, y: number): Place {
    const { left, top } = this.element.getBoundingClientRect();
    const scrolled = this.frozen > 0 && x - left < this.frozenWidth ? 0 : this.element.scrollLeft;
    const row = Math.floor((this.scroll.position + y - top - this.headerHeight) / rowHeight);
    return { row: clamp(row, 0, (this.answer?.known ?? 0) - 1), column: this.layout.at(scrolled + x - left - this.gutter) };
  }

  private activate({ row, column }: Place): void {
    const known = this.answer?.known ?? 0;
    this.soughtRow = row >= known && this.answer?.total === null ? row : null;
    this.active = { row: clamp(row, -1, known - 1), column: clamp(column, 0, this.columns.length - 1) };
    this.revealActive();
    this.actions.onMove(this.active);
  }

  /** Makes a row the active one. If it is out of sight, it goes to the top. */
  jumpTo(row: number): void {
    const { position } = this.scroll;
    this.moveTo({ row, column: this.active.column });
    if (this.scroll.position !== position) this.scroll.moveTo(this.active.row * rowHeight);
  }

  revealActive(): void {
    this.measure();
    const { layout, scroll, active } = this;
    const right = layout.left(active.column + 1) + this.gutter - this.element.clientWidth;
    if (active.column >= this.frozen) this.element.scrollLeft = Math.min(Math.max(this.element.scrollLeft, right), layout.left(active.column) - layout.left(this.frozen));
    const top = active.row * rowHeight;
    if (active.row >= 0) scroll.moveTo(clamp(scroll.position, top + rowHeight - this.bodyHeight, top));
    this.repaint();
  }

  scrollByRows(rows: number): void {
    this.scroll.moveTo(this.scroll.position + rows * rowHeight);
  }

  /** Where the active cell is on the screen. */
  activeBox(): DOMRect {
    this.paint();
    return (this.painter.activeCell ?? this.painter.head).getBoundingClientRect();
  }

  private setColumns(columns: readonly Column[]): void {
    this.columns = columns;
    this.layout.setColumns(columns);
    this.active = { row: this.active.row, column: clamp(this.active.column, 0, columns.length - 1) };
  }

  private get rows(): number {
    return this.answer?.total ?? Math.max(this.answer?.known ?? 0, this.expectedRows);
  }

  private measure(): void {
    const { rows, layout } = this;
    this.gutter = Math.max(52, layout.textWidth(formatCount(rows)) + 18);
    const room = this.element.clientWidth * mostFrozenShare - this.gutter;
    this.frozen = Math.min(this.pinned, layout.at(room));
    this.canvas.style.width = `${this.gutter + this.layout.totalWidth}px`;
    this.painter.element.style.height = `${this.element.clientHeight}px`;
    // Until the new answer is planned its length is unknown, and shrinking would lose the place.
    if (this.answer?.columns || this.answer?.error) this.scroll.resize(Math.max(0, rows * rowHeight - this.bodyHeight));
  }

  private actOnProgress(answer: Answer): void {
    if (answer !== this.answer || this.element.clientHeight === 0) return;
    if (!answer.started) {
      // The request leaves only when this returns, so nothing is drawn first.
      this.askForCells(answer);
      return;
    }
    this.paint(Infinity);
    this.onPaint();
  }

  /** Gives the cells in sight. */
  private askForCells(answer: Answer): Area {
    if (answer.columns && answer.columns !== this.columns) this.setColumns(answer.columns);
    if (this.soughtRow !== null && (answer.total !== null || this.active.row < answer.known - 1)) {
      this.activate({ row: this.soughtRow, column: this.active.column });
    }
    this.measure();

    const firstRow = Math.floor(this.scroll.position / rowHeight);
    const endRow = Math.ceil((this.scroll.position + this.bodyHeight) / rowHeight);
    if (answer.columns) this.fitColumns(answer, firstRow, Math.min(endRow, answer.known) - 1);
    const [firstColumn, endColumn] = this.visibleColumns();
    if (answer.columns) {
      answer.need({
        firstRow: Math.max(0, firstRow - spareRows),
        endRow: endRow + spareRows,
        firstColumn: Math.max(0, firstColumn - spareColumns),
        endColumn: Math.min(this.columns.length, endColumn + spareColumns),
      }, this.frozen);
    }
    return { firstRow, endRow, firstColumn, endColumn };
  }

  /** Rows that there is no time for by the deadline wait for the next frame. */
  private paint(deadline = performance.now() + frameBudgetMs): void {
    const { answer } = this;
    if (!answer || this.element.clientHeight === 0) return;
    const { firstRow, endRow, firstColumn, endColumn } = this.askForCells(answer);
    const awaited = !answer.started && !answer.cancelled && !answer.error;
    const held = !answer.started && performance.now() < this.holdUntil;
    if (held && this.painter.hasRows) return;

    const lastRow = held ? 0 : Math.min(endRow, awaited && answer.total === null ? endRow : answer.started || awaited ? answer.known : 0);
    const { columns, frozen, gutter, active, selectedRange: selected } = this;
    const top = Math.round(firstRow * rowHeight - this.scroll.position);
    const sight = { firstRow, endRow: Math.max(firstRow, lastRow), firstColumn, endColumn, columns, frozen, gutter, top, active, selected };
    const { whole, waiting } = this.painter.paint(answer, sight, deadline);
    setAttribute(this.element, "aria-busy", waiting || ((awaited || !whole) && !answer.cancelled && !answer.error));
    this.rowsWait = waiting;
    if (waiting) this.repaint();
    setAttribute(this.element, "aria-rowcount", answer.total === null ? -1 : answer.total + 1);
    setAttribute(this.element, "aria-colcount", this.columns.length);
    setAttribute(this.element, "aria-activedescendant", this.painter.activeCell?.id ?? null);
  }

  private visibleColumns(): [first: number, end: number] {
    const { scrollLeft, clientWidth } = this.element;
    const first = this.layout.at(Math.max(0, scrollLeft) + this.layout.left(this.frozen));
    return [first, clamp(this.layout.at(scrollLeft + clientWidth - this.gutter) + 1, first, this.columns.length)];
  }

  /** Fits the columns in and near sight to their values, without moving what the user is looking at. */
  private fitColumns(answer: Answer, firstRow: number, lastRow: number): void {
    const { layout, element: scroller } = this;
    const [first, end] = this.visibleColumns();
    const scrollTo = (column: number): number => layout.left(column) - layout.left(this.frozen);
    const intoFirst = scroller.scrollLeft - scrollTo(first);
    const atRightEnd = scroller.scrollLeft > 0 && scroller.scrollLeft + scroller.clientWidth >= scroller.scrollWidth - 1;
    let changed = false;
    for (const column of [...range(0, this.frozen), ...range(Math.max(0, first - spareColumns), end + spareColumns)]) {
      for (const row of [firstRow, lastRow]) {
        const cells = answer.block(row, column);
        if (cells && layout.fit(column, cells)) changed = true;
      }
    }
    if (!changed) return;
    this.measure();
    scroller.scrollLeft = atRightEnd ? scroller.scrollWidth : scrollTo(first) + intoFirst;
    this.repaint();
  }
}

/** When the bounds cross, `low` wins. */
function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}
