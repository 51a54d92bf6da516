import { Broadcast } from "../broadcast";
import type { Column, Cursor, Engine, Parameters } from "../engine/types";
import { exportButton } from "../exports/dialog";
import type { HeaderCharts } from "../grid/header-charts";
import type { Place } from "../grid/keys";
import type { Answer } from "../result/answer";
import { AnswerView } from "../result/answer-view";
import { element, iconButton } from "../ui/dom";
import { showError } from "../ui/notices";
import { showMenu } from "../ui/popover";
import { shownPins, withMove } from "./arrangement";
import { chosenNames, unambiguous, withColumn } from "./column-choice";
import { pickColumn } from "./column-picker";
import { offerAbilities } from "./commands";
import type { ViewControl } from "./control";
import { operatorFor } from "./filter";
import { columnActions, showCellMenu } from "./menus";
import type { PivotColumn } from "./pivot";
import { ViewRun } from "./run";
import { sameView } from "./spec";
import type { FilteredRows, Subject } from "./subject";
import { Toolbar } from "./toolbar";
import { applicable, filterSql, plainView, rowConditions, type View, withFilter, withNextSort, withPivotSort } from "./view";

export interface ExplorerEvents {
  onEditSql(sql: string): void;
  /** The view or the row in sight may have changed. */
  onChange(): void;
  onFailure?(error: Error, sql: string): void;
  /** What a file of the rows is named after. */
  exportName?(): string | undefined;
}

/** A subject under a view. It turns changes of the view into queries, and shows their answers below its toolbar. */
export class Explorer implements ViewControl {
  readonly element: HTMLElement;
  /** Sent when `filtered` or `result` may have changed. */
  readonly changes = new Broadcast();
  /** Grows when the same SQL may give other rows than before. */
  revision = 0;
  private charts: HeaderCharts | null = null;
  private subject: Subject | null = null;
  private current: ViewRun | null = null;
  private planned: Answer | null = null;
  private usable = new Set<Column>();
  private readonly shown: AnswerView;
  private readonly toolbar: Toolbar;
  private readonly columnFinder = iconButton("columns", "Go to a column", () => this.findColumn());
  private readonly exporter = exportButton("quiet", () => {
    const { answer } = this;
    return answer && { name: this.events.exportName?.() ?? "query", open: (signal) => answer.share(signal) };
  });

  constructor(private readonly engine: Engine, label: string, private readonly events: ExplorerEvents) {
    const shown = (this.shown = new AnswerView(label, this.columnFinder, {
      onSort: this.sortBy,
      onMenu: this.showMenu,
      placesOf: this.placesOf,
      onReorder: this.reorder,
      onPaint: () => events.onChange(),
      onFailure: (error, sql) => events.onFailure?.(error, sql),
      runAnew: () => this.reloadInPlace(),
      emptyText: () => emptyText(this.applied),
    }));
    const editSql = (): void => {
      if (this.answer?.sql) events.onEditSql(this.answer.sql);
    };
    this.toolbar = new Toolbar(this, editSql, () => this.focus());
    this.element = element("div", { class: "explorer", hidden: true }, this.toolbar.element, ...shown.elements);
    offerAbilities(this.element, {
      control: this,
      grid: shown.grid,
      toolbar: this.toolbar,
      status: shown.status,
      buttons: { ...this.toolbar.buttons, export: this.exporter, rowPanel: shown.dock.toggle, findColumn: this.columnFinder },
      columns: () => this.answer?.columns ?? null,
      copy: shown.copySelection,
    });
    this.element.addEventListener("keydown", (event) => {
      if (event.key === "Escape") shown.escape();
    });
  }

  get view(): View {
    return this.subject?.view ?? plainView;
  }

  get applied(): View {
    // Until all footers have loaded, a column may be yet to come. A table that cannot be read has none.
    const view = this.subject?.columns?.length && !this.subject.loading ? applicable(this.view, this.subject.columns) : this.view;
    return this.current?.pivot ? withPivotSort(view, this.pivoted) : view;
  }

  get pivoted(): readonly PivotColumn[] {
    return this.current?.pivot?.columns ?? [];
  }

  private get answer(): Answer | null {
    return this.current?.answer ?? null;
  }

  get row(): number {
    return this.shown.row;
  }

  get showRowHistory(): ((row?: number) => void) | null {
    const onRowHistory = this.subject?.onRowHistory;
    if (!onRowHistory || this.applied.counter !== null) return null;
    return (row = Math.max(0, this.shown.grid.active.row)) => void this.current?.wholeRow(row).then(onRowHistory, showError);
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
    this.shown.grid.showCharts(this.applied.counter === null ? charts : null);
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
    if (row > 0) this.shown.seek({ row, quietly: true });
  }

  showNotices(): void {
    this.shown.showNotices([...(this.subject?.notices ?? []), ...(this.current?.notices ?? [])]);
  }

  /** Swaps first rows for the whole table, in place. Other views were answered from all footers, but may have to name more columns. */
  finishPreview(): void {
    if (this.answer?.preview || this.current?.isOutgrownBy(this.applied)) this.run("place");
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
    if (active !== undefined) this.shown.seek({ column: active });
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
    this.shown.focus({ column });
    this.shown.grid.selectColumns();
  };

  /** Takes a link's view and row. What is on show already is not asked for again. */
  restore(view: View, row: number | null): void {
    if (!this.subject) return;
    if (!sameView(view, this.view)) {
      this.subject.view = view;
      this.run("columns");
    }
    if (row !== null && row !== this.row) this.shown.seek({ row });
  }

  cancel(): void {
    this.answer?.cancel();
  }

  focus(): void {
    this.shown.focus();
  }

  focusColumn(name: string): void {
    const { applied, sourceColumns } = this;
    if (applied.counter === null && applied.columns.names.length > 0 && !chosenNames(applied.columns, sourceColumns).has(name)) {
      this.rearrange({ ...this.view, columns: withColumn(applied.columns, sourceColumns, name, true) });
    }
    this.focus();
    this.shown.seek({ column: name });
  }

  private run(keep: "nothing" | "columns" | "place"): void {
    const { subject } = this;
    this.current?.close();
    this.current = null;
    this.usable = new Set();
    this.shown.clear();
    this.element.hidden = !subject;
    if (!subject) {
      this.changes.send();
      return;
    }
    const { applied } = this;
    this.current = new ViewRun(this.engine, subject, applied, this.shown.stage, this.refresh);
    const pinned = applied.counter === null ? shownPins(applied).length : applied.pivot ? applied.groups.length : 0;
    const viewOf = (column: Column): View | null => (this.usable.has(column) ? applied : null);
    this.shown.show(this.current.answer, this.current.source, { viewOf, pinned, search: applied.counter === null ? applied.search : "" }, keep);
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
      if (!subject.loading && this.current?.isOutgrownBy(this.applied)) {
        this.run("columns");
        return;
      }
      // A sort key may name a column that the pivot has not made.
      if (this.current?.pivot) this.toolbar.refresh();
      this.changes.send();
    }
    this.toolbar.element.hidden = subject.from === null || (subject.columns === null && !answer.busy);
    // A result that can have no view has no toolbar.
    const home = this.toolbar.element.hidden ? this.shown.status.element : this.toolbar.element;
    if (this.exporter.parentElement !== home) home.append(this.exporter);
    this.exporter.hidden = answer.columns === null && (!answer.busy || this.toolbar.element.hidden);
    this.showNotices();
    this.shown.grid.repaint();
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
      showCellMenu(this, this.answer, place, this.shown.grid.selection, anchor, () => this.shown.viewCell(place));
    }
  };

  private readonly findColumn = (): void => {
    const { applied, sourceColumns, answer } = this;
    const columns = applied.counter === null && this.usable.size > 0 ? sourceColumns : (answer?.columns ?? []);
    pickColumn("Go to a column", columns, this.columnFinder.getBoundingClientRect(), ({ name }) => this.focusColumn(name));
  };
}

function emptyText({ filters, search }: View): string {
  if (search !== "") return `No rows ${filters.length > 0 ? "match these filters and " : ""}contain “${search}”`;
  return filters.length > 0 ? "No rows match these filters" : "No rows";
}
