import type { TableSource } from "../engine/types";
import type { Origin } from "../tables/origin";
import { discover, type Found } from "./discover";
import { DroppedFolder, openFile } from "./dropped-folder";
import { type Folder, ListedFolder } from "./folder";
import { HandleFolder, handleOf, isHiddenFromHandles } from "./handles";

/** A file or folder to open. Listing or fetching it takes a while, so that starts on demand. */
export interface Openable {
  name: string;
  origin: Origin;
  /** Set for a loose file, which may be a profile. */
  file?: File;
  find(signal: AbortSignal): Promise<Found>;
  /** Finds it as it is now. It is missing where the page got only the files of one moment. */
  findAgain?: ((signal: AbortSignal) => Promise<Found>) | undefined;
  /** What can reach it after a reload, where the browser gives that. */
  handle?: Promise<FileSystemHandle | null> | undefined;
}

export function openable(source: TableSource, origin: Origin): Openable {
  return { name: source.name, origin, find: () => Promise.resolve({ sources: [source] }) };
}

/** `again` gives the file as it is by then. */
export function openableFile(file: File, again?: () => Promise<File>): Openable {
  const source = (now: File): TableSource => ({ name: file.name, folder: false, files: [{ path: file.name, file: now }] });
  const findAgain = again && (async (): Promise<Found> => ({ sources: [source(await again())] }));
  return { ...openable(source(file), { kind: "file", name: file.name }), file, findAgain };
}

function openableFolder(folder: Folder): Openable {
  const find = (signal: AbortSignal): Promise<Found> => discover(folder, signal);
  return { name: folder.name, origin: { kind: "folder", name: folder.name }, find, findAgain: folder.live ? find : undefined };
}

/** Its handle is kept only while that would show every file, or a reload would bring back fewer rows. */
function openableDroppedFolder(entry: FileSystemDirectoryEntry, handle: Openable["handle"]): Openable {
  const whole = openableFolder(new DroppedFolder(entry));
  const find = async (signal: AbortSignal): Promise<Found> => {
    const found = await whole.find(signal);
    if (found.sources.some((source) => "files" in source && source.files.some(({ path }) => isHiddenFromHandles(path)))) item.handle = undefined;
    return found;
  };
  const item: Openable = { ...whole, find, findAgain: find, handle };
  return item;
}

export async function openableHandle(handle: FileSystemHandle): Promise<Openable> {
  const getFile = (): Promise<File> => (handle as FileSystemFileHandle).getFile();
  const item = handle.kind === "file" ? openableFile(await getFile(), getFile) : openableFolder(new HandleFolder(handle as FileSystemDirectoryHandle));
  return { ...item, handle: Promise.resolve(handle) };
}

/** Items can be read only during the event that brings them. */
export function openableItems({ items }: DataTransfer): Openable[] {
  return [...items].flatMap((item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return [openableDroppedFolder(entry as FileSystemDirectoryEntry, handleOf(item))];
    const file = item.getAsFile();
    if (!file) return [];
    return entry ? [{ ...openableFile(file, () => openFile(entry as FileSystemFileEntry)), handle: handleOf(item) }] : [openableFile(file)];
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
