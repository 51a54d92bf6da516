import type { PlainSource, TableSource } from "../engine/types";
import type { Version } from "../engine/version";
import { type Folder, type ListedFile, loggedFolder } from "./folder";

const logName = "_delta_log";

/** The tables in something that the user handed over, and the paths in it that are part of none. */
export interface Found {
  sources: TableSource[];
  leftOut?: string[];
  /** Set if these are only some of its tables. */
  partial?: boolean;
}

/** A table in a workbook or a zip goes by its file's name, a slash and its key. */
export function sourceNamed({ sources }: Found, name: string): TableSource | undefined {
  const source = sources.find((each) => each.name === name || name.startsWith(`${each.name}/`));
  return source && { ...source, name };
}

interface Tree {
  folder: Folder;
  /** A logged table's tree has no files and no inner trees. */
  logged: boolean;
  holdsLogged: boolean;
  files: ListedFile[];
  inner: Tree[];
}

/**
 * A folder is one table, unless Delta or Iceberg tables lie below it. Then each of those is a table,
 * and so is each columnar file and each folder of them that lies beside. Text there is more often notes than data.
 */
export async function discover(root: Folder, signal: AbortSignal): Promise<Found> {
  if (root.name === logName) throw new Error(`${logName}: this is only a table's log; open the folder that holds it`);
  const tree = await survey(root, false, signal);
  if (!tree.holdsLogged) return { sources: [plainSource(tree)] };
  const tables: { path: string[]; source: TableSource }[] = [];
  const leftOut: string[] = [];
  const gather = (each: Tree, path: string[]): void => {
    if (each.logged) {
      tables.push({ path, source: { name: each.folder.name, logged: loggedFolder(each.folder) } });
    } else if (each.holdsLogged) {
      for (const inner of each.inner) if (!isHidden(inner.folder.name)) gather(inner, [...path, inner.folder.name]);
      for (const { name, file } of each.files) {
        if (isColumnar(name)) tables.push({ path: [...path, name], source: { name, folder: false, files: [{ path: name, file }] } });
        else if (!isHidden(name)) leftOut.push([...path, name].join("/"));
      }
    } else {
      const source = plainSource(each);
      if (source.files.some((file) => isColumnar(file.path))) tables.push({ path, source });
      else if (source.files.length > 0) leftOut.push(path.join("/") + "/");
    }
  };
  gather(tree, []);
  // bronze/orders and silver/orders become bronze_orders and silver_orders.
  const namesakes = Map.groupBy(tables, ({ source }) => source.name.toLowerCase());
  for (const { path, source } of [...namesakes.values()].filter((group) => group.length > 1).flat()) {
    source.name = [...path.slice(0, -1).map((name) => name.replaceAll(".", "_")), source.name].join("_");
  }
  return { sources: tables.map(({ source }) => source), leftOut: leftOut.map((path) => `${root.name}/${path}`) };
}

async function survey(folder: Folder, hidden: boolean, signal: AbortSignal): Promise<Tree> {
  const logged: Tree = { folder, logged: true, holdsLogged: true, files: [], inner: [] };
  // Asking for the log first spares listing a table's data files. Partitions are many, and rarely tables.
  if (!hidden && !folder.name.includes("=") && (await folder.folder(logName))) return logged;
  const { files, folders } = await folder.list(signal);
  if (!hidden && (folders.some(({ name }) => name === logName) || (await hasIcebergMetadata(folders, signal)))) return logged;
  const inner = await Promise.all(folders.sort(byName).map((each) => survey(each, hidden || isHidden(each.name), signal)));
  return { folder, logged: false, holdsLogged: inner.some((each) => each.holdsLogged), files: files.sort(byName), inner };
}

async function hasIcebergMetadata(folders: Folder[], signal: AbortSignal): Promise<boolean> {
  const listed = await folders.find(({ name }) => name === "metadata")?.list(signal);
  return listed?.files.some(({ name }) => isIcebergMetadata(name)) ?? false;
}

export function isIcebergMetadata(name: string): boolean {
  return /\.metadata\.json(\.gz)?$/.test(name);
}

export function commitPath(version: Version | bigint): string {
  return `${logName}/${String(version).padStart(20, "0")}.json`;
}

function plainSource(root: Tree): PlainSource {
  const source: PlainSource = { name: root.folder.name, folder: true, files: [] };
  const visit = ({ files, inner }: Tree, prefix: string): void => {
    for (const { name, file } of files) source.files.push({ path: prefix + name, file });
    for (const each of inner) visit(each, `${prefix}${each.folder.name}/`);
  };
  visit(root, "");
  return source;
}

/** Browsers list a folder in the disk's order, which would make the order of tables a matter of chance. */
function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : 1;
}

/** The rule of internal/hidden. */
export function isHidden(name: string): boolean {
  return name.startsWith(".") || (name.startsWith("_") && !name.includes("="));
}

/** The extensions of explore/internal/filetype. */
function isColumnar(path: string): boolean {
  return /\.(parquet|parq|pqt?|geoparquet|vortex|vtx|arrows?|feather|ipc)$/i.test(path) && !path.split("/").some(isHidden);
}
