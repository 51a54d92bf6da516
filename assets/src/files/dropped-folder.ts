import { Refused, refusalOf } from "../engine/reader";
import { type Folder, type ListedFile, nullIfAbsent } from "./folder";

/** A folder that was dropped on the page. Each look at it is a round trip to the browser's own process. */
export class DroppedFolder implements Folder {
  readonly live = true;
  /** An entry is only a path, so keeping one hides no change. */
  private readonly folders = new Map<string, Promise<DroppedFolder | null>>();
  private listed = new Map<string, FileSystemFileEntry>();

  constructor(private readonly entry: FileSystemDirectoryEntry) {}

  get name(): string {
    return this.entry.name;
  }

  /** Lists names only. Getting 20,000 Files takes seconds, so the engine asks for each when it needs it. */
  async list(signal?: AbortSignal): Promise<{ files: ListedFile[]; folders: Folder[] }> {
    const files = new Map<string, FileSystemFileEntry>();
    const folders: Folder[] = [];
    const reader = this.entry.createReader();
    // A reader hands out about a hundred entries at a time, and then none.
    for (let entries; (entries = await this.readSome(reader)).length > 0; ) {
      signal?.throwIfAborted();
      for (const entry of entries) {
        if (entry.isDirectory) folders.push(new DroppedFolder(entry as FileSystemDirectoryEntry));
        else files.set(entry.name, entry as FileSystemFileEntry);
      }
    }
    this.listed = files;
    return { files: Array.from(files, ([name, entry]) => ({ name, file: () => openFile(entry) })), folders };
  }

  folder(name: string): Promise<Folder | null> {
    let folder = this.folders.get(name);
    if (!folder) {
      folder = this.find("getDirectory", name).then((entry) => entry && new DroppedFolder(entry as FileSystemDirectoryEntry));
      this.folders.set(name, folder);
      const forget = (): boolean => this.folders.delete(name);
      folder.then((found) => found ?? forget(), forget);
    }
    return folder;
  }

  async file(name: string): Promise<File | null> {
    const entry = this.listed.get(name) ?? (await this.find("getFile", name));
    return entry && openFile(entry as FileSystemFileEntry).catch(nullIfAbsent);
  }

  private find(method: "getFile" | "getDirectory", name: string): Promise<FileSystemEntry | null> {
    return new Promise<FileSystemEntry>((resolve, reject) => this.entry[method](name, {}, resolve, reject)).catch(nullIfAbsent);
  }

  private readSome(reader: FileSystemDirectoryReader): Promise<FileSystemEntry[]> {
    return new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject)).catch((cause: unknown) => {
      const refusal = refusalOf(cause);
      throw new Refused({ ...refusal, error: `${this.entry.fullPath.slice(1)}: the folder could not be listed: ${refusal.error}` });
    });
  }
}

export function openFile(entry: FileSystemFileEntry): Promise<File> {
  return new Promise((resolve, reject) => entry.file(resolve, reject));
}

