import { Broadcast } from "../broadcast";
import { asError, isAbort } from "../errors";
import { type Found, sourceNamed } from "../files/discover";
import { mayRead } from "../files/handles";
import { type Openable, openableHandle } from "../files/sources";
import type { Returning } from "../links/finder";
import type { Link } from "../links/format";
import type { Links } from "../links/links";
import type { Request } from "../links/request";
import type { Profiles } from "../shares/profiles";
import type { Catalog } from "../tables/catalog";
import { type Origin, sameOrigin } from "../tables/origin";
import { showError, showWarning, showWhile } from "../ui/notices";
import type { Workspace } from "../workspace";
import type { Keeper } from "./keeper";
import { linkOf, loadHandle, type SavedTable, type SavedWorkspace } from "./stored";

/** A table of an earlier page that is not back yet. */
export interface Awaited {
  readonly saved: SavedTable;
  readonly link: Link;
  /** It is being opened, it is open and is getting its view, or it needs something of the user. */
  state: "opening" | "arrived" | "lacking";
  /** One that the user has yet to let the page read again. */
  locked?: FileSystemHandle | undefined;
  /** Whether the page has had its one go at a shared or combined table. */
  tried?: boolean;
}

/** Brings back saved tables under their names and with their views: unasked where it can, and otherwise when the user hands them over. */
export class Restorer implements Returning {
  readonly changes = new Broadcast();
  awaited: Awaited[] = [];
  private readonly catalog: Catalog;
  /** Open tables that stand for a saved one already. */
  private readonly claimed = new Set<string>();

  constructor(private readonly workspace: Workspace, private readonly profiles: Profiles, private readonly links: Links, private readonly keeper: Keeper, private readonly sample: Openable) {
    this.catalog = workspace.catalog;
    links.finder.returning = this;
    keeper.awaited = () => this.awaited.filter(({ state }) => state !== "arrived").map(({ saved }) => saved);
    this.catalog.changes.listen(this.look);
    profiles.changes.listen(this.look);
    this.changes.listen(links.follower.look);
    this.changes.listen(keeper.saveSoon);
  }

  /** Resolves once all that needs nothing of the user is back. `served` resolves to whether the server has named its tables. */
  async restore({ tables, shown }: SavedWorkspace, served: Promise<boolean>): Promise<void> {
    this.keeper.inherit(tables, shown);
    const entries = tables.flatMap((saved): Awaited[] => {
      const link = linkOf(saved);
      return link ? [{ saved, link, state: "opening" }] : [];
    });
    this.awaited = [...this.awaited, ...entries];
    this.changes.send();
    this.look();
    const isServers = ({ link }: Awaited): boolean => link.origin.kind === "server" || link.origin.kind === "profile";
    await this.reopen(entries.filter((entry) => entry.state === "opening" && !isServers(entry)));
    const named = await served;
    for (const entry of entries.filter(isServers)) {
      if (entry.state !== "opening" || entry.tried) continue;
      if (named && entry.link.origin.kind === "server") this.remove(entry);
      else this.settle([entry]);
    }
    await this.whenSettled();
  }

  /** Only just after a click or a key. The browser's question may cover the other files too. */
  async unlock({ locked }: Awaited): Promise<void> {
    if (locked && (await mayRead(locked, true))) await this.reopen(this.awaited.filter((entry) => entry.locked && entry.state === "lacking"));
  }

  /** It shows the table too, unless a link that was waiting has found its own. */
  async unlockAndShow(entry: Awaited): Promise<void> {
    const { follower } = this.links;
    const linked = follower.isWaiting();
    await this.unlock(entry);
    await this.whenSettled();
    const takenByLink = linked && !follower.isWaiting();
    if (!takenByLink && this.catalog.table(entry.saved.name)) this.workspace.showTable(entry.saved.name);
  }

  private whenSettled(): Promise<void> {
    return this.changes.until(() => this.awaited.every(({ state }) => state === "lacking"));
  }

  remove(entry: Awaited): void {
    this.awaited = this.awaited.filter((each) => each !== entry);
    this.changes.send();
  }

  reserves(link: Link): boolean {
    const entry = this.entryFor(link);
    return entry !== undefined && (entry.state !== "lacking" || this.tablesFrom(link.origin).length > 0);
  }

  request(link: Link): Request | null | undefined {
    const entry = this.entryFor(link);
    const { origin } = link;
    if (entry && entry.state !== "lacking") return null;
    if (!entry || (origin.kind !== "file" && origin.kind !== "folder")) return undefined;
    const title = `Open the ${origin.kind} ${origin.name} again`;
    if (entry.locked) return { title, text: "The browser asks you before the page may read it. Your view then comes back.", action: { label: "Reopen", run: () => void this.unlock(entry) } };
    return { title, text: "The page could not keep hold of it. Drop it anywhere, and your view comes back.", picker: origin.kind === "file" ? "open-files" : "open-folder", substitute: this.catalog.chosen?.name };
  }

  /** A link names a shared table as its provider does, which may lack the profile's name in front. */
  private entryFor({ table, origin }: Link): Awaited | undefined {
    return this.awaited.find(({ saved, link }) => sameOrigin(link.origin, origin) && (saved.name === table || origin.kind === "sample" || (origin.kind === "profile" && saved.name.endsWith(`.${table}`))));
  }

  private tablesFrom(origin: Origin): string[] {
    return this.catalog.namesWhere((each) => sameOrigin(each.origin, origin));
  }

  /** Tables of one file, folder or URL share the work of reaching it. */
  private async reopen(entries: Awaited[]): Promise<void> {
    for (const entry of entries) entry.state = "opening";
    this.changes.send();
    const groups = [...Map.groupBy(entries, ({ saved, link }) => saved.handle ?? JSON.stringify(link.origin)).values()];
    const { errors } = await showWhile("Reopening your tables…", (signal) => this.catalog.open(groups.map((group) => this.openableOf(group)), signal, () => undefined));
    errors.forEach(showError);
    this.settle(entries.filter(({ state, tried }) => state === "opening" && !tried));
  }

  private settle(entries: Awaited[]): void {
    for (const entry of entries) entry.state = "lacking";
    this.changes.send();
  }

  /** It is reached within `find`, so that a slow host holds up no other table's opening. */
  private openableOf(group: Awaited[]): Openable {
    const [{ saved, link }] = group as [Awaited];
    const find = async (signal: AbortSignal): Promise<Found> => {
      try {
        const reached = await this.reach(group, signal);
        if (!reached) return { sources: [] };
        Object.assign(item, { findAgain: reached.findAgain, handle: reached.handle });
        const found = await reached.find(signal);
        return { sources: group.flatMap((entry) => this.sourceOf(entry.saved, found)), partial: !saved.alone };
      } catch (error) {
        if (isAbort(error)) throw error;
        const cause = asError(error);
        throw new Error(`${saved.name} could not be reopened: ${cause.name === "NotFoundError" ? "it was moved or deleted" : cause.message}`, { cause: error });
      }
    };
    const item: Openable = { name: saved.name, origin: link.origin, find };
    return item;
  }

  private sourceOf({ name, source }: SavedTable, found: Found): Found["sources"] {
    const now = sourceNamed(found, source);
    if (!now) showWarning(`${name} could not be reopened: its folder no longer holds it.`);
    const taken = this.catalog.tables.some((table) => table.name.toLowerCase() === name.toLowerCase());
    return now ? [taken ? now : { ...now, as: name }] : [];
  }

  private async reach(group: Awaited[], signal: AbortSignal): Promise<Openable | null> {
    const [{ saved, link: { origin } }] = group as [Awaited];
    if (origin.kind === "sample") return this.sample;
    if (origin.kind === "url") return origin.withheld ? null : this.links.urls.reach(origin.url, signal);
    const handle = saved.handle === null ? null : await loadHandle(saved.handle);
    if (!handle || saved.handle === null) return null;
    const readable = await mayRead(handle, false);
    for (const entry of group) entry.locked = readable ? undefined : handle;
    if (!readable) return null;
    const item = await openableHandle(handle);
    if (item.handle) this.keeper.knowHandle(item.handle, saved.handle);
    return item;
  }

  /** Called whenever tables or profiles come or go. */
  private readonly look = (): void => {
    for (const name of this.claimed) if (!this.catalog.table(name)) this.claimed.delete(name);
    for (const entry of this.awaited) {
      if (entry.state === "arrived") continue;
      const name = this.match(entry);
      if (name !== undefined) void this.welcome(entry, name);
      else if (!entry.tried) this.derive(entry);
    }
  };

  /** A table from the same place will do under another name, unless that name is awaited too. */
  private match({ saved, link }: Awaited): string | undefined {
    // The profile may have come back under another name.
    if (link.origin.kind === "profile") return this.catalog.provenance(saved.name)?.origin.kind === "profile" ? saved.name : undefined;
    const free = this.tablesFrom(link.origin).filter((name) => !this.claimed.has(name) && (this.catalog.provenance(name)?.sources[0]?.name ?? "") === saved.source);
    if (free.includes(saved.name)) return saved.name;
    if (link.origin.kind === "server") return undefined;
    return free.find((name) => !this.awaited.some((other) => other.saved.name === name && sameOrigin(other.link.origin, link.origin)));
  }

  /** Opens a shared table once a profile lists it, and a combined one once its files are open. */
  private derive(entry: Awaited): void {
    const { origin } = entry.link;
    const shared = origin.kind === "profile" ? this.profiles.table(entry.saved.name) : undefined;
    const parts = origin.kind === "combined" ? this.links.finder.parts(origin.files) : [undefined];
    if (!shared && !parts.every((name) => name !== undefined)) return;
    Object.assign(entry, { state: "opening", tried: true });
    const opened = shared ? this.profiles.open(shared) : this.catalog.whenIdle().then(() => this.catalog.combine(parts as string[], true));
    void opened.catch(showError).then(() => {
      if (entry.state === "opening") this.settle([entry]);
    });
  }

  private async welcome(entry: Awaited, name: string): Promise<void> {
    entry.state = "arrived";
    this.claimed.add(name);
    this.keeper.knowScene(name, entry.link);
    // A link that waits for the table says itself what is amiss with its view.
    const isLinked = new URLSearchParams(location.hash.slice(1)).get("table") === entry.saved.name;
    const problems = await this.workspace.preset(name, entry.link).catch((error: unknown) => [asError(error).message]);
    if (problems.length > 0 && !isLinked && this.catalog.table(name)) showWarning(`Your last view of ${name} came back only in part.`, ...problems.map((text) => text.replace(/^The link's/, "Its")));
    this.remove(entry);
  }
}
