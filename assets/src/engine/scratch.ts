// Temporary files in the origin-private file system, for rows that do not fit in memory.
// A file is named after its owner, an engine instance, which holds the Web Lock of that name for as long as it lives.
import { asError, isStorageFull } from "../errors";

/** Workers alone have it, so the DOM's types lack it. */
interface SyncAccessHandle {
  read(into: Uint8Array, options: { at: number }): number;
  write(bytes: Uint8Array, options: { at: number }): number;
  close(): void;
}

interface OpenFile {
  folder: FileSystemDirectoryHandle;
  name: string;
  handle: SyncAccessHandle;
}

/** A number of bytes, or the cause of a failure: the engine cannot catch. */
type Outcome = number | string;

const prefix = "lakeglass-spill-";
const fullForSpills = "the browser's storage for this site is full; free some disk space, or raise the budget with ?memory= in the address";
/** A dead instance's files may stay open a little longer than its lock is held. */
const removalDelaysMs = [0, 100, 1000, 5000];

/** One instance's files. */
export class Scratch {
  private owner: Promise<string> | undefined;
  private readonly files = new Map<number, OpenFile>();
  private last = 0;

  async create(): Promise<number> {
    const folder = await privateFolder();
    const id = ++this.last;
    const name = `${await (this.owner ??= becomeOwner(new Promise(() => undefined)))}.${String(id)}`;
    try {
      const file = (await folder.getFileHandle(name, { create: true })) as FileSystemFileHandle & { createSyncAccessHandle(): Promise<SyncAccessHandle> };
      this.files.set(id, { folder, name, handle: await file.createSyncAccessHandle() });
      return id;
    } catch (error) {
      void remove(folder, name);
      throw new Error(describe(error), { cause: error });
    }
  }

  read(id: number, into: Uint8Array, at: number): Outcome {
    return this.transfer(id, into.length, (handle, done) => handle.read(into.subarray(done), { at: at + done }));
  }

  write(id: number, bytes: Uint8Array, at: number): Outcome {
    const outcome = this.transfer(id, bytes.length, (handle, done) => handle.write(bytes.subarray(done), { at: at + done }));
    // Out of room, a browser may give a wrong count rather than throw.
    return typeof outcome === "number" && outcome !== bytes.length ? fullForSpills : outcome;
  }

  private transfer(id: number, length: number, step: (handle: SyncAccessHandle, done: number) => number): Outcome {
    const file = this.files.get(id);
    if (!file) return "the temporary file is closed";
    try {
      let done = 0;
      for (let moved = 1; moved > 0 && done < length; done += moved) moved = step(file.handle, done);
      return done;
    } catch (error) {
      return describe(error);
    }
  }

  remove(id: number): void {
    const file = this.files.get(id);
    if (!file) return;
    this.files.delete(id);
    file.handle.close();
    void remove(file.folder, file.name);
  }
}

async function privateFolder(): Promise<FileSystemDirectoryHandle> {
  const advice = "or raise the budget with ?memory= in the address";
  if (!isSecureContext) throw new Error(`the browser gives a page on plain http no storage for temporary files; use https or localhost, ${advice}`);
  try {
    return await navigator.storage.getDirectory();
  } catch (cause) {
    throw new Error(`the browser gives this page no storage for temporary files; leave private mode or allow site data, ${advice}`, { cause });
  }
}

function becomeOwner(until: Promise<void>): Promise<string> {
  void sweepScratch();
  const owner = prefix + crypto.randomUUID();
  return new Promise((resolve, reject) => {
    const hold = (): Promise<void> => {
      resolve(owner);
      return until;
    };
    navigator.locks.request(owner, hold).catch(reject);
  });
}

/** A temporary file that the page itself writes. */
export interface PageFile {
  handle: FileSystemFileHandle;
  writable: FileSystemWritableFileStream;
  remove(): Promise<void>;
}

export async function createPageFile(): Promise<PageFile> {
  const folder = await privateFolder();
  const owning = Promise.withResolvers<undefined>();
  const name = await becomeOwner(owning.promise);
  const letGo = (): Promise<void> => remove(folder, name).then(() => owning.resolve(undefined));
  try {
    const handle = await folder.getFileHandle(name, { create: true });
    const writable = await handle.createWritable();
    return { handle, writable, remove: () => writable.abort().then(letGo, letGo) };
  } catch (error) {
    void letGo();
    throw error;
  }
}

export function describe(error: unknown, full = fullForSpills): string {
  return isStorageFull(error) ? full : `the browser's storage for temporary files failed: ${asError(error).message}`;
}

async function remove(folder: FileSystemDirectoryHandle, name: string): Promise<void> {
  for (const delay of removalDelaysMs) {
    if (delay > 0) await new Promise((resolve) => setTimeout(resolve, delay));
    const inUse = await folder.removeEntry(name).then(() => false, (error: unknown) => asError(error).name === "NoModificationAllowedError");
    if (!inUse) return;
  }
}

/** Removes each file that is there now as soon as its owner is gone, which may be at once. It never fails. */
export async function sweepScratch(): Promise<void> {
  try {
    const folder = await privateFolder();
    for await (const name of folder.keys()) {
      if (name.startsWith(prefix)) navigator.locks.request(name.replace(/\..*/, ""), { mode: "shared" }, () => remove(folder, name)).catch(() => undefined);
    }
  } catch {
    // Where there is no storage, nothing was left in it.
  }
}
