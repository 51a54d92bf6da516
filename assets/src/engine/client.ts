import { Broadcast } from "../broadcast";
import type { ReadOptions } from "../tables/reading";
import { divideBudget } from "./budget";
import { type CallOptions, type Cluster, NeedsFull } from "./cluster";
import { EngineCursor, planOnly } from "./cursor";
import { Files } from "./files";
import { type Argument, Operation } from "./protocol";
import { causeOf } from "./reader";
import type { SpareTime } from "./spare-time";
import { type Builds, Supervisor } from "./supervisor";
import { type Column, type Cursor, type Diagnostics, type Engine, EngineError, type PlainSource, type Point, type QueryOptions, type SharedSource, type TableInfo, type TableSource } from "./types";
import { PointKind } from "./version";
import { EngineViews } from "./views";

export interface EngineOptions {
  workerUrl: string;
  builds: Builds;
  /** Default: one for each core, up to 8. */
  workers?: number | undefined;
  /** The budget of the whole tab. */
  memoryBytes?: number | undefined;
}

export function startEngine(options: EngineOptions): Engine {
  return new Client(options);
}

/** A table as data: the files that it holds, and the calls that would open it again. */
interface OpenTable {
  files: string[];
  /** What each of its sources was opened with. A combined table has several. */
  sources: Argument[][];
  /** The name that a combined table was asked for under. */
  combinedAs?: string;
  /** The options that its text files were last read with. */
  readAs?: Argument[];
  logged?: boolean;
  /** Of a shared table: whether the page has had it described. */
  shared?: { read: boolean };
}

class Client implements Engine {
  readonly ready: Promise<void>;
  readonly tableChanges = new Broadcast();
  readonly views: EngineViews;
  readonly spareTime: SpareTime;
  private readonly files = new Files();
  private readonly tables = new Map<string, OpenTable>();
  private readonly listeners: ((table: TableInfo) => void)[] = [];
  private readonly supervisor: Supervisor;

  constructor({ workerUrl, builds, workers, memoryBytes }: EngineOptions) {
    const options = { workerUrl, instances: divideBudget(workers, memoryBytes), files: this.files, onTable: (table: TableInfo) => this.report(table) };
    this.supervisor = new Supervisor(builds, options, (cluster) => this.restore(cluster));
    this.views = new EngineViews(this.supervisor);
    this.spareTime = this.supervisor.spareTime;
    this.ready = this.supervisor.ready;
  }

  private report(table: TableInfo): void {
    // Reports can overtake the promise that first hands the table to the page.
    setTimeout(() => {
      if (this.tables.has(table.name)) for (const listener of this.listeners) listener(table);
    });
  }

  private async restore(cluster: Cluster): Promise<void> {
    await this.views.restore(cluster);
    for (const [name, table] of this.tables) {
      try {
        // A logged table may have gained commits meanwhile.
        if (table.logged) this.report(await openLogged(cluster, [name, ...table.sources.flat()]));
        else if (table.shared) await this.offerAgain(cluster, name, table);
        else if (table.sources.length === 0) this.report(await cluster.call(Operation.refresh, [name]));
        else await reopen(cluster, name, table);
        if (table.readAs) await cluster.call(Operation.readAs, table.readAs);
      } catch (error) {
        if (cluster.failure) throw error;
        this.report(unreadable(name, error));
      }
    }
    this.tableChanges.send();
  }

  async open(source: TableSource, signal?: AbortSignal): Promise<TableInfo> {
    const name = source.as ?? "";
    if ("logged" in source) {
      const id = this.files.add(source.logged);
      return this.add({ files: [id], sources: [[id, source.name]], logged: true }, (cluster, options) => openLogged(cluster, [name, id, source.name], options), signal);
    }
    const { files, listing } = this.list(source);
    const info = await this.add({ files, sources: [listing] }, (cluster, options) => cluster.call<TableInfo>(Operation.open, [name, ...listing], options), signal);
    if (!info.reading || !source.options) return info;
    return this.readAs(info.name, source.options).catch((error: unknown) => ({ ...info, notices: [causeOf(error), ...info.notices] }));
  }

  private list(source: PlainSource): { files: string[]; listing: Argument[] } {
    const files = source.files.map((file) => this.files.add(file));
    return { files, listing: [source.name, source.folder, files.length, ...source.files.flatMap(({ path }, i) => [path, files[i] ?? ""])] };
  }

  async replace(name: string, sources: PlainSource[]): Promise<TableInfo> {
    const old = this.tables.get(name);
    if (!old) throw new EngineError(`no table "${name}" is open`);
    const listed = sources.map((source) => this.list(source));
    const table = { ...old, files: listed.flatMap(({ files }) => files), sources: listed.map(({ listing }) => listing) };
    this.tables.set(name, table);
    const info = await this.supervisor
      .run(async (cluster) => {
        await cluster.call(Operation.closeTable, [name]).catch(() => undefined);
        const opened = await reopen(cluster, name, table);
        return table.readAs ? cluster.call<TableInfo>(Operation.readAs, table.readAs) : opened;
      })
      .catch((error: unknown) => unreadable(name, error));
    this.supervisor.forget(this.files.release(old.files));
    this.tableChanges.send();
    return info;
  }

  async readAs(name: string, options: ReadOptions): Promise<TableInfo> {
    const pairs = Object.entries(options).flat();
    const readAs = [name, pairs.length, ...pairs];
    const info = await this.supervisor.run((cluster) => cluster.call<TableInfo>(Operation.readAs, readAs));
    const table = this.tables.get(name);
    if (table) table.readAs = readAs;
    this.tableChanges.send();
    return info;
  }

  async offer({ name, catalog, url }: SharedSource): Promise<string> {
    const id = this.files.add({ relay: url });
    const source = [catalog, id, name];
    const table = { files: [id], sources: [source], shared: { read: false } };
    return (await this.add(table, (cluster) => cluster.call<{ name: string }>(Operation.offer, source))).name;
  }

  /** The table must get the name that it had, even if the one that it made way for is closed. */
  private async offerAgain(cluster: Cluster, name: string, { sources, shared }: OpenTable): Promise<void> {
    const [catalog = "", id = "", ownName] = sources.flat();
    await cluster.call(Operation.offer, [name === ownName ? catalog : "", id, name]);
    if (shared?.read) this.report(await cluster.call(Operation.refresh, [name]));
  }

  async combine(tables: string[], name: string): Promise<TableInfo> {
    const parts = tables.map((table) => {
      const part = this.tables.get(table);
      if (!part) throw new EngineError(`no table "${table}" is open`);
      return part;
    });
    const files = parts.flatMap((part) => part.files);
    this.files.retain(files);
    const sources = [...new Set(parts.flatMap((part) => part.sources))];
    return this.add({ files, sources, combinedAs: name }, (cluster, options) => cluster.call<TableInfo>(Operation.combine, ["", name, tables.length, ...tables], options));
  }

  private async add<Opened extends { name: string }>(table: OpenTable, open: (cluster: Cluster, options: CallOptions<TableInfo | null>) => Promise<Opened>, signal?: AbortSignal): Promise<Opened> {
    try {
      const info = await this.supervisor.run((cluster) => {
        const onLate = (late: TableInfo | null): void => {
          if (late) cluster.call(Operation.closeTable, [late.name]).catch(() => undefined);
        };
        return open(cluster, { ...(signal && { signal }), onLate });
      }, signal);
      this.tables.set(info.name, table);
      this.tableChanges.send();
      return info;
    } catch (error) {
      this.supervisor.forget(this.files.release(table.files));
      throw error;
    }
  }

  async tableAt(table: string, point: Point, signal?: AbortSignal): Promise<TableInfo> {
    const place = "time" in point ? [PointKind.time, point.time] : [typeof point.version === "number" ? PointKind.number : PointKind.text, point.version];
    return this.supervisor.run((cluster) => cluster.call(Operation.tableAt, [table, ...place], { ...(signal && { signal }) }), signal);
  }

  async refresh(table: string, signal?: AbortSignal): Promise<TableInfo> {
    const onLate = (late: TableInfo): void => this.report(late);
    const known = this.tables.get(table);
    if (known?.shared) known.shared.read = true;
    const info = await this.supervisor.run((cluster) => cluster.call(Operation.refresh, [table], { ...(signal && { signal }), onLate }), signal);
    // One of Spark's tables has no source, and is opened by its name.
    if (!known) this.tables.set(table, { files: [], sources: [] });
    this.tableChanges.send();
    return info;
  }

  async close(name: string): Promise<void> {
    const table = this.tables.get(name);
    if (!table) return;
    await this.supervisor.run(async (cluster) => {
      this.tables.delete(name);
      // It fails only where the table is gone anyway: it could not be opened again, or the cluster has stopped.
      await cluster.call(Operation.closeTable, [name]).catch(() => undefined);
    });
    this.supervisor.forget(this.files.release(table.files));
    this.tableChanges.send();
  }

  onTableChange(listener: (table: TableInfo) => void): void {
    this.listeners.push(listener);
  }

  onDownload(listener: (ended: Promise<void>) => void): void {
    this.supervisor.onDownload = listener;
  }

  query(sql: string, options: QueryOptions = {}): Promise<Cursor> {
    return EngineCursor.open(this.supervisor, sql, options, this.views.adopt);
  }

  columnsOf(sql: string, mayDownload: boolean, signal: AbortSignal): Promise<Column[] | null> {
    const unlessLean = (error: unknown): null => {
      if (mayDownload || !(error instanceof NeedsFull)) throw error;
      return null;
    };
    return this.supervisor.run((cluster) => planOnly(cluster, sql, signal).catch(unlessLean), signal);
  }

  diagnostics(): Promise<Diagnostics> {
    return this.supervisor.diagnostics();
  }
}

function unreadable(name: string, error: unknown): TableInfo {
  return { name, columns: [], files: 0, filesLoaded: 0, rows: 0, bytes: 0, loading: false, skipped: [], notices: [], versioned: false, error: causeOf(error) };
}

async function openLogged(cluster: Cluster, args: Argument[], options?: CallOptions<TableInfo | null>): Promise<TableInfo> {
  const table = await cluster.call(Operation.openLogged, args, options);
  if (!table) throw new EngineError(`${String(args.at(-1))}: its _delta_log or metadata folder is gone, or holds no log`);
  return table;
}

/** A combined table is rebuilt from its sources, since the tables that it was made of may be closed. */
async function reopen(cluster: Cluster, name: string, { sources, combinedAs }: OpenTable): Promise<TableInfo> {
  if (combinedAs === undefined) return cluster.call(Operation.open, [name, ...sources.flat()]);
  const parts = sources.map((_, i) => `${name}\0${String(i)}`);
  try {
    await Promise.all(sources.map((listing, i) => cluster.call(Operation.open, [parts[i] ?? "", ...listing])));
    return await cluster.call(Operation.combine, [name, combinedAs, parts.length, ...parts]);
  } finally {
    await Promise.allSettled(parts.map((part) => cluster.call(Operation.closeTable, [part])));
  }
}
