import type { Column } from "../engine/types";

/** Draws below the names in a grid's header. */
export interface HeaderCharts {
  /** In pixels. */
  readonly height: number;
  /**
   * Called on every paint with the headers in sight, so it must be cheap. A slot keeps its children until its header is drawn anew.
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
