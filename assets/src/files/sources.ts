import type { TableSource } from "../engine/types";

/** A file or folder to open. Listing or fetching it takes a while, so that starts on demand. */
export interface Openable {
  name: string;
  source(signal: AbortSignal): Promise<TableSource>;
}

export function openable(source: TableSource): Openable {
  return { name: source.name, source: () => Promise.resolve(source) };
}

export function fileSource(file: File): TableSource {
  return { name: file.name, folder: false, files: [{ path: file.name, file }] };
}

/** Files from a folder picker make one table per folder. Any other file is a table of its own. */
export function sourcesOfFiles(files: Iterable<File>): TableSource[] {
  const sources: TableSource[] = [];
  const folders = new Map<string, TableSource>();
  for (const file of files) {
    const slash = file.webkitRelativePath.indexOf("/");
    if (slash < 0) {
      sources.push(fileSource(file));
      continue;
    }
    const name = file.webkitRelativePath.slice(0, slash);
    let folder = folders.get(name);
    if (!folder) {
      folder = { name, folder: true, files: [] };
      folders.set(name, folder);
      sources.push(folder);
    }
    folder.files.push({ path: file.webkitRelativePath.slice(slash + 1), file });
  }
  for (const folder of folders.values()) sortByPath(folder);
  return sources;
}

/** Browsers list a folder in the disk's order, which would make row order a matter of chance. */
export function sortByPath(source: TableSource): void {
  source.files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

export function sample(url: string): Openable {
  const name = url.slice(url.lastIndexOf("/") + 1);
  return {
    name,
    async source(signal) {
      const response = await get(url, "the sample", signal);
      return fileSource(new File([await response.blob()], name));
    },
  };
}

/** The sources that `lakeglass serve` was started with. */
export async function fetchServedSources(url: string): Promise<TableSource[]> {
  const response = await get(url, "the server's tables");
  return (await response.json()) as TableSource[];
}

async function get(url: string, what: string, signal: AbortSignal | null = null): Promise<Response> {
  const response = await fetch(url, { signal }).catch((cause: unknown) => {
    signal?.throwIfAborted();
    throw new Error(`Could not load ${what}: the server did not answer.`, { cause });
  });
  if (!response.ok) throw new Error(`Could not load ${what}: ${(await response.text()).trim().slice(0, 300) || response.statusText}`);
  return response;
}
