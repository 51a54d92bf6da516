import { Broadcast } from "../broadcast";
import type { Column, Cursor, Engine, Parameters } from "../engine/types";
import { copyArea } from "../exports/copy";
import { exportButton } from "../exports/dialog";
import { Grid } from "../grid/grid";
import type { HeaderCharts } from "../grid/header-charts";
import type { GridActions } from "../grid/input";
import type { Place } from "../grid/keys";
import { Answer, type Draft } from "../result/answer";
import type { Cell } from "../result/blocks";
import { AnswerMessage } from "../result/message";
import { RangeTotals } from "../result/range-totals";
import { RowDock } from "../result/row-dock";
import { RowSource } from "../result/row-source";
import { StatusLine } from "../result/status-line";
import { element, fill, icon, iconButton } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import { showError, showWarning, showWhile } from "../ui/notices";
import { showMenu } from "../ui/popover";
import { shownPins, withMove } from "./arrangement";
import { allColumns, chosenNames, unambiguous, withColumn } from "./column-choice";
import { pickColumn } from "./column-picker";
import { type Abilities, offerAbilities } from "./commands";
import type { ViewControl } from "./control";
import { operatorFor } from "./filter";
import { columnActions, showCellMenu } from "./menus";
import { type PivotColumn, planPivot } from "./pivot";
import { sameView } from "./spec";
import type { FilteredRows, Subject } from "./subject";
import { Toolbar } from "./toolbar";
import { applicable, filterSql, isPlain, plainView, rowConditions, type View, viewSql, withFilter, withNextSort, withPivotSort } from "./view";

export { type FilteredRows, type Subject, unambiguous };

export interface ExplorerEvents {
  onEditSql(sql: string): void;
  /** The view or the row in sight may have changed. */
  onChange(): void;
  onFailure?(error: Error, sql: string): void;
  /** What a file of the rows is named after. */
  exportName?(): string | undefined;
}

/** A grid with its toolbar, row panel and status line. It turns view changes into queries. */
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
  /** The view's statement, less any pivot. Null for the plain view. */
  private writtenFor: string | null = null;
  /** Where to go once the answer reaches that far. */
  private sought: { row: number; quietly?: boolean } | { column: string } | null = null;
  private usable = new Set<Column>();
  /** Null until the pivot's values are known. */
  private pivot: { columns: PivotColumn[]; notices: string[] } | null = null;
  private source: RowSource | null = null;
  private readonly grid: Grid;
  private readonly toolbar: Toolbar;
  private readonly dock: RowDock;
  private readonly totals = new RangeTotals();
  private readonly columnFinder = iconButton("columns", "Go to a column", () => this.findColumn());
  private readonly status: StatusLine;
  private readonly notices = element("ul", { class: "answer-notices", "aria-live": "polite", "aria-label": "Notices" });
  private readonly message = new AnswerMessage((error, sql) => this.events.onFailure?.(error, sql));
  private readonly exporter = exportButton("quiet", () => {
    const { answer } = this;
    return answer && { name: this.events.exportName?.() ?? "query", open: (signal) => answer.share(signal) };
  });

  constructor(private readonly engine: Engine, label: string, private readonly events: ExplorerEvents) {
    const actions: GridActions = {
      onMove: (place) => {
        this.sought = null;
        if (this.dock.open) this.viewCell(place);
      },
      onSort: this.sortBy,
      onMenu: this.showMenu,
      onView: this.viewCell,
      onCopy: this.copySelection,
      placesOf: this.placesOf,
      onReorder: this.reorder,
    };
    this.grid = new Grid(label, actions, this.paintAroundGrid);
    const editSql = (): void => {
      if (this.answer?.sql) events.onEditSql(this.answer.sql);
    };
    this.toolbar = new Toolbar(this, editSql, () => this.focus());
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
    this.status = new StatusLine(this.totals.element, [this.columnFinder, this.dock.toggle], (row) => this.focus({ row: Math.max(0, row) }));
    const stage = element("div", { class: "stage" }, this.grid.element, this.message.blank, this.dock.element);
    this.element = element("div", { class: "explorer", hidden: true }, this.toolbar.element, this.notices, this.message.failure, stage, this.status.element);
    offerAbilities(this.element, this.abilities);
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      if (this.dock.open) this.dock.hide();
      else if (!this.grid.unselect()) this.cancel();
      this.focus();
    });
  }

  get view(): View {
    return this.subject?.view ?? plainView;
  }

  get applied(): View {
    // Until all footers have loaded, a column may be yet to come. A table that cannot be read has none.
    const view = this.subject?.columns?.length && !this.subject.loading ? applicable(this.view, this.subject.columns) : this.view;
    return this.pivot ? withPivotSort(view, this.pivot.columns) : view;
  }

  get pivoted(): readonly PivotColumn[] {
    return this.pivot?.columns ?? [];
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
    return { from: subject.from, conditions: rowConditions(this.applied, subject.columns), parameters: subject.parameters, columns: this.sourceColumns };
  }

  /** What the grid shows, under the whole view. Null until that is planned. */
  get result(): { sql: string; parameters: Parameters | undefined; columns: readonly Column[] } | null {
    const { answer } = this;
    return answer?.columns ? { sql: answer.sql, parameters: this.subject?.parameters, columns: answer.columns } : null;
  }

  /** A cursor over what the grid shows. The caller closes it. */
  share(signal: AbortSignal): Promise<Cursor> {
    return this.answer?.share(signal) ?? Promise.reject(new Error("There is no result."));
  }

  /** Puts a button after the toolbar's own. */
  addTool(tool: HTMLElement): void {
    this.toolbar.buttons.columns.after(tool);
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
    const unsearched = this.view.search !== "" && this.sourceColumns.length < (this.subject?.columns?.length ?? 0) ? ["Columns that share a name are not searched."] : [];
    const notices = [...new Set([this.subject?.notices, this.answer?.notices, this.pivot?.notices, unsearched].flatMap((some) => some ?? []))];
    if (notices.join("") !== this.notices.textContent) fill(this.notices, ...notices.map((text) => element("li", {}, icon("info"), text)));
  }

  /** Swaps first rows for the whole table, in place. Other views were answered from all footers, but may have to name more columns. */
  finishPreview(): void {
    if (this.answer?.preview || this.outgrown) this.run("place");
    else this.changes.send();
  }

  readonly change = (view: View): void => {
    if (!this.subject) return;
    this.subject.view = view;
    this.run("columns");
    if (document.activeElement === document.body) this.focus();
  };

  readonly rearrange = (view: View, active?: string): void => {
    if (!this.subject) return;
    this.subject.view = view;
    this.run("place");
    if (active !== undefined) this.sought = { column: active };
    if (document.activeElement === document.body) this.focus();
  };

  readonly placesOf = (index: number): [first: number, end: number] | null => {
    const { applied } = this;
    const columns = this.answer?.columns ?? [];
    const column = columns[index];
    if (!column || !this.usable.has(column) || applied.counter !== null) return null;
    const pinned = shownPins(applied).length;
    return index < pinned ? [0, pinned] : [pinned, columns.length];
  };

  readonly reorder = (index: number, target: number): void => {
    const [first, end] = this.placesOf(index) ?? [0, 0];
    const [moved, passed] = [index, target].map((each) => this.answer?.columns?.[each]?.name);
    if (target < first || target >= end || moved === undefined || passed === undefined) return;
    this.rearrange(withMove(this.view, this.subject?.columns ?? [], moved, passed), moved);
  };

  readonly selectColumn = (column: number): void => {
    this.focus({ column });
    this.grid.selectColumns();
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
    if (applied.counter === null && applied.columns.names.length > 0 && !chosenNames(applied.columns, sourceColumns).has(name)) {
      this.rearrange({ ...this.view, columns: withColumn(applied.columns, sourceColumns, name, true) });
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
      if (column >= 0) this.grid.moveToColumn(column);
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
    if (applied.columns.names.length + applied.pins.length + applied.moves.length === 0) return answer.wholeRow(row);
    return showWhile("Reading the row…", async (signal) => {
      const cursor = await this.engine.query(viewSql({ ...applied, columns: allColumns, pins: [], moves: [] }, from, this.sourceColumns), { signal });
      const [cells] = (await cursor.rows(row, 1, { signal }).finally(() => cursor.close())).rows;
      const seen = await answer.wholeRow(row);
      const byName = new Map(cursor.columns.map(({ name }, index) => [name, cells?.[index]]));
      // A provider may list a table's files in another order each time.
      if (!cells || answer.columns?.some(({ name }, index) => byName.get(name) !== seen[index])) throw new Error("The row could not be found again. Show all columns, and ask once more.");
      return cells;
    });
  }

  /** Whether the statement was written for other columns than the subject now has, and would differ. */
  private get outgrown(): boolean {
    const { subject, applied } = this;
    return this.writtenFor !== null && subject !== null && !isPlain(applied) && this.writtenFor !== viewSql(applied.pivot ? { ...applied, sort: [] } : applied, subject.from ?? "", subject.columns ?? []);
  }

  private statementOf(subject: Subject, view: View): string | Draft {
    const { from, parameters } = subject;
    const columns = subject.columns ?? [];
    this.writtenFor = null;
    if (from === null || isPlain(view)) return subject.sql;
    const key = view.pivot;
    this.writtenFor = viewSql(key ? { ...view, sort: [] } : view, from, columns);
    if (!key) return this.writtenFor;
    const draft: Draft = async (work) => {
      const pivot = await planPivot(this.engine, view, key, { from, columns, parameters }, work);
      // Closing the answer aborts its work, but not that of an export.
      if (this.answer?.statement === draft) {
        this.pivot = pivot;
        this.toolbar.refresh();
      }
      return viewSql(withPivotSort(view, pivot.columns), from, columns, pivot.columns);
    };
    return draft;
  }

  private run(keep: "nothing" | "columns" | "place"): void {
    const { subject } = this;
    this.answer?.close();
    this.source?.close();
    this.answer = this.sought = this.pivot = this.source = null;
    this.usable = new Set();
    this.dock.hide();
    this.totals.clear();
    this.element.hidden = !subject;
    if (!subject) {
      this.changes.send();
      return;
    }
    const { applied } = this;
    const { from, columns, loading, parameters, mayChangeViews } = subject;
    subject.mayChangeViews = false;
    const preview = isPlain(applied) && loading;
    this.answer = new Answer(this.engine, this.statementOf(subject, applied), { preview, parameters, mayChangeViews }, this.refresh);
    if (subject.stored && from !== null && applied.counter === null && !preview) this.source = new RowSource(this.engine, applied, from, columns ?? []);
    const pinned = applied.counter === null ? shownPins(applied).length : applied.pivot ? applied.groups.length : 0;
    this.grid.show(this.answer, { viewOf: (column) => (this.usable.has(column) ? applied : null), pinned, search: applied.counter === null ? applied.search : "" }, keep);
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
      if (!subject.loading && this.outgrown) {
        this.run("columns");
        return;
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
    this.totals.show(this.answer, this.grid.selectedRange);
    this.message.show(this.answer, () => emptyText(this.applied));
    this.events.onChange();
  };

  private readonly sortBy = (index: number, keepOthers: boolean): void => {
    const column = this.answer?.columns?.[index];
    if (column?.sortable && this.usable.has(column)) this.change(withNextSort(this.view, column.name, keepOthers));
  };

  private readonly showMenu = (place: Place, anchor: DOMRect): void => {
    const column = this.answer?.columns?.[place.column];
    if (!this.answer || !column) return;
    if (place.row < 0) {
      showMenu(column.name, anchor, ...columnActions(this, column, place.column, () => anchor));
    } else if (place.row < this.answer.known) {
      showCellMenu(this, this.answer, place, this.grid.selection, anchor, () => this.viewCell(place));
    }
  };

  private readonly viewCell = ({ row, column }: Place): void => {
    if (this.answer && row >= 0 && row < this.answer.known) this.dock.show(this.answer, { row, column }, this.source);
  };

  private readonly findColumn = (): void => {
    const { applied, sourceColumns, answer } = this;
    const columns = applied.counter === null && this.usable.size > 0 ? sourceColumns : (answer?.columns ?? []);
    pickColumn("Go to a column", columns, this.columnFinder.getBoundingClientRect(), ({ name }) => this.focusColumn(name));
  };

  private readonly abilities = (): Abilities => {
    const { grid, toolbar, answer } = this;
    const when = (holds: unknown, run: () => void): (() => void) | undefined => (holds ? run : undefined);
    const pressing = (target: HTMLElement): (() => void) | undefined => when(target.checkVisibility(), () => target.click());
    const inGrid = (run: () => void): (() => void) | undefined => when(answer?.columns, () => {
      this.focus();
      run();
    });
    const column = answer?.columns?.[grid.active.column];
    return {
      actions: {
        ...Object.fromEntries(Object.entries(toolbar.buttons).map(([name, target]) => [name, pressing(target)])),
        export: pressing(this.exporter),
        rowPanel: pressing(this.dock.toggle),
        findColumn: when(answer?.columns, this.findColumn),
        search: when(!toolbar.element.hidden, () => toolbar.askForSearch()),
        goToRow: () => this.status.askForRow(),
        clear: when(!isPlain(this.view), () => this.change(plainView)),
        copy: inGrid(this.copySelection),
        selectAll: inGrid(() => grid.selectAll()),
        selectRows: inGrid(() => grid.extendTo(grid.active, true)),
        selectColumns: inGrid(() => grid.selectColumns()),
        widen: inGrid(() => grid.widen(1)),
        narrow: inGrid(() => grid.widen(-1)),
        fit: inGrid(() => grid.fitWidth(grid.active.column)),
      },
      column: column ? { name: column.name, items: columnActions(this, column, grid.active.column, () => grid.activeBox()).flat().filter((item) => item !== false) } : null,
    };
  };

  private readonly copySelection = (): void => {
    const { selection } = this.grid;
    if (this.answer?.columns?.length && selection.firstRow < this.answer.known) copyArea(this.answer, selection);
  };
}

function emptyText({ filters, search }: View): string {
  if (search !== "") return `No rows ${filters.length > 0 ? "match these filters and " : ""}contain “${search}”`;
  return filters.length > 0 ? "No rows match these filters" : "No rows";
}
