import { button, element, iconButton } from "../ui/dom";
import { allColumns, selectList } from "./column-choice";
import type { ViewControl } from "./control";
import { editFilter } from "./filter-editor";
import { measureSql } from "./measures";
import { quoteName } from "./quote";
import { filterSql, isPlain, isTotal, plainView, sortSql, type View, withoutFilter, withoutGroup, withoutMeasure, withoutSort, withPivot, withSort } from "./view";

type Edit = (self: HTMLElement) => void;

/** One chip for each part of a view, showing that part's SQL. */
export function chipsOf({ view, applied, change, rearrange }: ViewControl, editors: { columns: Edit; pivot: Edit }): (HTMLElement | false)[] {
  const chip = (clause: string, sql: string, on: boolean, without: View, edit?: Edit, apply = change): HTMLElement => {
    const absence = clause === "ORDER BY" && applied.pivot ? " not in this pivot" : " not in this version";
    const label = [element("span", { class: "clause" }, clause), " ", element("code", {}, sql), !on && element("span", { class: "hint" }, absence)];
    return element(
      "li",
      { class: on ? "chip" : "chip idle", title: sql, "data-clause": clause },
      edit ? button({ class: "chip-label" }, edit, ...label) : element("span", { class: "chip-label" }, ...label),
      iconButton("close", `Remove ${sql}`, () => apply(without)),
    );
  };
  const names = (list: readonly string[]): string => list.map(quoteName).join(", ");
  const arranged = applied.counter === null;
  return [
    arranged && view.columns.names.length > 0 && chip("SELECT", selectList(view.columns), applied.columns.names.length > 0, { ...view, columns: allColumns }, editors.columns, rearrange),
    arranged && view.pins.length > 0 && chip("PINNED", names(view.pins), applied.pins.length > 0, { ...view, pins: [] }, undefined, rearrange),
    arranged && view.moves.length > 0 && chip("MOVED", names(view.moves.map(({ name }) => name)), applied.moves.length > 0, { ...view, moves: [] }, undefined, rearrange),
    ...view.filters.map((filter) =>
      chip(isTotal(view, filter.column.name) ? "HAVING" : "WHERE", filterSql(view, filter), applied.filters.includes(filter), withoutFilter(view, filter), (self) => {
        editFilter(view, filter.column, self.getBoundingClientRect(), change, filter);
      }),
    ),
    ...view.groups.map((name) => chip("GROUP BY", quoteName(name), applied.groups.includes(name), withoutGroup(view, name))),
    ...view.measures.map((measure) => chip("SELECT", measureSql(measure), applied.measures.includes(measure), withoutMeasure(view, measure.name))),
    view.pivot !== null && chip("PIVOT", quoteName(view.pivot.name), applied.pivot !== null, withPivot(view, null), editors.pivot),
    ...view.sort.map((key) =>
      chip("ORDER BY", sortSql(key), applied.sort.includes(key), withoutSort(view, key.name), () => {
        change(withSort(view, { name: key.name, descending: !key.descending }, true));
      }),
    ),
    !isPlain(view) && element("li", {}, button({ class: "button quiet small" }, () => change(plainView), "Clear")),
  ];
}
