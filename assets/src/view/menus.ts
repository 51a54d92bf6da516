import type { Column } from "../engine/types";
import { copyItems } from "../exports/copy";
import type { Place } from "../grid/keys";
import type { Answer, Area } from "../result/answer";
import { copy } from "../ui/clipboard";
import { showError } from "../ui/notices";
import { type MenuItem, showMenu } from "../ui/popover";
import { withColumn } from "./column-choice";
import { isComparable, keeping } from "./filter";
import { editFilter } from "./filter-editor";
import type { ViewControl } from "./toolbar";
import { insideGroup, type View, withFilter, withGroup, withoutGroup, withoutSort, withSort } from "./view";

function action(icon: string, label: string, run: () => void): MenuItem {
  return { icon, label, run };
}

export function showColumnMenu({ view, applied, change, shownColumns, sourceColumns }: ViewControl, column: Column, anchor: DOMRect): void {
  const { name } = column;
  const to = (icon: string, label: string, next: View): MenuItem =>
    action(icon, label, () => change(next));
  const usable = shownColumns.includes(column);
  const sortable = usable && column.sortable;
  const afterOthers = sortable && view.sort.some((key) => key.name !== name);
  showMenu(
    name,
    anchor,
    [
      sortable && to("up", "Sort ascending", withSort(view, { name, descending: false }, false)),
      sortable && to("down", "Sort descending", withSort(view, { name, descending: true }, false)),
      afterOthers && to("up", "Then ascending", withSort(view, { name, descending: false }, true)),
      afterOthers && to("down", "Then descending", withSort(view, { name, descending: true }, true)),
      view.sort.some((key) => key.name === name) && to("close", "Remove from the sort", withoutSort(view, name)),
    ],
    [
      usable && action("filter", "Filter…", () => editFilter(view, column, anchor, change)),
      sortable && view.counter === null && to("group", "Group by this column", withGroup(view, name, sourceColumns)),
      view.groups.includes(name) && to("close", "Remove from the grouping", withoutGroup(view, name)),
    ],
    [
      usable && applied.counter === null && shownColumns.length > 1 &&
        to("columns", "Hide this column", { ...view, columns: withColumn(applied.columns, sourceColumns, name, false) }),
      action("copy", "Copy the name", () => copy(name)),
    ],
  );
}

export function showCellMenu({ view, applied, change, shownColumns, showRowHistory }: ViewControl, answer: Answer, place: Place, selection: Area, anchor: DOMRect, onView: () => void): void {
  const columns = answer.columns ?? [];
  const column = columns[place.column];
  if (!column) return;
  const value = (index = place.column): Promise<string | null> => answer.wholeCell(place.row, index);
  const later = (icon: string, label: string, next: () => Promise<View>): MenuItem =>
    action(icon, label, () => void next().then(change).catch(showError));
  const keys = columns.slice(0, applied.groups.length);
  const filterable = shownColumns.includes(column) && (isComparable(column) || answer.cell(place.row, place.column) === null);
  showMenu(
    "Cell",
    anchor,
    [action("expand", "View the value", onView)],
    copyItems(answer, selection),
    [
      filterable && later("filter", "Keep rows with this value", async () => withFilter(view, keeping(column, await value()))),
      keys.length > 0 && keys.every(isComparable) &&
        later("table", "Show this group's rows", async () => insideGroup(view, keys, await Promise.all(keys.map((_, index) => value(index))))),
    ],
    [showRowHistory !== null && action("history", "Show this row's history", () => showRowHistory(place.row))],
  );
}
