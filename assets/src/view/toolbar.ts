import type { Column } from "../engine/types";
import { button, element, fill, icon, iconButton } from "../ui/dom";
import { allColumns, selectList } from "./column-choice";
import { chooseColumns } from "./column-chooser";
import { pickColumn } from "./column-picker";
import { editFilter } from "./filter-editor";
import { quoteName } from "./quote";
import { filterSql, isPlain, plainView, sortSql, type View, withGroup, withoutFilter, withoutGroup, withoutSort, withSort } from "./view";

/** A view and the ways to change it. */
export interface ViewControl {
  readonly view: View;
  /** The view, less the parts whose column the version on show lacks. */
  readonly applied: View;
  /** The columns before any grouping, less those that SQL cannot name. */
  readonly sourceColumns: readonly Column[];
  /** The same for the columns on show. */
  readonly shownColumns: readonly Column[];
  readonly change: (view: View) => void;
  /** Null unless the rows on show are those of a table with versions. The default is the active row. */
  readonly showRowHistory: ((row?: number) => void) | null;
}

/** Buttons that add to a view, and one chip for each part of it, showing that part's SQL. */
export class Toolbar {
  readonly element: HTMLElement;
  private readonly chips = element("ul", { class: "chips", "aria-label": "Filters, groups and sort order" });
  private readonly rowHistory = button({ class: "button quiet", title: "Each commit that touched the active row" }, () => this.control.showRowHistory?.(), icon("history"), "Row history");
  private readonly columns = button({ class: "button quiet", title: "Choose the columns to show" }, (self) => this.chooseColumns(self), icon("columns"), "Columns");

  constructor(private readonly control: ViewControl, onEditSql: () => void) {
    const adder = (name: string, label: string, open: (anchor: DOMRect) => void): HTMLElement =>
      button({ class: "button quiet" }, (self) => open(self.getBoundingClientRect()), icon(name), label);
    this.element = element(
      "div",
      { class: "toolbar" },
      adder("filter", "Filter", this.addFilter),
      adder("sort", "Sort", this.addSort),
      adder("group", "Group", this.addGroup),
      this.columns,
      this.chips,
      this.rowHistory,
      button({ class: "button quiet" }, onEditSql, icon("code"), "Edit as SQL"),
    );
  }

  refresh(): void {
    const { view, applied, change, showRowHistory } = this.control;
    this.rowHistory.hidden = showRowHistory === null;
    this.columns.hidden = applied.counter !== null;
    const chip = (clause: string, sql: string, on: boolean, without: View, edit?: (self: HTMLElement) => void): HTMLElement => {
      const label = [element("span", { class: "clause" }, clause), " ", element("code", {}, sql), !on && element("span", { class: "hint" }, " not in this version")];
      return element(
        "li",
        { class: on ? "chip" : "chip idle", title: sql },
        edit ? button({ class: "chip-label" }, edit, ...label) : element("span", { class: "chip-label" }, ...label),
        iconButton("close", `Remove ${sql}`, () => change(without)),
      );
    };
    const filters = view.filters.map((filter) =>
      chip(filter.column.name === view.counter ? "HAVING" : "WHERE", filterSql(view, filter), applied.filters.includes(filter), withoutFilter(view, filter), (self) => {
        editFilter(view, filter.column, self.getBoundingClientRect(), change, filter);
      }),
    );
    const groups = view.groups.map((name) => chip("GROUP BY", quoteName(name), applied.groups.includes(name), withoutGroup(view, name)));
    const sort = view.sort.map((key) =>
      chip("ORDER BY", sortSql(key), applied.sort.includes(key), withoutSort(view, key.name), () => {
        change(withSort(view, { name: key.name, descending: !key.descending }, true));
      }),
    );
    const chosen = view.columns.names.length > 0 && applied.counter === null;
    const columns = chosen && chip("SELECT", selectList(view.columns), applied.columns.names.length > 0, { ...view, columns: allColumns }, this.chooseColumns);
    const clear = button({ class: "button quiet small" }, () => change(plainView), "Clear");
    fill(this.chips, columns, ...filters, ...groups, ...sort, !isPlain(view) && element("li", {}, clear));
  }

  private readonly chooseColumns = (anchor: HTMLElement): void => {
    const { view, applied, sourceColumns, change } = this.control;
    chooseColumns(applied.columns, sourceColumns, anchor.getBoundingClientRect(), (columns) => change({ ...view, columns }));
  };

  private readonly addFilter = (anchor: DOMRect): void => {
    const { view, sourceColumns, shownColumns, change } = this.control;
    const counter = shownColumns.filter(({ name }) => name === view.counter);
    pickColumn("Filter by", [...counter, ...sourceColumns], anchor, (column) => editFilter(view, column, anchor, change));
  };

  private readonly addSort = (anchor: DOMRect): void => {
    const { view, shownColumns, change } = this.control;
    const unsorted = shownColumns.filter(({ name, sortable }) => sortable && !view.sort.some((key) => key.name === name));
    pickColumn(view.sort.length > 0 ? "Then sort by" : "Sort by", unsorted, anchor, ({ name }) => {
      change(withSort(view, { name, descending: false }, true));
    });
  };

  private readonly addGroup = (anchor: DOMRect): void => {
    const { view, sourceColumns, change } = this.control;
    const ungrouped = sourceColumns.filter(({ name, sortable }) => sortable && !view.groups.includes(name));
    pickColumn("Group by", ungrouped, anchor, ({ name }) => change(withGroup(view, name, sourceColumns)));
  };
}
