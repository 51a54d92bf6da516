import { Broadcast } from "../broadcast";
import { lackedTable } from "../errors";
import type { ReadOptions } from "../tables/reading";
import { divideBudget } from "./budget";
import { type CallOptions, type Cluster, NeedsFull } from "./cluster";
import { EngineCursor, planOnly } from "./cursor";
import { Files } from "./files";
import { openLogged, type OpenTable, reopen, replay } from "./open-table";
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

class Client implements Engine {
  readonly ready: Promise<void>;
  readonly tableChanges = new Broadcast();
  readonly views: EngineViews;
  readonly spareTime: SpareTime;
  private readonly files = new Files();
  private readonly tables = new Map<string, OpenTable>();
  private readonly listeners: ((table: TableInfo) => void)[] = [];
  private readonly supervisor: Supervisor;
  private mending: Promise<boolean[]> | undefined;

  constructor({ workerUrl, builds, workers, memoryBytes }: EngineOptions) {
    const options = { workerUrl, instances: divideBudget(workers, memoryBytes), files: this.files, onTable: (table: TableInfo) => this.report(table) };
    this.supervisor = new Supervisor(builds, options, { restore: (cluster) => this.restore(cluster), mend: (cluster, error) => this.mend(cluster, error) });
    this.views = new EngineViews(this.supervisor);
    this.spareTime = this.supervisor.spareTime;
    this.ready = this.supervisor.ready;
  }

  private report(table: TableInfo): void {
    this.noteVersion(table);
    // Reports can overtake the promise that first hands the table to the page.
    setTimeout(() => {
      if (this.tables.has(table.name)) for (const listener of this.listeners) listener(table);
    });
  }

  private noteVersion({ name, detail }: Pick<TableInfo, "name" | "detail">): void {
    const table = this.tables.get(name);
    if (!table || detail?.version === undefined) return;
    if (table.version !== undefined && table.version !== detail.version) table.moves = (table.moves ?? 0) + 1;
    table.version = detail.version;
  }

  private async restore(cluster: Cluster): Promise<void> {
    await this.views.restore(cluster);
    for (const [name, table] of this.tables) {
      if (!(await this.openAgain(cluster, name, table))) this.report(unreadable(name, table.lost));
    }
    this.tableChanges.send();
  }

  private async mend(cluster: Cluster, error: unknown): Promise<boolean> {
    const lacked = lackedTable(causeOf(error))?.toLowerCase();
    if (lacked === undefined) return false;
    const lost = [...this.tables].filter(([, table]) => table.lost !== undefined);
    if (lost.length === 0) return false;
    this.mending ??= Promise.all(lost.map(([name, table]) => this.openAgain(cluster, name, table))).finally(() => (this.mending = undefined));
    // If the cluster has stopped meanwhile, the next one tries them all.
    const mended = (await this.mending.catch(() => [true])).includes(true);
    if (mended) this.tableChanges.send();
    const cause = lost.find(([name]) => name.toLowerCase() === lacked)?.[1].lost;
    if (cause !== undefined && !cluster.failure) throw new EngineError(cause);
    return mended;
  }

  /** Resolves to whether it could. It fails only if the cluster stops. */
  private async openAgain(cluster: Cluster, name: string, table: OpenTable): Promise<boolean> {
    try {
      const info = await replay(cluster, name, table);
      // Any table but one of plain files may have gained commits meanwhile.
      if (info && (table.lost !== undefined || table.logged || table.shared || table.sources.length === 0)) this.report(info);
      table.lost = undefined;
    } catch (error) {
      if (cluster.failure) throw error;
      table.lost = causeOf(error);
    }
    return table.lost === undefined;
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
    const table: OpenTable = { ...old, files: listed.flatMap(({ files }) => files), sources: listed.map(({ listing }) => listing), lost: undefined, moves: (old.moves ?? 0) + 1 };
    this.tables.set(name, table);
    const info = await this.supervisor
      .run(async (cluster) => {
        await cluster.call(Operation.closeTable, [name]).catch(() => undefined);
        return reopen(cluster, name, table);
      })
      .catch((error: unknown) => unreadable(name, (table.lost = causeOf(error))));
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
        return open(cluster, { signal, onLate });
      }, signal);
      this.tables.set(info.name, table);
      this.noteVersion(info);
      this.tableChanges.send();
      return info;
    } catch (error) {
      this.supervisor.forget(this.files.release(table.files));
      throw error;
    }
  }

  async tableAt(table: string, point: Point, signal?: AbortSignal): Promise<TableInfo> {
    const place = "time" in point ? [PointKind.time, point.time] : [typeof point.version === "number" ? PointKind.number : PointKind.text, point.version];
    return this.supervisor.run((cluster) => cluster.call(Operation.tableAt, [table, ...place], { signal }), signal);
  }

  async refresh(table: string, signal?: AbortSignal): Promise<TableInfo> {
    const onLate = (late: TableInfo): void => this.report(late);
    const known = this.tables.get(table);
    if (known?.shared) known.shared.read = true;
    const info = await this.supervisor.run((cluster) => cluster.call(Operation.refresh, [table], { signal, onLate }), signal);
    // One of Spark's tables has no source, and is opened by its name.
    if (!known) this.tables.set(table, { files: [], sources: [] });
    this.noteVersion(info);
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
    const before = new Map(Array.from(this.tables, ([name, { moves }]) => [name, moves]));
    const mayHaveMoved = (): boolean => {
      const texts = [sql, ...this.views.all.map(({ query }) => query)];
      return [...this.tables].some(([name, { moves }]) => moves !== before.get(name) && texts.some((text) => mayReadLatest(text, name)));
    };
    return EngineCursor.open(this.supervisor, sql, options, this.views.adopt, mayHaveMoved);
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

/** A guess from the words, which errs towards yes: a procedure takes a table's name inside a string. */
function mayReadLatest(sql: string, table: string): boolean {
  const word = table.match(/[\p{L}\p{N}_]+/gu)?.at(-1) ?? "";
  return new RegExp(`(?<![\\p{L}\\p{N}_])${word}(?![\\p{L}\\p{N}_]|.?\\s+VERSION AS OF \\d)`, "iu").test(sql);
}

function unreadable(name: string, error: string | undefined): TableInfo {
  return { name, columns: [], files: 0, filesLoaded: 0, rows: 0, bytes: 0, loading: false, skipped: [], notices: [], versioned: false, error };
}
