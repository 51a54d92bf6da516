import { isComparable } from "../engine/families";
import { button, element, fill, icon, searchField } from "../ui/dom";
import { showMenu } from "../ui/popover";
import { chipsOf } from "./chips";
import { chooseColumns } from "./column-chooser";
import { pickColumn } from "./column-picker";
import type { ViewControl } from "./control";
import { editFilter } from "./filter-editor";
import { aggregates } from "./measures";
import { isTotal, withGroup, withMeasure, withPivot, withSort } from "./view";

/** A search reads the whole table, so it waits for a pause in the typing. */
const searchRestMs = 450;

/** Buttons that add to a view, its chips, and the search field. */
export class Toolbar {
  readonly element: HTMLElement;
  readonly buttons: Record<"filter" | "sort" | "group" | "aggregate" | "pivot" | "columns" | "rowHistory" | "editSql", HTMLElement>;
  private readonly chips = element("ul", { class: "chips", "aria-label": "Filters, groups and sort order" });
  private readonly search = searchField("Search all columns", "Search");
  private searched = "";
  private searching: number | undefined;

  constructor(private readonly control: ViewControl, onEditSql: () => void, onSearched: () => void) {
    const tool = (name: string, label: string, title: string, open: (anchor: DOMRect) => void): HTMLElement =>
      button({ class: "button quiet", title }, (self) => open(self.getBoundingClientRect()), icon(name), label);
    this.buttons = {
      filter: tool("filter", "Filter", "Filter the rows", this.addFilter),
      sort: tool("sort", "Sort", "Sort the rows", this.addSort),
      group: tool("group", "Group", "Group the rows, and then aggregate or pivot them", this.addGroup),
      aggregate: tool("sum", "Aggregate", "Add a sum, a mean or another figure for each group", this.addMeasure),
      pivot: tool("pivot", "Pivot", "Give each value of a column a column of its own", this.choosePivot),
      columns: tool("columns", "Columns", "Choose the columns to show", this.chooseColumns),
      rowHistory: tool("history", "Row history", "Each commit that touched the active row", () => control.showRowHistory?.()),
      editSql: tool("code", "Edit as SQL", "Move this view's statement to the SQL tab", onEditSql),
    };
    const { rowHistory, editSql, ...adders } = this.buttons;
    rowHistory.classList.add("row-history");
    const form = element("form", { class: "row-search" }, icon("search"), this.search);
    this.element = element("div", { class: "toolbar" }, ...Object.values(adders), this.chips, form, rowHistory, editSql);
    this.search.addEventListener("input", () => {
      clearTimeout(this.searching);
      this.searching = window.setTimeout(this.applySearch, this.search.value === "" ? 0 : searchRestMs);
    });
    this.search.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      this.search.value = "";
      // The explorer would cancel the work that this starts.
      if (this.applySearch()) event.stopPropagation();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.applySearch();
      onSearched();
    });
  }

  refresh(): void {
    const { view, applied, showRowHistory } = this.control;
    const { buttons } = this;
    buttons.rowHistory.hidden = showRowHistory === null;
    buttons.columns.hidden = applied.counter !== null;
    buttons.aggregate.hidden = buttons.pivot.hidden = applied.counter === null;
    const typing = document.activeElement === this.search && view.search === this.searched;
    this.searched = view.search;
    if (!typing && this.search.value.trim() !== view.search) {
      clearTimeout(this.searching);
      this.search.value = view.search;
    }
    const at = (open: (anchor: DOMRect) => void) => (self: HTMLElement): void => open(self.getBoundingClientRect());
    fill(this.chips, ...chipsOf(this.control, { columns: at(this.chooseColumns), pivot: at(this.choosePivot) }));
  }

  askForSearch(): void {
    this.search.focus();
    this.search.select();
  }

  /** Returns whether the view has changed. */
  private readonly applySearch = (): boolean => {
    clearTimeout(this.searching);
    const { view, change } = this.control;
    const search = this.search.value.trim();
    if (search !== view.search) change({ ...view, search });
    return search !== view.search;
  };

  private readonly chooseColumns = (anchor: DOMRect): void => {
    const { view, applied, sourceColumns, rearrange } = this.control;
    chooseColumns(applied.columns, sourceColumns, anchor, (columns) => rearrange({ ...view, columns }));
  };

  private readonly addFilter = (anchor: DOMRect): void => {
    const { view, sourceColumns, shownColumns, change } = this.control;
    const totals = shownColumns.filter(({ name }) => isTotal(view, name));
    pickColumn("Filter by", [...totals, ...sourceColumns], anchor, (column) => editFilter(view, column, anchor, change));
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

  private readonly addMeasure = (anchor: DOMRect): void => {
    const { view, sourceColumns, change } = this.control;
    pickColumn("Aggregate", sourceColumns, anchor, (column) => {
      const offered = aggregates.filter((aggregate) => aggregate.takes(column));
      showMenu(`Aggregate ${column.name}`, anchor, offered.map((aggregate) => ({ icon: "sum", label: aggregate.label, run: () => change(withMeasure(view, aggregate, column, sourceColumns)) })));
    });
  };

  private readonly choosePivot = (anchor: DOMRect): void => {
    const { view, sourceColumns, change } = this.control;
    const offered = sourceColumns.filter((column) => isComparable(column) && !view.groups.every((name) => name === column.name));
    pickColumn("A column for each value of", offered, anchor, (column) => change(withPivot(view, column)));
  };
}
