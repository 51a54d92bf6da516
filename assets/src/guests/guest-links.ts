// The owner's side of guest links.
import type { Version } from "../engine/version";
import { askServer, askServerFor } from "../server";

const route = "/_app/guest-links";

export interface GuestLink {
  id: string;
  table: string;
  version: number | null;
  /** As RFC 3339. */
  expires: string;
}

/** A table as the server knows it: one of a profile's, or else one of its sources. */
export interface Grantable {
  table: string;
  profile?: string;
}

/** The URL holds the token, which the server never tells again. */
export function createGuestLink(grant: Grantable & { version?: Version; hours: number }): Promise<{ id: string; url: string }> {
  return askServerFor(route, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(grant) });
}

export async function listGuestLinks(): Promise<GuestLink[]> {
  return (await askServerFor<{ links: GuestLink[] }>(route)).links;
}

export async function revokeGuestLink(id: string): Promise<void> {
  await askServer(`${route}/${encodeURIComponent(id)}`, { method: "DELETE" });
}

/** To the minute, as the page shows other times. */
export function readableExpiry(expires: string): string {
  return `${new Date(expires).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}
