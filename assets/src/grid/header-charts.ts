import type { Column } from "../engine/types";

/** Draws below the names in a grid's header. */
export interface HeaderCharts {
  /** In pixels. */
  readonly height: number;
  /**
   * Called on every paint with the headers in sight, so it must be cheap. Those that come into sight wait for the scrolling to rest. A slot is emptied when it passes to another column.
   * The grid ignores clicks inside a slot.
   */
  paint(headers: readonly ChartSlot[]): void;
}

export interface ChartSlot {
  column: Column;
  slot: HTMLElement;
  /** The column's, in pixels. */
  width: number;
}
