import { element } from "../ui/dom";
import type { Grid } from "./grid";

const dragStartPixels = 5;
const scrollEveryMs = 30;
/** This near an edge, the grid scrolls. */
const edgePixels = 40;

export function resizeByDragging(grid: Grid, column: number, down: PointerEvent): void {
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

/** Drags a header to another place from `first` up to `end`, with a line where it would land. Escape gives up. */
export function moveByDragging(grid: Grid, column: number, [first, end]: [number, number], down: PointerEvent, onDrop: (target: number) => void): void {
  const drag = new AbortController();
  const { signal } = drag;
  const line = element("div", { class: "drop-line" });
  let x = down.clientX;
  let target = column;
  let timer: number | undefined;
  const follow = (): void => {
    const box = grid.element.getBoundingClientRect();
    const leftEdge = box.left + grid.frozenWidth + edgePixels;
    if (column >= grid.frozen) grid.element.scrollLeft += Math.max(0, x - box.right + edgePixels) + Math.min(0, x - leftEdge);
    target = Math.max(first, Math.min(grid.placeAt(x, box.top).column, end - 1));
    const edge = grid.screenLeft(target) + (target > column ? grid.layout.width(target) : 0);
    Object.assign(line.style, { left: `${Math.max(box.left, Math.min(edge, box.right)) - 1}px`, top: `${box.top}px`, height: `${grid.element.clientHeight}px` });
  };
  const move = (event: PointerEvent): void => {
    x = event.clientX;
    if (timer !== undefined || Math.abs(x - down.clientX) < dragStartPixels) return;
    // The capture keeps the closing click from the header, which would sort.
    grid.element.setPointerCapture(down.pointerId);
    grid.moveTo({ row: -1, column });
    grid.element.classList.add("dragging");
    document.body.append(line);
    follow();
    timer = window.setInterval(follow, scrollEveryMs);
  };
  const stop = (): void => {
    clearInterval(timer);
    drag.abort();
    line.remove();
    grid.element.classList.remove("dragging");
  };
  const drop = (): void => {
    if (timer !== undefined) follow();
    stop();
    if (target !== column) onDrop(target);
  };
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", drop, { signal });
  addEventListener("pointercancel", stop, { signal });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") stop();
  }, { signal });
}
