import type { Column, Engine, TableInfo } from "../engine/types";
import type { Catalog } from "../tables/catalog";
import type { Explorer } from "../view/explorer";
import type { Access } from "./access";
import type { Condition } from "./bars";
import type { Side } from "./study";

/** What profiles need of the rest of the page. */
export interface Context {
  engine: Engine;
  catalog: Catalog;
  /** The Data tab's, whose filters the profiles follow. */
  explorer: Explorer;
  access: Access;
}

export function sideOf(table: TableInfo, from: string, conditions: string[]): Side {
  return { table, scope: { from, conditions, stated: !table.view && conditions.length === 0 } };
}

/** The rows that the Data tab is over. Null while they are not final, or cannot be read. */
export function shownSide({ catalog: { shown }, explorer: { filtered } }: Context): Side | null {
  return shown && filtered && shown.error === undefined ? sideOf(shown, filtered.from, filtered.conditions) : null;
}

/**
 * The explorer puts the filter in the place of one with the same operator. That lets no further row in,
 * since a bar lies between the least and the greatest value that passed the old one.
 */
export function keepRows({ explorer }: Context, column: Column, { operator, values }: Condition): void {
  explorer.addFilter(column, operator, values);
}
