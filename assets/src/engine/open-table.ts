import type { CallOptions, Cluster } from "./cluster";
import { type Argument, Operation } from "./protocol";
import { EngineError, type TableInfo } from "./types";
import type { Version } from "./version";

/** A table as data: the files that it holds, and the calls that would open it again. */
export interface OpenTable {
  files: string[];
  /** What each of its sources was opened with. A combined table has several, and one of Spark's none. */
  sources: Argument[][];
  /** The name that a combined table was asked for under. */
  combinedAs?: string;
  /** The options that its text files were last read with. */
  readAs?: Argument[];
  logged?: boolean;
  /** Of a shared table: whether the page has had it described. */
  shared?: { read: boolean };
  /** Why the engine could not open it again. It is tried once more whenever a statement lacks a table. */
  lost?: string | undefined;
  /** The latest that the engine has described. */
  version?: Version | undefined;
  /** Grows whenever it gets another version or other files. */
  moves?: number;
}

/** Opens a table on a cluster that lacks it. A shared table that was only offered has no description. */
export async function replay(cluster: Cluster, name: string, table: OpenTable): Promise<TableInfo | null> {
  const { logged, shared, sources } = table;
  if (logged) return openLogged(cluster, [name, ...sources.flat()]);
  if (!shared && sources.length > 0) return reopen(cluster, name, table);
  if (shared) {
    // The table must get the name that it had, even if the one that it made way for is closed.
    const [catalog = "", id = "", ownName] = sources.flat();
    await cluster.call(Operation.offer, [name === ownName ? catalog : "", id, name]);
    if (!shared.read) return null;
  }
  return orClose(cluster, name, cluster.call(Operation.refresh, [name]));
}

/** Opens a table of plain files, with its options. */
export async function reopen(cluster: Cluster, name: string, table: OpenTable): Promise<TableInfo> {
  const opened = await openFiles(cluster, name, table);
  return table.readAs ? orClose(cluster, name, cluster.call(Operation.readAs, table.readAs)) : opened;
}

/** A table that is only half as it was must not answer. */
function orClose(cluster: Cluster, name: string, lastStep: Promise<TableInfo>): Promise<TableInfo> {
  return lastStep.catch(async (error: unknown) => {
    await cluster.call(Operation.closeTable, [name]).catch(() => undefined);
    throw error;
  });
}

export async function openLogged(cluster: Cluster, args: Argument[], options?: CallOptions<TableInfo | null>): Promise<TableInfo> {
  const table = await cluster.call(Operation.openLogged, args, options);
  if (!table) throw new EngineError(`${String(args.at(-1))}: its _delta_log or metadata folder is gone, or holds no log`);
  return table;
}

/** A combined table is rebuilt from its sources, since the tables that it was made of may be closed. */
async function openFiles(cluster: Cluster, name: string, { sources, combinedAs }: OpenTable): Promise<TableInfo> {
  if (combinedAs === undefined) return cluster.call(Operation.open, [name, ...sources.flat()]);
  const parts = sources.map((_, i) => `${name}\0${String(i)}`);
  try {
    await Promise.all(sources.map((listing, i) => cluster.call(Operation.open, [parts[i] ?? "", ...listing])));
    return await cluster.call(Operation.combine, [name, combinedAs, parts.length, ...parts]);
  } finally {
    await Promise.allSettled(parts.map((part) => cluster.call(Operation.closeTable, [part])));
  }
}
