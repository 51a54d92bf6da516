import type { Column } from "../engine/types";
import type { Version } from "../engine/version";
import type { Cell } from "../result/blocks";

export type HistoryTab = "history" | "changes";

/** A longer cell is left out of the search for a row, since it would have to be spelled out in SQL. */
const longestCell = 2000;

/** A section is what follows the table's name in a route. A tab's first view has the tab's name. */
export function routeTo(table: string, section: string): string {
  return `/tables/${encodeURIComponent(table)}/${section}`;
}

export function sectionOf(route: string): string {
  return route.replace(/^\/tables\/[^/]*\//, "");
}

export function isSection(text: string): boolean {
  return /^(history|changes|compare|rows|versions\/\d+)(\?[^#]*)?$/.test(text);
}

export function commitRoute(table: string, first: Version, last = first): string {
  return routeTo(table, `changes?from=${first}&to=${last}`);
}

export function rowRoute(table: string, version: Version, columns: readonly Column[], cells: Cell[]): string {
  const query = new URLSearchParams({ version: String(version) });
  columns.forEach(({ name }, index) => {
    const cell = cells[index] ?? null;
    if (cell === null) query.append("null", name);
    else if (cell.length <= longestCell) query.append(`is.${name}`, cell);
  });
  return routeTo(table, `rows?${query.toString()}`);
}

export function tabOfSection(section: string): HistoryTab {
  return /^(changes|compare|rows)\b/.test(section) ? "changes" : "history";
}

export function isComparison(section: string): boolean {
  return /^compare\b/.test(section);
}
