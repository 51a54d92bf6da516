// The File System Access API, which only Chromium has in full. Its handles can be stored, and so outlast a reload.
import { type Folder, type ListedFile, nullIfAbsent } from "./folder";

declare global {
  interface DataTransferItem {
    getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
  }
  interface FileSystemHandle {
    queryPermission?(): Promise<PermissionState>;
    requestPermission?(): Promise<PermissionState>;
  }
  interface Window {
    showOpenFilePicker?(options: { multiple: boolean }): Promise<FileSystemFileHandle[]>;
  }
}

export function handleOf(item: DataTransferItem): Promise<FileSystemHandle | null> | undefined {
  // Some releases of Chromium have the method on plain http too, and end the tab that calls it.
  return isSecureContext ? item.getAsFileSystemHandle?.().catch(() => null) : undefined;
}

/** With `ask`, the browser may put the question to the user, which it does only just after a click or a key. */
export async function mayRead(handle: FileSystemHandle, ask: boolean): Promise<boolean> {
  const state = ask ? handle.requestPermission?.() : handle.queryPermission?.();
  return (await state?.catch(() => "prompt")) === "granted";
}

/** Chromium's handles pass over such a file or folder in silence, on every system. "vendor=Acme Inc." is one. */
const unsafeName = /["*:<>?\\|\p{Cc}\p{Cf}\p{Noncharacter_Code_Point}]|^[\s~]|[\s.~]$|\.(lnk|scf|url|\{.*\})$|^(con|prn|aux|nul|com\d|lpt\d|clock\$)(\.|$)/iu;

export function isHiddenFromHandles(path: string): boolean {
  return path.split("/").some((name) => unsafeName.test(name));
}

function explainRefusal(error: unknown): null {
  if (error instanceof TypeError) throw new Error("the browser withholds this name from a folder that it has reopened; close the table, and drop its folder again", { cause: error });
  return nullIfAbsent(error);
}

/** A folder that was kept from an earlier visit. */
export class HandleFolder implements Folder {
  readonly live = true;

  constructor(private readonly handle: FileSystemDirectoryHandle) {}

  get name(): string {
    return this.handle.name;
  }

  async list(signal?: AbortSignal): Promise<{ files: ListedFile[]; folders: Folder[] }> {
    const listed = { files: new Array<ListedFile>(), folders: new Array<Folder>() };
    for await (const entry of this.handle.values()) {
      signal?.throwIfAborted();
      if (entry.kind === "directory") listed.folders.push(new HandleFolder(entry));
      else listed.files.push({ name: entry.name, file: () => entry.getFile() });
    }
    return listed;
  }

  folder(name: string): Promise<Folder | null> {
    return this.handle.getDirectoryHandle(name).then((inner) => new HandleFolder(inner), explainRefusal);
  }

  file(name: string): Promise<File | null> {
    return this.handle.getFileHandle(name).then((inner) => inner.getFile()).catch(explainRefusal);
  }
}
