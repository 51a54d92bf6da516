import { moveByDragging, resizeByDragging } from "./column-drag";
import type { Grid } from "./grid";
import { type Place, placeAfterKey } from "./keys";
import { holds, selectByDragging } from "./selection";

/** What the user can ask for in a grid, besides moving. */
export interface GridActions {
  onMove(place: Place): void;
  /** `keepOthers` is set by Shift. */
  onSort(column: number, keepOthers: boolean): void;
  onMenu(place: Place, anchor: DOMRect): void;
  onView(place: Place): void;
  onCopy(): void;
  /** The places that a column can move to, from the first up to but not including the end. Null if it cannot move. */
  placesOf(column: number): [first: number, end: number] | null;
  onReorder(column: number, target: number): void;
}

/** Turns keys and clicks on a grid into moves and actions. */
export function listenForInput(grid: Grid, actions: GridActions): void {
  grid.element.addEventListener("keydown", (event) => {
    if (handleKey(grid, actions, event)) event.preventDefault();
  });
  let resized: number | null = null;
  grid.element.addEventListener("pointerdown", () => (resized = null));
  const onCell = <Type extends "click" | "dblclick" | "contextmenu" | "pointerdown">(
    type: Type,
    handle: (place: Place, target: Element, event: HTMLElementEventMap[Type]) => void,
  ): void => {
    grid.element.addEventListener(type, (event) => {
      if (!(event.target instanceof Element) || (type !== "contextmenu" && event.target.closest(".chart-slot"))) return;
      const place = placeOf(event.target, grid.active.column);
      if (place) handle(place, event.target, event);
    });
  };
  onCell("click", (place, target, event) => {
    if (target.matches(".resizer")) return;
    // The first click of a double click may have scrolled another cell under the pointer.
    if (place.row >= 0 && event.detail > 1) return;
    const anchor = target.closest("[role=columnheader]")?.getBoundingClientRect();
    const nested = target.matches("[role=gridcell].nested:not(.null)");
    grid.element.focus({ preventScroll: true });
    const [extending, wholeRows] = [event.shiftKey && !anchor, isRowNumber(target)];
    if (!extending) grid.moveTo(place);
    if (extending || wholeRows) grid.extendTo(place, wholeRows);
    else if (anchor && target.closest(".column-menu")) actions.onMenu(place, anchor);
    else if (anchor && (event.ctrlKey || event.metaKey)) grid.selectColumns();
    else if (anchor) actions.onSort(place.column, event.shiftKey);
    else if (nested) actions.onView(place);
  });
  onCell("dblclick", (place) => {
    if (place.row >= 0) actions.onView(grid.active);
  });
  onCell("contextmenu", (place, target, event) => {
    event.preventDefault();
    if (!holds(grid.selection, place)) {
      grid.moveTo(place);
      if (isRowNumber(target)) grid.extendTo(place, true);
    }
    const show = (): void => {
      actions.onMenu(place, new DOMRect(event.clientX, event.clientY));
    };
    // Where the menu event comes with the button still down, its release would dismiss the menu.
    if (event.buttons === 0) show();
    else addEventListener("pointerup", () => setTimeout(show), { once: true });
  });
  onCell("pointerdown", (place, target, event) => {
    if (target.matches(".resizer")) {
      resized = place.column;
      resizeByDragging(grid, place.column, event);
      return;
    }
    // A finger drags to scroll.
    if (event.button !== 0 || event.pointerType === "touch") return;
    const places = place.row < 0 && !target.closest(".column-menu") && actions.placesOf(place.column);
    if (places) moveByDragging(grid, place.column, places, event, (to) => actions.onReorder(place.column, to));
    else if (place.row >= 0) selectByDragging(grid, place, isRowNumber(target), event);
  });
  // A resizer's capture makes the grid the target of its double click.
  grid.element.addEventListener("dblclick", () => {
    if (resized !== null) grid.fitWidth(resized);
  });
}

function isRowNumber(target: Element): boolean {
  return target.matches(".grid-body .row-number");
}

function placeOf(target: Element, activeColumn: number): Place | null {
  const cell = isRowNumber(target) ? target : target.closest("[aria-colindex]");
  return cell && { row: Number(cell.parentElement?.ariaRowIndex) - 2, column: cell.ariaColIndex ? Number(cell.ariaColIndex) - 1 : activeColumn };
}

function handleKey(grid: Grid, actions: GridActions, event: KeyboardEvent): boolean {
  const { active } = grid;
  const next = placeAfterKey(event, active, grid.pageRows, grid.pageColumns);
  const command = event.ctrlKey || event.metaKey;
  if (next) {
    if (event.key.startsWith("Page")) grid.scrollByRows(next.row - active.row);
    if (event.shiftKey) grid.extendTo(next);
    else grid.moveTo(next);
  } else if (event.key === "ContextMenu" || (event.altKey && event.key === "ArrowDown") || (event.shiftKey && event.key === "F10")) {
    grid.revealActive();
    actions.onMenu(active, grid.activeBox());
  } else if (event.altKey && event.shiftKey && (event.key === "ArrowLeft" || event.key === "ArrowRight")) {
    actions.onReorder(active.column, active.column + (event.key === "ArrowLeft" ? -1 : 1));
  } else if (!command && (event.key === "+" || event.key === "-")) {
    grid.widen(event.key === "+" ? 1 : -1);
  } else if (!command && event.key === "=") {
    grid.fitWidth(active.column);
  } else if (event.key === " " && command) {
    grid.selectColumns();
  } else if (event.key === " " && event.shiftKey && active.row >= 0) {
    grid.extendTo(active, true);
  } else if (event.key === "Enter" || event.key === " ") {
    if (active.row < 0) actions.onSort(active.column, event.shiftKey);
    else actions.onView(active);
  } else if (command && event.key === "c") {
    actions.onCopy();
  } else if (command && event.key === "a") {
    grid.selectAll();
  } else {
    return false;
  }
  return true;
}
