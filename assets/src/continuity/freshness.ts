import { offerCommands } from "../commands/registry";
import type { TableInfo } from "../engine/types";
import type { Version } from "../engine/version";
import { pick } from "../files/pickers";
import type { Openable } from "../files/sources";
import type { Profiles } from "../shares/profiles";
import type { Catalog } from "../tables/catalog";
import { isOnThisDevice, type Provenance, sameOrigin } from "../tables/origin";
import { button, byId, element, fill, icon } from "../ui/dom";
import { showConfirmation, showError, showWhile } from "../ui/notices";
import { canFindAgain, currentSources, filesChanged, findAgain, hasCommitAfter, latestSharedVersion, metadataFiles } from "./staleness";

const pollMs = 2000;

/** What is known of a table, for as long as it has the same files and latest version. */
interface Watch {
  since: number;
  version: Version | undefined;
  stale: boolean;
  checking: boolean;
  /** The user has asked for a refresh, which takes choosing the files again. */
  asked?: boolean;
  /** Of an Iceberg table, as first seen. */
  metadata?: Set<string>;
}

/** Notices that the table on show has been rewritten or has a new commit, and offers to take that in. Nothing changes unasked. */
export class Freshness {
  private readonly watches = new WeakMap<Provenance, Watch>();
  private readonly offer = element("span", { id: "refresh-offer", role: "status" });
  private offered = "";

  constructor(private readonly catalog: Catalog, private readonly profiles: Profiles, private readonly onRefreshed: () => void) {
    byId("table-heading", HTMLElement).append(this.offer);
    catalog.changes.listen(() => {
      for (const table of catalog.tables) this.watchOf(table);
      this.draw();
    });
    // What takes a request or a long listing is checked only when the user comes back, which is when a change is likely.
    setInterval(() => this.checkChosen(false), pollMs);
    let away = false;
    addEventListener("blur", () => (away = true));
    addEventListener("focus", () => {
      if (away) this.checkChosen(true);
      away = false;
    });
    offerCommands(() => {
      const { chosen } = catalog;
      return chosen && !chosen.view ? [{ group: "Tables", label: `Refresh ${chosen.name}`, run: () => this.refresh(chosen) }] : [];
    });
  }

  /** Gives a file or folder to the changed tables that wait to have it chosen again, and names them. */
  async takeBack(item: Openable): Promise<string[]> {
    const itemsOf = ({ name }: TableInfo): Openable[] => this.catalog.provenance(name)?.items ?? [];
    const tables = this.catalog.tables.filter((table) => this.hasFiles(table));
    const waiting = tables.filter((table) => {
      const watch = this.watchOf(table);
      return watch?.stale === true || watch?.asked;
    });
    const old = waiting.flatMap(itemsOf).find(({ origin, findAgain }) => !findAgain && sameOrigin(origin, item.origin));
    if (!old) return [];
    // A workbook's other sheets, and a table combined from the file, have changed with it.
    const names = tables.filter((table) => itemsOf(table).includes(old)).map(({ name }) => name);
    for (const name of names) await this.readAgain(name, (each) => (each === old ? item : each)).catch(showError);
    return names;
  }

  private watchOf(table: TableInfo): Watch | undefined {
    const provenance = table.view ? undefined : this.catalog.provenance(table.name);
    if (!provenance) return undefined;
    const known = this.watches.get(provenance);
    if (known && known.version === table.detail?.version) return known;
    const watch = { since: Date.now(), version: table.detail?.version, stale: false, checking: false };
    this.watches.set(provenance, watch);
    // Later listings are compared with this one.
    if (table.branching) void this.check(table, provenance, watch);
    return watch;
  }

  private checkChosen(thorough: boolean): void {
    const { chosen } = this.catalog;
    const [provenance, watch] = chosen ? [this.catalog.provenance(chosen.name), this.watchOf(chosen)] : [];
    if (!chosen || !provenance || !watch || document.hidden) return;
    const cheap = isOnThisDevice(provenance.origin) && provenance.items.length === 1 && (provenance.origin.kind === "file" || (provenance.sources.every((source) => "logged" in source) && !chosen.branching));
    if (thorough || cheap) void this.check(chosen, provenance, watch);
  }

  private async check(table: TableInfo, provenance: Provenance, watch: Watch): Promise<void> {
    if (watch.stale || watch.checking) return;
    watch.checking = true;
    // A table that is gone or out of reach has nothing to take in. Its queries say what is wrong.
    watch.stale = await this.hasMovedOn(table, provenance, watch).catch(() => false);
    watch.checking = false;
    this.draw();
  }

  private async hasMovedOn(table: TableInfo, provenance: Provenance, watch: Watch): Promise<boolean> {
    const [source] = provenance.sources;
    if (!source) {
      const url = this.profiles.table(table.name)?.url;
      return url !== undefined && watch.version !== undefined && (await latestSharedVersion(url)) > BigInt(watch.version);
    }
    if ("files" in source) return filesChanged(provenance, watch.since, new AbortController().signal);
    if (!source.logged.live) return false;
    if (!table.branching) return table.detail !== undefined && hasCommitAfter(source.logged, watch.version);
    const names = await metadataFiles(source.logged);
    const known = (watch.metadata ??= new Set(names));
    return names.some((name) => !known.has(name));
  }

  private draw(): void {
    const { chosen } = this.catalog;
    const label = chosen && this.watchOf(chosen)?.stale ? (this.hasFiles(chosen) ? "Changed since it was opened" : "New commit") : "";
    if (label === this.offered) return;
    this.offered = label;
    const accept = (): void => {
      if (this.catalog.chosen) this.refresh(this.catalog.chosen);
    };
    fill(this.offer, label !== "" && button({ class: "badge caution", title: "Filters, order and position stay as they are" }, accept, icon("refresh"), element("span", {}, `${label} · `), "Refresh"));
  }

  private hasFiles({ name }: TableInfo): boolean {
    return this.catalog.provenance(name)?.sources.some((source) => "files" in source) ?? false;
  }

  private refresh(table: TableInfo): void {
    const [provenance, watch] = [this.catalog.provenance(table.name), this.watchOf(table)];
    if (!provenance || !watch) return;
    if (!this.hasFiles(table)) {
      this.takeInCommits(table, provenance).catch(showError);
    } else if (canFindAgain(provenance) || !isOnThisDevice(provenance.origin)) {
      this.readAgain(table.name).catch(showError);
    } else {
      watch.asked = true;
      pick(provenance.origin.kind === "folder" ? "open-folder" : "open-files");
    }
  }

  private async takeInCommits({ name }: TableInfo, provenance: Provenance): Promise<void> {
    const { detail } = await showWhile("Looking for new commits…", (signal) => this.catalog.refresh(name, signal));
    // A commit to another branch leaves the version as it was.
    this.watches.delete(provenance);
    this.finish(detail?.version === undefined ? "Refreshed" : `The latest version is ${detail.version}`);
  }

  private async readAgain(name: string, swap = (item: Openable): Openable => item): Promise<void> {
    const provenance = this.catalog.provenance(name);
    if (!provenance) return;
    const items = provenance.items.map(swap);
    await showWhile(`Reading ${name} again…`, async (signal) => {
      const sources = await currentSources(provenance, items, (item) => findAgain(item, signal));
      signal.throwIfAborted();
      await this.catalog.replace(name, sources, items);
    });
    const error = this.catalog.table(name)?.error;
    if (error !== undefined) throw new Error(error);
    this.finish(`Read ${name} again`);
  }

  private finish(confirmation: string): void {
    this.draw();
    showConfirmation(confirmation);
    this.onRefreshed();
  }
}
