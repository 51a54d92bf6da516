import { copyArea } from "../exports/copy";
import { Grid } from "../grid/grid";
import type { GridActions } from "../grid/input";
import type { Place } from "../grid/keys";
import type { Look } from "../grid/painter";
import { element, fill, icon } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import { showWarning } from "../ui/notices";
import type { Answer } from "./answer";
import { AnswerMessage } from "./message";
import { RangeTotals } from "./range-totals";
import { RowDock } from "./row-dock";
import type { RowSource } from "./row-source";
import { StatusLine } from "./status-line";

/** What the answer alone cannot decide. */
export interface AnswerEvents extends Pick<GridActions, "onSort" | "onMenu" | "placesOf" | "onReorder"> {
  onPaint(): void;
  onFailure: (error: Error, sql: string) => void;
  runAnew: () => void;
  /** What to say of a result without rows. */
  emptyText: () => string;
}

/** A row is sought `quietly` if it is no fault that the answer ends before it. */
type Destination = { row: number; quietly?: boolean } | { column: string };

/** One answer on show: its grid, row panel, messages and status line. */
export class AnswerView {
  readonly grid: Grid;
  readonly dock: RowDock;
  readonly status: StatusLine;
  readonly stage: HTMLElement;
  /** From top to bottom. */
  readonly elements: HTMLElement[];
  /** Where to go once the answer reaches that far. */
  private sought: Destination | null = null;
  private answer: Answer | null = null;
  private source: RowSource | null = null;
  private readonly totals = new RangeTotals();
  private readonly notices = element("ul", { class: "answer-notices", "aria-live": "polite", "aria-label": "Notices" });
  private readonly message: AnswerMessage;

  constructor(label: string, tool: HTMLElement, private readonly events: AnswerEvents) {
    const onMove = (place: Place): void => {
      this.sought = null;
      if (this.dock.open) this.viewCell(place);
    };
    this.grid = new Grid(label, { ...events, onMove, onView: this.viewCell, onCopy: this.copySelection }, this.paintAroundGrid);
    this.dock = new RowDock({
      onMove: (place) => this.grid.moveTo(place),
      onAsked: () => {
        this.grid.moveTo({ row: Math.max(0, this.grid.rowInSight), column: this.grid.active.column });
        this.viewCell(this.grid.active);
      },
      onOpened: () => this.grid.revealActive(),
      onClose: () => {
        this.dock.hide();
        this.focus();
      },
    });
    this.message = new AnswerMessage(events.onFailure, events.runAnew);
    this.status = new StatusLine(this.totals.element, [tool, this.dock.toggle], (row) => this.focus({ row: Math.max(0, row) }));
    this.stage = element("div", { class: "stage" }, this.grid.element, this.message.blank, this.dock.element);
    this.elements = [this.notices, this.message.failure, this.stage, this.status.element];
  }

  get row(): number {
    return this.sought && "row" in this.sought ? this.sought.row : this.grid.rowInSight;
  }

  /** Lets go of the answer. Its rows stay up until the next one's come. */
  clear(): void {
    this.answer = this.source = this.sought = null;
    this.dock.hide();
    this.totals.clear();
  }

  show(answer: Answer, source: RowSource | null, look: Look, keep: Parameters<Grid["show"]>[2]): void {
    [this.answer, this.source] = [answer, source];
    this.grid.show(answer, look, keep);
  }

  showNotices(sentences: readonly string[]): void {
    const notices = [...new Set(sentences)];
    if (notices.join("") !== this.notices.textContent) fill(this.notices, ...notices.map((text) => element("li", {}, icon("info"), text)));
  }

  seek(destination: Destination): void {
    this.sought = destination;
    this.grid.repaint();
  }

  focus(place?: Partial<Place>): void {
    this.grid.element.focus({ preventScroll: true });
    if (place) this.grid.moveTo({ ...this.grid.active, ...place });
  }

  /** Closes the row panel, or else unselects, or else cancels the work. */
  escape(): void {
    if (this.dock.open) this.dock.hide();
    else if (!this.grid.unselect()) this.answer?.cancel();
    this.focus();
  }

  readonly viewCell = ({ row, column }: Place): void => {
    const { answer } = this;
    if (answer && row >= 0 && row < answer.known) this.dock.show(answer, { row, column }, answer.usedSpark ? null : this.source);
  };

  readonly copySelection = (): void => {
    const { selection } = this.grid;
    if (this.answer?.columns?.length && selection.firstRow < this.answer.known) copyArea(this.answer, selection);
  };

  /** Painted with the grid, so that they never describe rows that it does not show yet. */
  private readonly paintAroundGrid = (): void => {
    const { answer } = this;
    if (!answer) return;
    // A far row is found by counting, and not block by block.
    if (Math.max(this.row, this.grid.active.row + 1) >= answer.known) answer.countAll();
    this.goToSought(answer);
    this.status.show(answer);
    this.totals.show(answer, this.grid.selectedRange);
    this.message.show(answer, this.events.emptyText);
    this.events.onPaint();
  };

  private goToSought({ columns, known, total }: Answer): void {
    const { sought } = this;
    if (!sought || !columns || this.grid.element.clientHeight === 0) return;
    if ("column" in sought) {
      this.sought = null;
      const column = columns.findIndex(({ name }) => name === sought.column);
      if (column >= 0) this.grid.moveToColumn(column);
    } else if (sought.row < known || total !== null) {
      this.grid.jumpTo(sought.row);
      if (!sought.quietly && sought.row > 0 && sought.row >= known) showWarning(`The link is to row ${formatCount(sought.row + 1)}, but this view has only ${plural(known, "row")}.`);
    }
  }
}
