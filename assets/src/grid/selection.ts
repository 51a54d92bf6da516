import type { Area } from "../result/answer";
import type { Grid } from "./grid";
import type { Place } from "./keys";

/** The cells from one corner to the other. */
export function areaBetween(a: Place, b: Place): Area {
  return {
    firstRow: Math.min(a.row, b.row),
    endRow: Math.max(a.row, b.row) + 1,
    firstColumn: Math.min(a.column, b.column),
    endColumn: Math.max(a.column, b.column) + 1,
  };
}

export function holds(area: Area, { row, column }: Place): boolean {
  return row >= area.firstRow && row < area.endRow && column >= area.firstColumn && column < area.endColumn;
}

const dragStartPixels = 4;
const scrollEveryMs = 50;

/** Selects from the cell that was pressed to the one under the pointer. Past an edge the grid scrolls, the faster the further. */
export function selectByDragging(grid: Grid, start: Place, wholeRows: boolean, down: PointerEvent): void {
  const drag = new AbortController();
  const { signal } = drag;
  let pointer = down;
  let timer: number | undefined;
  const follow = (): void => {
    grid.extendTo(grid.placeAt(pointer.clientX, pointer.clientY), wholeRows);
  };
  const move = (event: PointerEvent): void => {
    pointer = event;
    if (timer !== undefined || Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < dragStartPixels) return;
    // The capture also keeps the closing click from the cell, where it would end the selection.
    grid.element.setPointerCapture(down.pointerId);
    if (!down.shiftKey) grid.moveTo(start);
    timer = window.setInterval(follow, scrollEveryMs);
  };
  const end = (): void => {
    if (timer !== undefined) follow();
    clearInterval(timer);
    drag.abort();
  };
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", end, { signal });
  addEventListener("pointercancel", end, { signal });
}
