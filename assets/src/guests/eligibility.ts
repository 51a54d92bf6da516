import type { Profiles } from "../shares/profiles";
import type { Origin } from "../tables/origin";
import type { Grantable } from "./guest-links";

/** What the user has to do before a table can have guest links. */
export interface Advice {
  reason: string;
  command: string;
}

/** A guest link outlives this tab, so its table must be one that the server can open by itself. */
export function eligibility(name: string, origin: Origin, profiles: Profiles): Grantable | Advice {
  const shared = profiles.table(name);
  const start = (source: string): string => `lakeglass serve --access-key KEY ${source}`;
  if (shared?.profile.dropped) {
    return { reason: "This table's profile was dropped here, and the server keeps it for your browser session only. Name it at start-up instead:", command: start("--profile FILE") };
  }
  if (origin.kind === "view") return { reason: "A view is kept in this browser only. A guest reads one table from a server, so start one with the table's file or folder:", command: start("SOURCE") };
  if (origin.kind === "url") return { reason: "A guest link cannot be made for a file at a URL. Download it, and start a server with that copy:", command: start("FILE") };
  if (!shared && origin.kind !== "server") {
    return { reason: "This table is open in this tab only. A guest reads from a server, so start one with the table's file or folder:", command: start("SOURCE") };
  }
  const { available = false, advice = "" } = profiles.settings?.guestLinks ?? {};
  if (!available) return { reason: advice, command: start(shared ? "--profile FILE" : "SOURCE") };
  return shared ? { table: shared.path, profile: shared.profile.id } : { table: name };
}
