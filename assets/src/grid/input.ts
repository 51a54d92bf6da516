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
}

/** Turns keys and clicks on a grid into moves and actions. */
export function listenForInput(grid: Grid, actions: GridActions): void {
  grid.element.addEventListener("keydown", (event) => {
    if (handleKey(grid, actions, event)) event.preventDefault();
  });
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
    // The first click of a double click may have scrolled another cell under the pointer.
    if (place.row >= 0 && event.detail > 1) return;
    const anchor = target.closest("[role=columnheader]")?.getBoundingClientRect();
    const nested = target.matches("[role=gridcell].nested:not(.null)");
    grid.element.focus({ preventScroll: true });
    const [extending, wholeRows] = [event.shiftKey && !anchor, isRowNumber(target)];
    if (!extending) grid.moveTo(place);
    if (extending || wholeRows) grid.extendTo(place, wholeRows);
    else if (anchor && target.closest(".column-menu")) actions.onMenu(place, anchor);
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
    if (target.matches(".resizer")) resizeColumn(grid, place.column, event);
    // A finger drags to scroll.
    else if (place.row >= 0 && event.button === 0 && event.pointerType !== "touch") selectByDragging(grid, place, isRowNumber(target), event);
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
  const next = placeAfterKey(event, active, grid.pageRows);
  if (next) {
    if (event.key.startsWith("Page")) grid.scrollByRows(next.row - active.row);
    if (event.shiftKey) grid.extendTo(next);
    else grid.moveTo(next);
  } else if (event.key === "ContextMenu" || (event.altKey && event.key === "ArrowDown") || (event.shiftKey && event.key === "F10")) {
    grid.revealActive();
    actions.onMenu(active, grid.activeBox());
  } else if (event.key === "Enter" || event.key === " ") {
    if (active.row < 0) actions.onSort(active.column, event.shiftKey);
    else actions.onView(active);
  } else if ((event.ctrlKey || event.metaKey) && event.key === "c") {
    actions.onCopy();
  } else if ((event.ctrlKey || event.metaKey) && event.key === "a") {
    grid.selectAll();
  } else {
    return false;
  }
  return true;
}

function resizeColumn(grid: Grid, column: number, down: PointerEvent): void {
  const start = grid.layout.width(column) - down.clientX;
  const drag = new AbortController();
  // The capture also sends the closing click to the grid rather than the header, which would sort.
  grid.element.setPointerCapture(down.pointerId);
  const follow = (move: PointerEvent): void => {
    grid.layout.choose(column, start + move.clientX);
    grid.repaint();
  };
  grid.element.addEventListener("pointermove", follow, { signal: drag.signal });
  grid.element.addEventListener("lostpointercapture", () => drag.abort(), { signal: drag.signal });
}
