import { quoteName } from "../view/quote";

/** A catalog, a schema and a table. */
export const tableDepth = 3;

/** What a path holds. */
export function nounWithin(path: readonly string[]): string {
  return ["catalog", "schema", "table"][path.length] ?? "";
}

/** The engine's name for the table at a path. */
export function tableName(path: readonly string[]): string {
  return ["spark", ...path].map((part) => (/[.`]/.test(part) ? quoteName(part) : part)).join(".");
}

export function isRoot(part: string | undefined): boolean {
  return part?.toLowerCase() === "spark";
}
