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
    showDirectoryPicker?(): Promise<FileSystemDirectoryHandle>;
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

/** A folder that was picked, or kept from an earlier visit. */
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
    return this.handle.getDirectoryHandle(name).then((inner) => new HandleFolder(inner), nullIfAbsent);
  }

  file(name: string): Promise<File | null> {
    return this.handle.getFileHandle(name).then((inner) => inner.getFile()).catch(nullIfAbsent);
  }
}
