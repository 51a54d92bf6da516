import type { Column } from "../engine/types";
import { type Answer, type Area, range } from "../result/answer";
import { element, setAttribute, setText } from "../ui/dom";
import { formatCount } from "../ui/format";
import type { View } from "../view/view";
import { makeCell, makeHeader, makeRow, paintCell, paintHeader, placeCell, slideChildren } from "./cells";
import type { ColumnLayout } from "./column-layout";
import type { ChartSlot, HeaderCharts } from "./header-charts";
import type { Place } from "./keys";
import { type RowJob, RowQueue } from "./row-queue";
import { holds } from "./selection";

const scrollRestMs = 120;

let paintersMade = 0;

/** How a grid shows an answer. */
export interface Look {
  /** Null for a column that cannot be sorted, filtered or grouped. */
  viewOf(column: Column): View | null;
  /** How many leading columns stay in sight. */
  pinned: number;
  /** Text to mark in the cells. */
  search: string;
}

/** The cells in sight at one moment, and where they lie. */
export interface Sight extends Area {
  columns: readonly Column[];
  /** The pinned columns that there is room for. */
  frozen: number;
  /** The width of the row numbers. */
  gutter: number;
  /** How far the first row is from the header's edge, in pixels. */
  top: number;
  active: Place;
  selected: Area | null;
}

/** A grid's header and rows. It holds elements only for the cells in sight. */
export class Painter {
  readonly head = makeRow();
  private readonly body = element("div", { class: "grid-body", role: "rowgroup" });
  readonly element = element("div", { class: "grid-frame" }, this.head, this.body);
  private readonly activeId = `active-cell-${++paintersMade}`;
  private readonly queue = new RowQueue();
  private charts: HeaderCharts | null = null;
  private viewOf: Look["viewOf"] = () => null;
  private sought: RegExp | null = null;
  private answersShown = 0;
  private paintedFrozen = 0;
  private paintedColumn = 0;
  private slideEnd: number | undefined;

  /** `onRest` is called when sideways scrolling has come to rest. */
  constructor(private readonly layout: ColumnLayout, private readonly onRest: () => void) {
    this.head.ariaRowIndex = "1";
    this.head.className = "grid-head";
  }

  get sliding(): boolean {
    return this.slideEnd !== undefined;
  }

  get hasRows(): boolean {
    return this.body.firstChild !== null;
  }

  get chartHeight(): number {
    return this.charts?.height ?? 0;
  }

  /** Null while it is out of sight. */
  get activeCell(): HTMLElement | null {
    return document.getElementById(this.activeId);
  }

  /** Returns whether that is a change. */
  showCharts(charts: HeaderCharts | null): boolean {
    if (charts === this.charts) return false;
    this.charts = charts;
    for (const slot of this.head.querySelectorAll(".chart-slot")) slot.replaceChildren();
    return true;
  }

  /** The next paint is of another answer. */
  begin(look: Look): void {
    this.answersShown++;
    this.viewOf = (column) => look.viewOf(column);
    this.sought = look.search === "" ? null : new RegExp(look.search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu");
  }

  clear(): void {
    this.body.replaceChildren();
    for (const header of this.head.querySelectorAll("[aria-colindex]")) header.remove();
  }

  /** Rows that there is no time for by the deadline are left for the next call. */
  paint(answer: Answer, sight: Sight, deadline: number): ReturnType<RowQueue["run"]> {
    const { firstRow, endRow, firstColumn, endColumn, columns, frozen, gutter, active, selected } = sight;
    const { layout } = this;
    const indexes = [...range(0, frozen), ...range(firstColumn, endColumn)];
    this.noteColumns(frozen, firstColumn);
    const boxes = indexes.map((index) => `left: ${gutter + layout.left(index)}px; width: ${layout.width(index)}px`);
    this.body.style.translate = `0 ${sight.top}px`;

    const paintRow = (parent: HTMLElement, row: number, make: () => HTMLElement, paint: (target: Element, column: Column, index: number) => void): void => {
      placeCell(parent.firstElementChild as HTMLElement, `width: ${gutter}px`);
      while (parent.childElementCount <= frozen) parent.append(make());
      slideChildren(parent, 1 + frozen, firstColumn, endColumn - firstColumn, make);
      indexes.forEach((index, offset) => {
        const [column, target] = [columns[index], parent.children[1 + offset] as HTMLElement];
        placeCell(target, boxes[offset] ?? "");
        if (index < frozen) setAttribute(target, "data-pinned", index === frozen - 1 ? "last" : "");
        setAttribute(target, "aria-colindex", index + 1);
        setAttribute(target, "id", row === active.row && index === active.column ? this.activeId : null);
        setAttribute(target, "aria-selected", selected && holds(selected, { row, column: index }));
        if (column) paint(target, column, index);
      });
    };

    const slots: ChartSlot[] = [];
    paintRow(this.head, -1, makeHeader, (target, column, index) => {
      paintHeader(target, column, this.viewOf(column));
      const slot = this.charts && target.querySelector<HTMLElement>(".chart-slot");
      if (slot && (!this.sliding || slot.firstChild)) slots.push({ column, slot, width: layout.width(index) });
    });
    this.charts?.paint(slots);

    const paintBodyRow = (parent: HTMLElement, row: number): boolean => {
      let whole = true;
      setAttribute(parent, "class", row === active.row ? "current" : null);
      if (parent.firstElementChild) setText(parent.firstElementChild, row < answer.known ? formatCount(row + 1) : "");
      paintRow(parent, row, makeCell, (target, column, index) => {
        const cell = answer.cell(row, index);
        whole &&= cell !== undefined;
        paintCell(target, column, cell, this.sought);
      });
      return whole;
    };
    const look = JSON.stringify([frozen, firstColumn, boxes, selected]);
    const jobs = slideChildren(this.body, 0, firstRow, indexes.length > 0 ? endRow - firstRow : 0, makeRow).map((parent, offset): RowJob => {
      const row = firstRow + offset;
      const isActive = row === active.row;
      setAttribute(parent, "aria-rowindex", row + 2);
      // The active cell's id must never be in two places.
      const urgent = isActive || parent.className === "current";
      return { element: parent, identity: `${this.answersShown} ${row}`, look: isActive ? `${look} ${active.column}` : look, urgent, paint: () => paintBodyRow(parent, row) };
    });
    return this.queue.run(jobs, deadline);
  }

  private noteColumns(frozen: number, firstColumn: number): void {
    if (frozen !== this.paintedFrozen) {
      this.paintedFrozen = frozen;
      for (const cell of this.element.querySelectorAll("[aria-colindex]")) cell.remove();
    }
    if (firstColumn === this.paintedColumn) return;
    this.paintedColumn = firstColumn;
    clearTimeout(this.slideEnd);
    this.slideEnd = window.setTimeout(() => {
      this.slideEnd = undefined;
      this.onRest();
    }, scrollRestMs);
  }
}
