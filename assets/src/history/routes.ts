import type { Column } from "../engine/types";
import type { Cell } from "../result/blocks";

export type HistoryTab = "history" | "changes";

/** A longer cell is left out of the search for a row, since it would have to be spelled out in SQL. */
const longestCell = 2000;

export function homeRoute(table: string, tab: HistoryTab): string {
  return `/tables/${encodeURIComponent(table)}/${tab}`;
}

export function commitRoute(table: string, version: number): string {
  return `${homeRoute(table, "changes")}?from=${version}&to=${version}`;
}

export function rowRoute(table: string, version: number, columns: readonly Column[], cells: Cell[]): string {
  const query = new URLSearchParams({ version: String(version) });
  columns.forEach(({ name }, index) => {
    const cell = cells[index] ?? null;
    if (cell === null) query.append("null", name);
    else if (cell.length <= longestCell) query.append(`is.${name}`, cell);
  });
  return `/tables/${encodeURIComponent(table)}/rows?${query.toString()}`;
}

export function tabOf(route: string): HistoryTab {
  return /^\/tables\/[^/]*\/(changes|rows)\b/.test(route) ? "changes" : "history";
}
