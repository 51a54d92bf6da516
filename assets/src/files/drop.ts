import type { TableSource } from "../engine/types";
import { asError } from "../errors";
import { byId } from "../ui/dom";
import { fileSource, type Openable, openable, sortByPath } from "./sources";

/** Makes the whole window a drop target. */
export function acceptDrops(onDrop: (dropped: Openable[]) => void): void {
  const veil = byId("drop-veil", HTMLElement);
  const carriesFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  for (const type of ["dragenter", "dragover"] as const) {
    addEventListener(type, (event) => {
      if (!carriesFiles(event)) return;
      event.preventDefault();
      if (event.dataTransfer) event.dataTransfer.dropEffect = "copy";
      veil.hidden = false;
    });
  }
  veil.addEventListener("dragleave", () => (veil.hidden = true));
  // A drag that ends before it reaches the veil sends it no dragleave.
  veil.addEventListener("pointermove", () => (veil.hidden = true));
  addEventListener("drop", (event) => {
    veil.hidden = true;
    if (!event.dataTransfer || !carriesFiles(event)) return;
    event.preventDefault();
    onDrop([...event.dataTransfer.items].flatMap(readItem));
  });
}

/** Items can be read only during the drop event. */
function readItem(item: DataTransferItem): Openable[] {
  const entry = item.webkitGetAsEntry();
  if (entry?.isDirectory) {
    return [{ name: entry.name, source: (signal) => listFolder(entry as FileSystemDirectoryEntry, signal) }];
  }
  const file = item.getAsFile();
  return file ? [openable(fileSource(file))] : [];
}

/** Lists names only. Getting 20,000 Files takes seconds, so the engine asks for each when it needs it. */
async function listFolder(root: FileSystemDirectoryEntry, signal: AbortSignal): Promise<TableSource> {
  const source: TableSource = { name: root.name, folder: true, files: [] };
  const visit = async (folder: FileSystemDirectoryEntry, prefix: string): Promise<void> => {
    const inner: FileSystemDirectoryEntry[] = [];
    for await (const entries of readEntries(folder, `${root.name}/${prefix}`)) {
      signal.throwIfAborted();
      for (const entry of entries) {
        if (entry.isDirectory) inner.push(entry as FileSystemDirectoryEntry);
        else source.files.push({ path: prefix + entry.name, file: () => openFile(entry as FileSystemFileEntry) });
      }
    }
    await Promise.all(inner.map((each) => visit(each, `${prefix}${each.name}/`)));
  };
  await visit(root, "");
  sortByPath(source);
  return source;
}

/** A reader hands out about a hundred entries at a time, and then none. */
async function* readEntries(folder: FileSystemDirectoryEntry, path: string): AsyncGenerator<FileSystemEntry[]> {
  const reader = folder.createReader();
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => {
      reader.readEntries(resolve, reject);
    }).catch((cause: unknown) => {
      throw new Error(`${path}: the folder could not be listed: ${asError(cause).message}`, { cause });
    });
    if (entries.length === 0) return;
    yield entries;
  }
}

function openFile(entry: FileSystemFileEntry): Promise<File> {
  return new Promise((resolve, reject) => entry.file(resolve, reject));
}
