import { Broadcast } from "../broadcast";
import type { Engine } from "../engine/types";
import { asError, unlessAborted } from "../errors";
import { askServer, askServerFor } from "../server";
import { showWhile } from "../ui/notices";
import type { Workspace } from "../workspace";
import { maxProfileBytes } from "./profile-file";

/** Offers travel to a worker. Between batches, other tables' queries get their turn. */
const offersAtOnce = 256;

interface ServedProfile {
  id: string;
  name: string;
  dropped: boolean;
}

export interface Profile extends ServedProfile {
  /** Null until they are listed. */
  tables: SharedTable[] | null;
  /** Why they could not be. */
  error: Error | null;
}

export interface SharedTable {
  profile: Profile;
  /** As the provider has it: `share.schema.table`. */
  path: string;
  /** As SQL has it. */
  name: string;
  /** Where the server answers for it. */
  url: string;
}

/** How the server was started, as far as links depend on it. */
export interface ServerSettings {
  guestLinks: { available: boolean; advice: string };
  publicUrl: string;
}

/** The sharing profiles that the server holds for this browser, and their tables. The page never learns their secrets. */
export class Profiles {
  readonly changes = new Broadcast();
  all: Profile[] = [];
  /** Null on the static site. */
  settings: ServerSettings | null = null;
  private readonly byName = new Map<string, SharedTable>();
  private readonly listings = new Map<Profile, AbortController>();
  private wanted: SharedTable | null = null;

  constructor(private readonly engine: Engine, private readonly workspace: Workspace, private readonly url: string | null) {}

  table(name: string): SharedTable | undefined {
    return this.byName.get(name);
  }

  /** Resolves once every profile has been listed, or has failed to be. */
  async start(): Promise<void> {
    if (this.url === null) return;
    const { profiles, ...settings } = await askServerFor<ServerSettings & { profiles: ServedProfile[] }>(this.url);
    this.settings = settings;
    // One may have been dropped meanwhile.
    const unknown = profiles.filter(({ id }) => !this.all.some((each) => each.id === id));
    await Promise.all(unknown.map((served) => this.list(this.adopt(served))));
  }

  /** Hands a dropped profile to the server, and lists its tables. */
  async add(file: File, signal: AbortSignal): Promise<Profile> {
    if (this.url === null) throw new Error(`${file.name}: a sharing profile needs a server to keep its token; run "lakeglass serve" and drop it on that page`);
    if (file.size > maxProfileBytes) throw new Error(`${file.name}: too large to be a sharing profile, so it was not sent to the server`);
    const served = await askServerFor<ServedProfile>(`${this.url}?${new URLSearchParams({ name: file.name }).toString()}`, { method: "POST", body: file, signal });
    // A name comes twice only if the server has replaced a profile by one with a newer token.
    const replaced = this.all.find(({ id, name }) => name === served.name && id !== served.id);
    if (replaced) await this.forget(replaced);
    const profile = this.all.find(({ id }) => id === served.id) ?? this.adopt(served);
    if (!profile.tables) await unlessAborted(this.list(profile), signal);
    return profile;
  }

  /** A failure is kept in the profile, to be shown in its place. */
  async list(profile: Profile): Promise<void> {
    this.listings.get(profile)?.abort();
    const controller = new AbortController();
    const { signal } = controller;
    this.listings.set(profile, controller);
    profile.error = null;
    this.changes.send();
    const offered: SharedTable[] = [];
    try {
      const { tables } = await askServerFor<{ tables: { name: string; url: string }[] }>(`${this.urlOf(profile)}/tables`, { signal });
      for (let first = 0; first < tables.length; first += offersAtOnce) {
        const batch = tables.slice(first, first + offersAtOnce).map(async ({ name: path, url }) => {
          return { profile, path, url, name: await this.engine.offer({ name: path, catalog: profile.name, url }) };
        });
        const outcomes = await Promise.allSettled(batch);
        offered.push(...outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : [])));
        await Promise.all(batch);
        signal.throwIfAborted();
      }
      profile.tables = offered;
      for (const table of offered) this.byName.set(table.name, table);
    } catch (error) {
      await this.withdraw(offered);
      if (!signal.aborted) profile.error = asError(error);
    }
    this.changes.send();
  }

  /** Reads a table, unless it is open already. It does not bring it to the front. */
  async open({ name, profile }: SharedTable): Promise<string> {
    const { catalog } = this.workspace;
    if (!catalog.table(name)) await showWhile(`Opening ${name}…`, (signal) => catalog.openOffered(name, { kind: "profile", name: profile.name }, signal));
    return name;
  }

  /** Opens a table and brings it to the front, unless the user has gone to another by then. */
  async show(table: SharedTable): Promise<void> {
    const { catalog } = this.workspace;
    const before = catalog.chosen?.name;
    this.wanted = table;
    const name = await this.open(table);
    if (this.wanted === table && catalog.chosen?.name === before) this.workspace.showTable(name);
  }

  async forget(profile: Profile): Promise<void> {
    await askServer(this.urlOf(profile), { method: "DELETE" });
    this.listings.get(profile)?.abort();
    this.listings.delete(profile);
    this.all = this.all.filter((each) => each !== profile);
    const tables = profile.tables ?? [];
    for (const { name } of tables) {
      this.byName.delete(name);
      if (this.workspace.catalog.table(name)) this.workspace.close(name);
    }
    this.changes.send();
    await this.withdraw(tables);
  }

  private adopt(served: ServedProfile): Profile {
    const profile = { ...served, tables: null, error: null };
    this.all = [...this.all, profile];
    return profile;
  }

  private async withdraw(tables: SharedTable[]): Promise<void> {
    await Promise.allSettled(tables.map(({ name }) => this.engine.close(name)));
  }

  private urlOf({ id }: Profile): string {
    return `${this.url ?? ""}/${encodeURIComponent(id)}`;
  }
}
