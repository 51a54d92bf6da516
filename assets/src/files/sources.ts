import type { TableSource } from "../engine/types";
import type { Origin } from "../tables/origin";
import { discover, type Found } from "./discover";
import { DroppedFolder } from "./dropped-folder";
import { type Folder, ListedFolder } from "./folder";

/** A file or folder to open. Listing or fetching it takes a while, so that starts on demand. */
export interface Openable {
  name: string;
  origin: Origin;
  /** Set for a loose file, which may be a profile. */
  file?: File;
  find(signal: AbortSignal): Promise<Found>;
}

export function openable(source: TableSource, origin: Origin): Openable {
  return { name: source.name, origin, find: () => Promise.resolve({ sources: [source] }) };
}

export function openableFile(file: File): Openable {
  return { ...openable({ name: file.name, folder: false, files: [{ path: file.name, file }] }, { kind: "file", name: file.name }), file };
}

export function openableFolder(folder: Folder): Openable {
  return { name: folder.name, origin: { kind: "folder", name: folder.name }, find: (signal) => discover(folder, signal) };
}

/** Items can be read only during the event that brings them. */
export function openableItems({ items }: DataTransfer): Openable[] {
  return [...items].flatMap((item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return [openableFolder(new DroppedFolder(entry as FileSystemDirectoryEntry))];
    const file = item.getAsFile();
    return file ? [openableFile(file)] : [];
  });
}

/** A file's path is the one that a folder picker gave it, or else its name. Files with a folder in their path open as that folder. */
export function openableFiles(files: Iterable<File>): Openable[] {
  const items: Openable[] = [];
  const folders = new Map<string, ListedFolder>();
  for (const file of files) {
    const [name = "", ...rest] = (file.webkitRelativePath || file.name).split("/").filter((part) => part !== "" && part !== ".");
    if (rest.length === 0) {
      items.push(openableFile(file));
      continue;
    }
    let folder = folders.get(name);
    if (!folder) {
      folder = new ListedFolder(name);
      folders.set(name, folder);
      items.push(openableFolder(folder));
    }
    folder.add(rest, file);
  }
  return items;
}

export async function download(url: string, what: string, signal: AbortSignal | null = null): Promise<Response> {
  const response = await fetch(url, { signal }).catch((cause: unknown) => {
    signal?.throwIfAborted();
    throw new Error(`Could not load ${what}: the server did not answer.`, { cause });
  });
  if (!response.ok) throw new Error(`Could not load ${what}: ${(await response.text()).trim().slice(0, 300) || response.statusText}`);
  return response;
}
