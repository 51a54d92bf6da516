import { isComparable } from "../engine/families";
import type { Column } from "../engine/types";
import { copyItems } from "../exports/copy";
import type { Place } from "../grid/keys";
import type { Answer, Area } from "../result/answer";
import { copy } from "../ui/clipboard";
import { showError } from "../ui/notices";
import { type MenuItem, showMenu } from "../ui/popover";
import { withPin } from "./arrangement";
import { withColumn } from "./column-choice";
import type { ViewControl } from "./control";
import { keeping } from "./filter";
import { editFilter } from "./filter-editor";
import { insideGroup, type View, withFilter, withGroup, withoutGroup, withoutMeasure, withoutSort, withPivot, withSort } from "./view";

function action(icon: string, label: string, run: () => void): MenuItem {
  return { icon, label, run };
}

/** What can be done to a column, in sections. `index` is its place in the grid. */
export function columnActions(control: ViewControl, column: Column, index: number, anchor: () => DOMRect): (MenuItem | false)[][] {
  const { view, applied, change, rearrange, shownColumns, sourceColumns, pivoted } = control;
  const { name } = column;
  const places = control.placesOf(index);
  const pinned = view.pins.includes(name);
  const to = (icon: string, label: string, next: View): MenuItem =>
    action(icon, label, () => change(next));
  const usable = shownColumns.includes(column);
  const sortable = usable && column.sortable;
  const afterOthers = sortable && view.sort.some((key) => key.name !== name);
  return [
    [
      sortable && to("up", "Sort ascending", withSort(view, { name, descending: false }, false)),
      sortable && to("down", "Sort descending", withSort(view, { name, descending: true }, false)),
      afterOthers && to("up", "Then ascending", withSort(view, { name, descending: false }, true)),
      afterOthers && to("down", "Then descending", withSort(view, { name, descending: true }, true)),
      view.sort.some((key) => key.name === name) && to("close", "Remove from the sort", withoutSort(view, name)),
    ],
    [
      usable && !pivoted.some((each) => each.name === name) && action("filter", "Filter…", () => editFilter(view, column, anchor(), change)),
      sortable && view.counter === null && to("group", "Group by this column", withGroup(view, name, sourceColumns)),
      view.groups.includes(name) && to("close", "Remove from the grouping", withoutGroup(view, name)),
      view.groups.includes(name) && view.groups.length > 1 && isComparable(column) && to("pivot", "Pivot by this column", withPivot(view, column)),
      view.measures.some((measure) => measure.name === name) && to("close", "Remove this aggregate", withoutMeasure(view, name)),
    ],
    [
      places !== null && action("pin", pinned ? "Unpin this column" : "Pin this column", () => rearrange(withPin(view, name, !pinned), name)),
      places !== null && index > places[0] && action("left", "Move left", () => control.reorder(index, index - 1)),
      places !== null && index < places[1] - 1 && action("right", "Move right", () => control.reorder(index, index + 1)),
      places !== null && shownColumns.length > 1 &&
        action("columns", "Hide this column", () => rearrange({ ...view, columns: withColumn(applied.columns, sourceColumns, name, false) })),
    ],
    [action("sum", "Select this column", () => control.selectColumn(index)), action("copy", "Copy the name", () => copy(name))],
  ];
}

export function showCellMenu({ view, applied, change, shownColumns, showRowHistory, pivoted }: ViewControl, answer: Answer, place: Place, selection: Area, anchor: DOMRect, onView: () => void): void {
  const columns = answer.columns ?? [];
  const column = columns[place.column];
  if (!column) return;
  const value = (index = place.column): Promise<string | null> => answer.wholeCell(place.row, index);
  const later = (icon: string, label: string, next: () => Promise<View>): MenuItem =>
    action(icon, label, () => void next().then(change).catch(showError));
  const keys = columns.slice(0, applied.groups.length);
  const slice = pivoted.find(({ name }) => name === column.name);
  const inside = async (): Promise<View> => {
    const group = insideGroup(view, keys, await Promise.all(keys.map((_, index) => value(index))));
    return slice?.filter ? withFilter(group, slice.filter) : group;
  };
  const filterable = !slice && shownColumns.includes(column) && (isComparable(column) || answer.cell(place.row, place.column) === null);
  showMenu(
    "Cell",
    anchor,
    [action("panel", "View the value and its row", onView)],
    copyItems(answer, selection),
    [
      filterable && later("filter", "Keep rows with this value", async () => withFilter(view, keeping(column, await value()))),
      keys.length > 0 && keys.every(isComparable) && later("table", slice?.filter ? "Show this cell's rows" : "Show this group's rows", inside),
    ],
    [showRowHistory !== null && action("history", "Show this row's history", () => showRowHistory(place.row))],
  );
}
