import { Broadcast } from "../broadcast";
import type { Column, Engine, Parameters } from "../engine/types";
import { copyArea } from "../exports/copy";
import { exportButton } from "../exports/dialog";
import { Grid } from "../grid/grid";
import type { HeaderCharts } from "../grid/header-charts";
import type { GridActions } from "../grid/input";
import type { Place } from "../grid/keys";
import { Answer } from "../result/answer";
import type { Cell } from "../result/blocks";
import { CellViewer } from "../result/cell-viewer";
import { describeFailure } from "../result/failure";
import { StatusLine } from "../result/status-line";
import { button, element, fill, icon } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import { showError, showWarning, showWhile } from "../ui/notices";
import { allColumns, chosenNames, withColumn } from "./column-choice";
import { operatorFor } from "./filter";
import { showCellMenu, showColumnMenu } from "./menus";
import { sameView } from "./spec";
import { Toolbar, type ViewControl } from "./toolbar";
import { applicable, filterSql, isPlain, plainView, rowConditions, type View, viewSql, withFilter, withNextSort } from "./view";

/** What an explorer looks at: a table, or a statement's result. */
export interface Subject {
  /** The statement for the plain view. */
  sql: string;
  /** What follows FROM in any other view. Null when there can be none. */
  from: string | null;
  /** Null until the plain view has been planned. */
  columns: readonly Column[] | null;
  /** The plain view may show first rows before all footers have loaded. */
  loading: boolean;
  view: View;
  parameters?: Parameters;
  /** Holds for the first run alone. */
  mayChangeViews?: boolean;
  /** Shown together with those of each answer. */
  notices?: readonly string[];
  onRowHistory?: ((cells: Cell[]) => void) | undefined;
}

/** The subject's rows that pass the view's filters, before any grouping and with every column. */
export interface FilteredRows {
  /** A quoted table name, perhaps with a version, or a subquery. */
  from: string;
  /** To be joined by AND. */
  conditions: string[];
  parameters: Parameters | undefined;
  columns: readonly Column[];
}

export interface ExplorerEvents {
  onEditSql(sql: string): void;
  /** The view or the row in sight may have changed. */
  onChange(): void;
  onFailure?(error: Error, sql: string): void;
  /** What a file of the rows is named after. */
  exportName?(): string | undefined;
}

/** A grid with its toolbar, cell viewer and status line. It turns view changes into queries. */
export class Explorer implements ViewControl {
  readonly element: HTMLElement;
  /** Sent when `filtered` or `result` may have changed. */
  readonly changes = new Broadcast();
  /** Grows when the same SQL may give other rows than before. */
  revision = 0;
  private charts: HeaderCharts | null = null;
  private subject: Subject | null = null;
  private answer: Answer | null = null;
  private planned: Answer | null = null;
  /** Where to go once the answer reaches that far. */
  private sought: { row: number; quietly?: boolean } | { column: string } | null = null;
  private usable = new Set<Column>();
  private shownMessage: Error | string | null = null;
  private readonly grid: Grid;
  private readonly toolbar: Toolbar;
  private readonly viewer: CellViewer;
  private readonly status: StatusLine;
  private readonly notices = element("ul", { class: "answer-notices", role: "status", "aria-label": "Notices" });
  private readonly failure = element("div", { class: "failure-bar", hidden: true });
  private readonly blank = element("div", { class: "blank", hidden: true });
  private readonly exporter = exportButton("quiet", () => {
    const { answer } = this;
    return answer && { name: this.events.exportName?.() ?? "query", open: (signal) => answer.share(signal) };
  });

  constructor(private readonly engine: Engine, label: string, private readonly events: ExplorerEvents) {
    const actions: GridActions = {
      onMove: (place) => {
        this.sought = null;
        if (this.viewer.open) this.viewCell(place);
      },
      onSort: this.sortBy,
      onMenu: this.showMenu,
      onView: this.viewCell,
      onCopy: this.copySelection,
    };
    this.grid = new Grid(label, actions, this.paintAroundGrid);
    this.toolbar = new Toolbar(this, () => {
      if (this.answer) events.onEditSql(this.answer.sql);
    });
    this.viewer = new CellViewer(() => this.focus());
    this.status = new StatusLine((row) => this.focus({ row: Math.max(0, row) }));
    const stage = element("div", { class: "stage" }, this.grid.element, this.blank, this.viewer.element);
    this.element = element("div", { class: "explorer", hidden: true }, this.toolbar.element, this.notices, this.failure, stage, this.status.element);
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      if (this.viewer.open) this.viewer.hide();
      else if (!this.grid.unselect()) this.cancel();
      this.focus();
    });
  }

  get view(): View {
    return this.subject?.view ?? plainView;
  }

  get applied(): View {
    // Until all footers have loaded, a column may be yet to come. A table that cannot be read has none.
    return this.subject?.columns?.length && !this.subject.loading ? applicable(this.view, this.subject.columns) : this.view;
  }

  get row(): number {
    return this.sought && "row" in this.sought ? this.sought.row : this.grid.rowInSight;
  }

  get showRowHistory(): ((row?: number) => void) | null {
    const onRowHistory = this.subject?.onRowHistory;
    if (!onRowHistory || this.applied.counter !== null) return null;
    return (row = Math.max(0, this.grid.active.row)) => void this.wholeRow(row).then(onRowHistory, showError);
  }

  get sourceColumns(): readonly Column[] {
    return unambiguous(this.subject?.columns ?? []);
  }

  get shownColumns(): readonly Column[] {
    return this.view.counter === null && this.usable.size === 0 ? this.sourceColumns : [...this.usable];
  }

  /** Null until the subject's columns are final, and for a result that can have no view. */
  get filtered(): FilteredRows | null {
    const { subject } = this;
    if (!subject?.columns || subject.from === null || subject.loading) return null;
    return { from: subject.from, conditions: rowConditions(this.applied), parameters: subject.parameters, columns: this.sourceColumns };
  }

  /** What the grid shows, under the whole view. Null until that is planned. */
  get result(): { sql: string; parameters: Parameters | undefined; columns: readonly Column[] } | null {
    const { answer } = this;
    return answer?.columns ? { sql: answer.sql, parameters: this.subject?.parameters, columns: answer.columns } : null;
  }

  /** The charts rest while the view is grouped. */
  showCharts(charts: HeaderCharts | null): void {
    this.charts = charts;
    this.grid.showCharts(this.applied.counter === null ? charts : null);
  }

  /** Adds a filter by the name that links give its operator, in place of one like it. It throws if that cannot apply to the column. */
  addFilter(column: Column, operator: string, values: string[]): void {
    const { view } = this;
    const filter = { column, operator: operatorFor(column, operator, values.length), values };
    filterSql(view, filter);
    this.change(withFilter(view, filter, view.filters.find((old) => old.column.name === column.name && old.operator === filter.operator)));
  }

  /** Shows a subject, or nothing. The explorer keeps the subject's `view` up to date. */
  show(subject: Subject | null): void {
    this.revision++;
    this.subject = subject;
    this.run("nothing");
  }

  /** Shows another version of the same subject, with the columns as they were left. */
  reload(): void {
    this.revision++;
    this.run("columns");
  }

  /** Runs the statement again, and stays at the same row if there still is one. */
  reloadInPlace(): void {
    const { row } = this;
    this.reload();
    if (row > 0) this.sought = { row, quietly: true };
  }

  showNotices(): void {
    const notices = [...new Set([...(this.subject?.notices ?? []), ...(this.answer?.notices ?? [])])];
    if (notices.join("") !== this.notices.textContent) fill(this.notices, ...notices.map((text) => element("li", {}, icon("info"), text)));
  }

  /** Swaps first rows for the whole table, in place. Other views were answered from all footers. */
  finishPreview(): void {
    if (this.answer?.preview) this.run("place");
    else this.changes.send();
  }

  readonly change = (view: View): void => {
    if (!this.subject) return;
    this.subject.view = view;
    this.run("columns");
    if (document.activeElement === document.body) this.focus();
  };

  /** Takes a link's view and row. What is on show already is not asked for again. */
  restore(view: View, row: number | null): void {
    if (!this.subject) return;
    if (!sameView(view, this.view)) {
      this.subject.view = view;
      this.run("columns");
    }
    if (row === null || row === this.row) return;
    this.sought = { row };
    this.grid.repaint();
  }

  cancel(): void {
    this.answer?.cancel();
  }

  focus(place?: Partial<Place>): void {
    this.grid.element.focus({ preventScroll: true });
    if (place) this.grid.moveTo({ ...this.grid.active, ...place });
  }

  focusColumn(name: string): void {
    const { applied, sourceColumns } = this;
    if (applied.counter === null && !chosenNames(applied.columns, sourceColumns).has(name)) {
      this.change({ ...this.view, columns: withColumn(applied.columns, sourceColumns, name, true) });
    }
    this.focus();
    this.sought = { column: name };
    this.grid.repaint();
  }

  private goToSought({ columns, known, total }: Answer): void {
    const { sought } = this;
    if (!sought || !columns || this.grid.element.clientHeight === 0) return;
    if ("column" in sought) {
      this.sought = null;
      const column = columns.findIndex(({ name }) => name === sought.column);
      if (column >= 0) this.grid.moveTo({ ...this.grid.active, column });
    } else if (sought.row < known || total !== null) {
      this.grid.jumpTo(sought.row);
      if (!sought.quietly && sought.row > 0 && sought.row >= known) showWarning(`The link is to row ${formatCount(sought.row + 1)}, but this view has only ${plural(known, "row")}.`);
    }
  }

  /** Hidden columns tell rows apart too. They do not affect the order, so the row keeps its number. */
  private async wholeRow(row: number): Promise<Cell[]> {
    const { applied, answer } = this;
    const from = this.subject?.from;
    if (!answer || !from) throw new Error("The result has no such row.");
    if (applied.columns.names.length === 0) return answer.wholeRow(row);
    return showWhile("Reading the row…", async (signal) => {
      const cursor = await this.engine.query(viewSql({ ...applied, columns: allColumns }, from), { signal });
      const [cells] = (await cursor.rows(row, 1, { signal }).finally(() => cursor.close())).rows;
      const seen = await answer.wholeRow(row);
      const byName = new Map(cursor.columns.map(({ name }, index) => [name, cells?.[index]]));
      // A provider may list a table's files in another order each time.
      if (!cells || answer.columns?.some(({ name }, index) => byName.get(name) !== seen[index])) throw new Error("The row could not be found again. Show all columns, and ask once more.");
      return cells;
    });
  }

  private run(keep: "nothing" | "columns" | "place"): void {
    const { subject } = this;
    this.answer?.close();
    this.answer = null;
    this.sought = null;
    this.usable = new Set();
    this.viewer.hide();
    this.element.hidden = !subject;
    if (!subject) {
      this.changes.send();
      return;
    }
    const { applied } = this;
    const plain = isPlain(applied);
    const sql = plain || subject.from === null ? subject.sql : viewSql(applied, subject.from);
    const { parameters, mayChangeViews } = subject;
    subject.mayChangeViews = false;
    this.answer = new Answer(this.engine, sql, { preview: plain && subject.loading, parameters, mayChangeViews }, this.refresh);
    this.grid.show(this.answer, (column) => (this.usable.has(column) ? applied : null), keep);
    this.showCharts(this.charts);
    this.toolbar.refresh();
    this.events.onChange();
    this.changes.send();
    this.refresh();
  }

  private readonly refresh = (): void => {
    const { answer, subject } = this;
    if (!answer || !subject) return;
    if (answer.columns && answer !== this.planned) {
      this.planned = answer;
      if (subject.from !== null) {
        subject.columns ??= answer.columns;
        this.usable = new Set(unambiguous(answer.columns));
      }
      this.changes.send();
    }
    this.toolbar.element.hidden = subject.from === null || (subject.columns === null && !answer.busy);
    // A result that can have no view has no toolbar.
    const home = this.toolbar.element.hidden ? this.status.element : this.toolbar.element;
    if (this.exporter.parentElement !== home) home.append(this.exporter);
    this.exporter.hidden = answer.columns === null && (!answer.busy || this.toolbar.element.hidden);
    this.showNotices();
    this.grid.repaint();
  };

  /** Painted with the grid, so that they never describe rows that it does not show yet. */
  private readonly paintAroundGrid = (): void => {
    if (!this.answer) return;
    this.goToSought(this.answer);
    this.status.show(this.answer);
    this.showMessage(this.answer);
    this.events.onChange();
  };

  /** Says why there are no rows, or why no more came. */
  private showMessage(answer: Answer): void {
    const stopped = answer.cancelled && !answer.started;
    const empty = this.applied.filters.length > 0 ? "No rows match these filters" : "No rows";
    const message = answer.error ?? (stopped ? "Cancelled" : answer.started && answer.total === 0 ? empty : null);
    if (message === this.shownMessage) return;
    this.shownMessage = message;
    const retry = (label: string): HTMLElement =>
      button({ class: "button small" }, () => answer.resume(), label);
    this.failure.hidden = !(message instanceof Error);
    this.blank.hidden = typeof message !== "string";
    fill(this.failure, ...(message instanceof Error ? [describeFailure(message, answer.sql), answer.columns && retry("Try again")] : []));
    fill(this.blank, ...(typeof message === "string" ? [element("p", {}, message), stopped && retry("Run again")] : []));
    if (message instanceof Error) this.events.onFailure?.(message, answer.sql);
  }

  private readonly sortBy = (index: number, keepOthers: boolean): void => {
    const column = this.answer?.columns?.[index];
    if (column?.sortable && this.usable.has(column)) this.change(withNextSort(this.view, column.name, keepOthers));
  };

  private readonly showMenu = (place: Place, anchor: DOMRect): void => {
    const column = this.answer?.columns?.[place.column];
    if (!this.answer || !column) return;
    if (place.row < 0) {
      showColumnMenu(this, column, anchor);
    } else if (place.row < this.answer.known) {
      showCellMenu(this, this.answer, place, this.grid.selection, anchor, () => this.viewCell(place));
    }
  };

  private readonly viewCell = ({ row, column }: Place): void => {
    if (!this.answer || row < 0 || row >= this.answer.known) return;
    this.viewer.show(this.answer, row, column);
    // The viewer takes its room from the grid, and may now be where the cell was.
    this.grid.revealActive();
  };

  private readonly copySelection = (): void => {
    const { selection } = this.grid;
    if (this.answer?.columns?.length && selection.firstRow < this.answer.known) copyArea(this.answer, selection);
  };
}

/** A result can hold one name twice, and a query over it could then mean either column. */
export function unambiguous(columns: readonly Column[]): Column[] {
  const uses = new Map<string, number>();
  for (const { name } of columns) uses.set(name, (uses.get(name) ?? 0) + 1);
  return columns.filter(({ name }) => uses.get(name) === 1);
}
