import type { TableSource } from "../engine/types";
import type { Openable } from "../files/sources";
import { withoutQuery } from "../urls/address";

/** Where a table came from, as far as someone else needs to know to open it too. */
export type Origin =
  | { kind: "file" | "folder" | "profile" | "spark"; name: string }
  | { kind: "combined"; files: string[] }
  /** In a link, the URL's query may have been `withheld`. */
  | { kind: "url"; url: string; withheld?: boolean }
  | { kind: "sample" | "server" | "view" };

export interface Provenance {
  origin: Origin;
  /** What the table was opened with. A combined table has several, and a shared one or Spark's none. */
  sources: TableSource[];
  /** Whether its file or folder gave no other table. */
  alone: boolean;
  /** What each of the sources was found in. */
  items: Openable[];
}

/** The address bar is seen, synced and copied without a thought, and storage outlasts the visit, so a URL's query stays out of both. */
export function lessSecret(origin: Origin): Origin {
  return origin.kind === "url" && origin.url.includes("?") ? { kind: "url", url: withoutQuery(origin.url), withheld: true } : origin;
}

export function sameOrigin(a: Origin, b: Origin): boolean {
  const key = (origin: Origin): string => (origin.kind === "url" ? withoutQuery(origin.url) : JSON.stringify(origin));
  return key(a) === key(b);
}

export function isOnThisDevice({ kind }: Origin): boolean {
  return kind === "file" || kind === "folder" || kind === "combined";
}
