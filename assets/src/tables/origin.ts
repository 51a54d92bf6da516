import type { TableSource } from "../engine/types";

/** Where a table came from, as far as someone else needs to know to open it too. */
export type Origin =
  | { kind: "file" | "folder" | "profile"; name: string }
  | { kind: "combined"; files: string[] }
  /** In a link, the URL's query may have been `withheld`. */
  | { kind: "url"; url: string; withheld?: boolean }
  | { kind: "sample" | "server" | "view" };

export interface Provenance {
  origin: Origin;
  /** What the table was opened with. A combined table has several, and a shared one none. */
  sources: TableSource[];
  /** Whether its file or folder gave no other table. */
  alone: boolean;
}

export function isOnThisDevice({ kind }: Origin): boolean {
  return kind === "file" || kind === "folder" || kind === "combined";
}
