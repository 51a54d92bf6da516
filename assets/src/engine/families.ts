import type { Column } from "./types";

export function isNumber({ family }: Column): boolean {
  return family === "integer" || family === "decimal" || family === "float";
}

/** Whether its values have an order, and a cell's text can be written back as a literal. */
export function isComparable({ sortable, family }: Column): boolean {
  return sortable && family !== "nested";
}
