import type { Engine } from "../engine/types";
import { asError } from "../errors";
import { openableServed, type ServedSource } from "../files/served";
import { guestToken } from "../links/format";
import { askServerFor } from "../server";
import { byId, element, fill, icon } from "../ui/dom";
import { showWhile } from "../ui/notices";
import type { Workspace } from "../workspace";
import { readableExpiry } from "./guest-links";

/** A guest's token, and the page's name for the table that it opens. */
export interface Guest {
  token: string;
  table: string;
}

interface Grant {
  name: string;
  version: number | null;
  expires: string;
  shared?: string;
  source?: ServedSource;
}

/** Opens the table of the guest link in the address. Null means that a message has taken the table's place. */
export async function startVisit(engine: Engine, workspace: Workspace): Promise<Guest | null> {
  const tokenNow = (): string | null => guestToken(location.hash.slice(1));
  const token = tokenNow();
  addEventListener("hashchange", () => {
    if ((tokenNow() ?? token) !== token) location.reload();
  });
  try {
    if (!token) throw new Error("The link has no guest token. It may have been cut short; ask for the whole link.");
    const grant = await askServerFor<Grant>("/_app/guest", { method: "POST", body: token });
    const table = await showWhile(`Opening ${grant.name}…`, (signal) => openGranted(engine, workspace, grant, signal));
    const terms = `You can read ${grant.version === null ? "" : `version ${grant.version} of `}${grant.name} until ${readableExpiry(grant.expires)}.`;
    fill(byId("guest-terms", HTMLElement), icon("guest"), element("p", {}, element("strong", {}, "Guest view. "), terms));
    workspace.showTable(table);
    return { token, table };
  } catch (error) {
    const message = element("div", { class: "blank", role: "alert" }, icon("lock"), element("h1", {}, "This guest link does not open"), element("p", {}, asError(error).message));
    fill(byId("guest-door", HTMLElement), message);
    return null;
  }
}

async function openGranted(engine: Engine, { catalog }: Workspace, { name, version, shared, source }: Grant, signal: AbortSignal): Promise<string> {
  catalog.oneVersion = version !== null;
  if (source) {
    const { names, errors } = await catalog.open([openableServed(source)], signal, () => undefined);
    if (names[0] === undefined) throw asError(errors[0]);
    return names[0];
  }
  const offered = await engine.offer({ name, catalog: "", url: shared ?? "" });
  await catalog.openOffered(offered, { kind: "server" }, signal);
  return offered;
}
