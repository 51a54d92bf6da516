import { Broadcast } from "../broadcast";
import type { Engine, PlainSource, Point, TableInfo, TableSource } from "../engine/types";
import type { Version } from "../engine/version";
import type { Openable } from "../files/sources";
import { Branches } from "./branches";
import type { Origin, Provenance } from "./origin";
import { type ReadOptions, sameOptions } from "./reading";
import { ViewList } from "./view-list";

type Attempt = { source: TableSource; table: TableInfo; item: Openable; alone: boolean } | { error: unknown };

/** The open tables and the views, and the one that the page shows. */
export class Catalog {
  readonly changes = new Broadcast();
  chosen: TableInfo | null = null;
  /** Loose files that were opened together, which the page offers to combine. */
  combinable: string[] = [];
  /** Set for a guest who may read a single version, and so has no history, changes or new commits. */
  oneVersion = false;
  readonly views: ViewList;
  private readonly byName = new Map<string, TableInfo>();
  /** Reports about tables that are open but wait their turn to be listed. */
  private readonly early = new Map<string, TableInfo>();
  /** The versions that the user went to. Every other table is shown at its latest. */
  private readonly visited = new Map<string, TableInfo>();
  /** Tables whose version a link named. The address keeps it even if it is the latest. */
  private readonly pinned = new Set<string>();
  private readonly provenances = new Map<string, Provenance>();
  private readonly replacing = new Set<string>();
  private opening = 0;

  constructor(private readonly engine: Engine) {
    engine.onTableChange((table) => this.update(table));
    this.views = new ViewList(engine);
    this.views.changes.listen(() => {
      if (this.chosen?.view) this.choose(this.tableOrView(this.chosen.name)?.name ?? this.tables.at(-1)?.name ?? "");
      else this.changes.send();
    });
  }

  /** The chosen table, at the version that the user went to. */
  get shown(): TableInfo | null {
    return this.chosen && (this.visited.get(this.chosen.name) ?? this.chosen);
  }

  /** The version on show, unless the page just follows the latest. */
  get pinnedVersion(): Version | null {
    const { chosen, shown } = this;
    const version = shown?.detail?.version;
    return chosen && version !== undefined && (version !== chosen.detail?.version || this.pinned.has(chosen.name)) ? version : null;
  }

  /** Whether the table can show new commits. */
  isLive(name: string): boolean {
    return this.provenances.get(name)?.sources.every((source) => "logged" in source && source.logged.live) ?? false;
  }

  onSpark(name: string): boolean {
    return this.provenances.get(name)?.origin.kind === "spark";
  }

  table(name: string): TableInfo | undefined {
    return this.byName.get(name);
  }

  /** A table hides a view of its name. */
  tableOrView(name: string): TableInfo | undefined {
    return this.byName.get(name) ?? this.views.get(name);
  }

  provenance(name: string): Provenance | undefined {
    return this.provenances.get(name) ?? (this.views.get(name) && { origin: { kind: "view" }, sources: [], items: [], alone: true });
  }

  namesWhere(wanted: (provenance: Provenance) => boolean): string[] {
    return [...this.provenances].filter(([, provenance]) => wanted(provenance)).map(([name]) => name);
  }

  /** Resolves once all footers are in, or to nothing if the table is closed first. */
  async whenLoaded(name: string): Promise<TableInfo | undefined> {
    await this.changes.until(() => !this.byName.get(name)?.loading);
    return this.tableOrView(name);
  }

  /** Resolves once nothing is being opened. */
  whenIdle(): Promise<void> {
    return this.changes.until(() => this.opening === 0);
  }

  get tables(): TableInfo[] {
    return [...this.byName.values()];
  }

  /** Opens every source that can be opened, and hands the first of them to `onFirst`. */
  async open(items: Openable[], signal: AbortSignal, onFirst: (name: string) => void): Promise<{ names: string[]; errors: unknown[]; leftOut: string[] }> {
    const names: string[] = [];
    const loose: string[] = [];
    const errors: unknown[] = [];
    const leftOut: string[][] = [];
    // Namesakes open in turn, so that the same one gets the "_2" here as in the server's links.
    const turns = new Map<string, Promise<Attempt>>();
    const attempt = (source: TableSource, item: Openable, alone: boolean): Promise<Attempt> => {
      const stem = source.name.toLowerCase().replace(/\.[a-z][^.]*$/, "");
      const open = async (): Promise<Attempt> => ({ source, item, alone, table: await this.engine.open(source, signal) });
      const turn = (turns.get(stem)?.then(open) ?? open()).catch((error: unknown) => ({ error }));
      turns.set(stem, turn);
      return turn;
    };
    this.opening++;
    const groups = items.map((item) =>
      item.find(signal).then(
        (found) => {
          leftOut.push(found.leftOut ?? []);
          return found.sources.map((source) => attempt(source, item, found.sources.length === 1 && !found.partial));
        },
        (error: unknown) => [Promise.resolve({ error })],
      ),
    );
    for (const group of groups) {
      const queue: Promise<Attempt>[] = await group;
      for (const pending of queue) {
        const outcome = await pending;
        if ("error" in outcome) {
          errors.push(outcome.error);
          continue;
        }
        const { source, table, item, alone } = outcome;
        // A table that comes back under its old name brings nothing with it.
        if (source.as === undefined) {
          queue.push(...(table.others ?? []).map((key) => attempt({ ...source, name: `${source.name}/${key}` }, item, false)));
          if ("folder" in source && !source.folder && !table.versioned && !source.name.includes("/")) loose.push(table.name);
        }
        this.add(table, { origin: item.origin, sources: [source], items: [item], alone });
        if (names.length === 0) onFirst(table.name);
        names.push(table.name);
      }
    }
    if (loose.length > 1) this.offer(loose.filter((name) => this.byName.has(name)));
    this.endOpening();
    return { names, errors, leftOut: leftOut.flat() };
  }

  /** Reads a shared table that the engine has been offered, or one of Spark's, and lists it. */
  async openOffered(name: string, origin: Origin, signal: AbortSignal): Promise<void> {
    const table = await this.engine.refresh(name, signal);
    if (!this.byName.has(name)) this.add(table, { origin, sources: [], items: [], alone: true });
  }

  async travel(name: string, point: Point, signal: AbortSignal): Promise<void> {
    const table = await this.engine.tableAt(name, point, signal);
    if (!this.byName.has(name)) return;
    this.visited.set(name, table);
    this.pinned.delete(name);
    this.changes.send();
  }

  branches(name: string, signal: AbortSignal): Promise<Branches> {
    return Branches.of(this.engine, name, signal);
  }

  /** Describes a version without going there. The latest needs no history, which a provider may withhold. */
  async describe(table: TableInfo, version: Version, signal: AbortSignal): Promise<TableInfo> {
    const known = [table, this.visited.get(table.name)].find((each) => each?.detail?.version === version);
    return known ?? this.engine.tableAt(table.name, { version }, signal);
  }

  /** Shows a table at a version from `describe`, or at its latest. */
  chooseAt(name: string, version: TableInfo | null): void {
    this.pin(name, version);
    this.choose(name);
  }

  /** Sets the version that a table will have when it is next chosen. */
  pin(name: string, version: TableInfo | null): void {
    this.visited.delete(name);
    this.pinned.delete(name);
    if (version) {
      this.visited.set(name, version);
      this.pinned.add(name);
    }
  }

  /** Gives a table the files that it has now. It gets a new provenance, by which panels know to drop what they hold of it. */
  async replace(name: string, sources: PlainSource[], items: Openable[]): Promise<void> {
    const old = this.provenances.get(name);
    if (!old) return;
    this.opening++;
    this.replacing.add(name);
    try {
      const table = await this.engine.replace(name, sources);
      if (this.provenances.get(name) !== old) return;
      this.visited.delete(name);
      this.pinned.delete(name);
      this.add(table, { ...old, sources, items });
    } finally {
      this.replacing.delete(name);
      this.endOpening();
    }
  }

  async refresh(name: string, signal: AbortSignal): Promise<TableInfo> {
    const table = await this.engine.refresh(name, signal);
    const provenance = this.provenances.get(name);
    // Without versions, nothing tells whether Spark has other rows now. A new provenance has the panels ask again.
    if (provenance?.origin.kind === "spark" && !table.versioned) this.add(table, { ...provenance });
    else this.update(table);
    return table;
  }

  /** Reads a table's text files with other options. Null stands for those that it was opened with. */
  async readAs(name: string, options: ReadOptions | null): Promise<void> {
    const [source] = this.provenances.get(name)?.sources ?? [];
    const wanted = options ?? (source && "files" in source ? source.options : undefined) ?? {};
    if (!sameOptions(wanted, this.byName.get(name)?.reading?.options)) this.update(await this.engine.readAs(name, wanted));
  }

  /** Whoever looks at the latest version moves on with it, unless a link pinned it. */
  private update(table: TableInfo): void {
    const old = this.byName.get(table.name);
    if (!old || this.replacing.has(table.name)) {
      if (this.opening > 0) this.early.set(table.name, table);
      return;
    }
    if (!this.pinned.has(table.name) && this.visited.get(table.name)?.detail?.version === old.detail?.version) this.visited.delete(table.name);
    this.byName.set(table.name, table);
    if (this.chosen?.name === table.name) this.chosen = table;
    this.changes.send();
  }

  /** With `modest`, the table on show stays there. */
  async combine(names: string[], modest = false): Promise<string> {
    const parts = names.flatMap((name) => this.provenances.get(name) ?? []);
    const [sources, items] = [parts.flatMap((part) => part.sources), parts.flatMap((part) => part.items)];
    this.opening++;
    try {
      const table = await this.engine.combine(names, "combined");
      this.add(table, { origin: { kind: "combined", files: sources.map(({ name }) => name) }, sources, items, alone: true });
      if (!modest) this.choose(table.name);
      this.offer([]);
      return table.name;
    } finally {
      this.endOpening();
    }
  }

  private endOpening(): void {
    if (--this.opening === 0) this.early.clear();
    this.changes.send();
  }

  offer(names: string[]): void {
    this.combinable = names.length > 1 ? names : [];
    this.changes.send();
  }

  choose(name: string): void {
    this.chosen = this.tableOrView(name) ?? null;
    if (this.chosen?.view) void this.views.complete(name);
    this.changes.send();
  }

  async close(name: string): Promise<void> {
    const index = this.tables.findIndex((table) => table.name === name);
    const shared = this.provenances.get(name)?.sources.length === 0 && !this.onSpark(name);
    for (const known of [this.byName, this.visited, this.pinned, this.provenances]) known.delete(name);
    if (this.chosen?.name === name) this.chosen = this.tables[index] ?? this.tables.at(-1) ?? null;
    this.offer(this.combinable.filter((each) => each !== name));
    // SQL can name a shared table for as long as its profile is there.
    if (!shared) await this.engine.close(name);
  }

  private add(opened: TableInfo, provenance: Provenance): void {
    const table = (opened.loading ? this.early.get(opened.name) : undefined) ?? opened;
    this.early.delete(table.name);
    this.byName.set(table.name, table);
    this.provenances.set(table.name, provenance);
    if (this.chosen?.name === table.name && !this.chosen.view) this.chosen = table;
    this.changes.send();
  }
}
