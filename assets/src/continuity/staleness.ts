// Tells whether a table has moved on since it was opened. None of this goes through the engine, so it changes no answer.
import type { LoggedFolder, PlainSource, SourceFile } from "../engine/types";
import type { Version } from "../engine/version";
import { commitPath, type Found, isHidden, isIcebergMetadata, sourceNamed } from "../files/discover";
import type { Openable } from "../files/sources";
import { askServer } from "../server";
import type { Provenance } from "../tables/origin";

/** Each look at a file is a round trip to the browser's own process. */
const maxFilesChecked = 64;

/** The table's files as they are now, found in `items`. */
export async function currentSources({ sources }: Provenance, items: Openable[], find: (item: Openable) => Promise<Found>): Promise<PlainSource[]> {
  const found = new Map([...new Set(items)].map((item) => [item, find(item)]));
  await Promise.all(found.values());
  return Promise.all(
    sources.map(async ({ name }, index) => {
      const within = items[index] && (await found.get(items[index]));
      const source = within && sourceNamed(within, name);
      if (!source || !("files" in source)) throw new Error(`${name} is no longer the kind of table that it was; close it and open it again`);
      return source;
    }),
  );
}

export function canFindAgain({ items }: Provenance): boolean {
  return items.every(({ findAgain }) => findAgain);
}

export function findAgain(item: Openable, signal: AbortSignal): Promise<Found> {
  return item.findAgain?.(signal) ?? item.find(signal);
}

/** `since` is when the table was opened, in milliseconds since 1970. */
export async function filesChanged(provenance: Provenance, since: number, signal: AbortSignal): Promise<boolean> {
  const before = filesOf(provenance.sources.filter((source) => "files" in source));
  if (!canFindAgain(provenance)) return (await Promise.all(spread(before).map(isUnreadable))).includes(true);
  const now = filesOf(await currentSources(provenance, provenance.items, (item) => findAgain(item, signal)));
  // The address of a file on the server changes with the file, and one on the web comes with its version.
  const stated = (file: SourceFile | undefined): string | undefined => (file && "url" in file ? JSON.stringify(file) : file?.path);
  if (now.length !== before.length || now.some((file, index) => stated(file) !== stated(before[index]))) return true;
  const rewritten = spread([...now.entries()]).map(async ([index, file]) => {
    const old = before[index];
    if (!old || "url" in old || "url" in file) return false;
    const { size, lastModified } = "slice" in file.file ? file.file : await file.file();
    // A folder's files are opened only when they are needed, so there is no earlier state to compare with.
    return "slice" in old.file ? size !== old.file.size || lastModified !== old.file.lastModified : lastModified > since && lastModified <= Date.now();
  });
  return (await Promise.all(rewritten)).includes(true);
}

function filesOf(sources: PlainSource[]): SourceFile[] {
  return sources.flatMap(({ folder, files }) => (folder ? files.filter(({ path }) => !path.split("/").some(isHidden)) : files));
}

function spread<Item>(all: Item[]): Item[] {
  const stride = Math.ceil(all.length / maxFilesChecked);
  return all.filter((_, index) => index % stride === 0);
}

/** A browser refuses to read a picked file that has changed. */
async function isUnreadable(file: SourceFile): Promise<boolean> {
  if ("url" in file || !("slice" in file.file)) return false;
  return file.file.slice(0, 1).arrayBuffer().then(() => false, (error: unknown) => error instanceof Error && error.name === "NotReadableError");
}

export async function hasCommitAfter(folder: LoggedFolder, version: Version | undefined): Promise<boolean> {
  const next = version === undefined ? 0n : BigInt(version) + 1n;
  const [modified] = await folder.ask("modified", [commitPath(next)]);
  return typeof modified === "number";
}

/** internal/resolver is the other side. */
export async function latestSharedVersion(url: string): Promise<bigint> {
  const answer = await (await askServer(`${url}?ask=version`)).text();
  return BigInt(/"version":(\d+)/.exec(answer)?.[1] ?? -1);
}

/** Each commit to an Iceberg table adds one, under a name that cannot be foreseen. */
export async function metadataFiles(folder: LoggedFolder): Promise<string[]> {
  const [names] = await folder.ask("list", ["metadata"]);
  if (!Array.isArray(names)) throw new Error("the table's metadata cannot be listed");
  return names.filter((name) => isIcebergMetadata(name) && !isHidden(name));
}
