import { isNumber } from "../engine/families";
import type { Column } from "../engine/types";
import type { Cell } from "../result/blocks";
import { element, fill, icon, setAttribute, setText } from "../ui/dom";
import { oneLine } from "../ui/format";
import type { View } from "../view/view";

const firstIndexes = new WeakMap<Element, number>();

/**
 * Gives `parent` one child for each of `count` rows or columns from `first` on, after its first `skip` children.
 * A child that stays in sight keeps its index, so a small scroll lays out only what has come into sight.
 */
export function slideChildren(parent: Element, skip: number, first: number, count: number, make: () => HTMLElement): HTMLElement[] {
  const shift = first - (firstIndexes.get(parent) ?? first);
  firstIndexes.set(parent, first);
  const old = [...parent.children].slice(skip);
  if (shift > 0 && shift < old.length) parent.append(...old.slice(0, shift));
  if (shift < 0 && -shift < old.length) old[0]?.before(...old.slice(shift));
  while (parent.childElementCount > skip + count) parent.lastElementChild?.remove();
  while (parent.childElementCount < skip + count) parent.append(make());
  return [...parent.children].slice(skip) as HTMLElement[];
}

/** Row numbers are hidden from screen readers, which have aria-rowindex. */
export function makeRow(): HTMLElement {
  return element("div", { role: "row" }, element("div", { class: "row-number", "aria-hidden": "true" }));
}

export function makeCell(): HTMLElement {
  return element("div", { role: "gridcell" });
}

export function makeHeader(): HTMLElement {
  return element(
    "div",
    { role: "columnheader" },
    element("span", { class: "title" }, element("span", { class: "name" }), element("span", { class: "marks", "aria-hidden": "true" })),
    " ",
    element("span", { class: "type" }),
    element("div", { class: "chart-slot" }),
    element("button", { type: "button", class: "icon-button column-menu", tabindex: -1, "aria-label": "Column menu", title: "Sort, filter, group, pin or move" }, icon("chevron")),
    element("span", { class: "resizer" }),
  );
}

const boxes = new WeakMap<Element, string>();

/** Cells are placed one by one, so that a change to one lays out no other. */
export function placeCell(target: HTMLElement, box: string): void {
  if (boxes.get(target) === box) return;
  boxes.set(target, box);
  target.style.cssText = box;
}

function kindOf(column: Column): string {
  const { family, preformatted } = column;
  if (preformatted) return "preformatted";
  if (isNumber(column)) return "number";
  return family === "nested" || family === "binary" ? family : "text";
}

const marked = new WeakMap<Element, string>();

/** It marks the first match of `sought`. */
export function paintCell(target: Element, column: Column, cell: Cell | undefined, sought: RegExp | null = null): void {
  const state = cell === undefined ? " waiting" : cell === null ? " null" : cell === "" ? " empty" : "";
  setAttribute(target, "class", kindOf(column) + state);
  setAttribute(target, "aria-description", cell === null ? "no value" : null);
  const text = cell === null ? "NULL" : oneLine(cell ?? "");
  const match = cell ? sought?.exec(text) : null;
  if (match) {
    const key = `${match[0]}\n${text}`;
    if (marked.get(target) !== key) fill(target, text.slice(0, match.index), element("mark", {}, match[0]), text.slice(match.index + match[0].length));
    marked.set(target, key);
  } else if (marked.delete(target)) {
    fill(target, text);
  } else if (target.firstChild instanceof Text) {
    // A new text node would need a new layout object too.
    if (target.firstChild.data !== text) target.firstChild.data = text;
  } else {
    setText(target, text);
  }
}

const painted = new WeakMap<Element, { column: Column; view: View | null }>();

/** `view` is null for a column that cannot be sorted, filtered or grouped. */
export function paintHeader(target: Element, column: Column, view: View | null): void {
  const old = painted.get(target);
  if (old?.column === column && old.view === view) return;
  painted.set(target, { column, view });
  if (old?.column.name !== column.name) target.querySelector(".chart-slot")?.replaceChildren();

  const sort = view?.sort ?? [];
  const rank = sort.findIndex((key) => key.name === column.name);
  const key = sort[rank];
  setAttribute(target, "class", kindOf(column) + (view && column.sortable ? " sortable" : ""));
  setAttribute(target, "aria-sort", key ? (key.descending ? "descending" : "ascending") : null);
  setAttribute(target, "title", `${column.name}\n${column.type}`);
  const [name, marks, type] = target.querySelectorAll(".name, .marks, .type");
  if (!name || !marks || !type) return;
  setText(name, column.name);
  setText(type, column.type);
  fill(
    marks,
    view?.counter === null && view.pins.includes(column.name) && icon("pin"),
    view?.filters.some((filter) => filter.column.name === column.name) && icon("filter"),
    key && icon(key.descending ? "down" : "up"),
    key && sort.length > 1 && String(rank + 1),
  );
}
