import { refusalOf } from "./reader";
import type { Answer, FileLocation, LoggedFolder, Question, Refusal, SourceFile } from "./types";

/** Where the server answers for a shared table. */
interface SharedTable {
  relay: string;
}

interface Entry {
  source: SourceFile | LoggedFolder | SharedTable;
  location?: Promise<FileLocation | Refusal>;
  users: number;
}

/**
 * The files and logged folders of the open tables, by the ids that the engine knows them by.
 * What is inside a folder goes by the folder's id, a slash, and its path. An id is never reused.
 */
export class Files {
  private readonly entries = new Map<string, Entry>();
  private last = 0;

  add(source: Entry["source"]): string {
    // explore/instance_remote.go reads the mark.
    const id = `${"remote" in source && source.remote ? "r" : ""}${++this.last}`;
    this.entries.set(id, { source, users: 1 });
    return id;
  }

  retain(ids: string[]): void {
    for (const id of ids) {
      const entry = this.entries.get(id);
      if (entry) entry.users++;
    }
  }

  /** Returns the ids that no table uses any more. */
  release(ids: string[]): string[] {
    return ids.filter((id) => {
      const entry = this.entries.get(id);
      return entry !== undefined && --entry.users === 0 && this.entries.delete(id);
    });
  }

  /** Answers for each of some paths in a folder, or, with no folder, locates each of some files. */
  async ask(question: Question, folder: string | null, paths: string[]): Promise<Answer[]> {
    if (folder === null) return Promise.all(paths.map((id) => this.locate(id)));
    const source = this.entries.get(folder)?.source;
    // Workers ask the server themselves, so all that they need of the page is the address.
    if (source && "relay" in source) return paths.map((path) => ({ url: new URL(source.relay + path, document.baseURI).href, size: -1 }));
    if (!source || !("ask" in source)) return paths.map(() => closed);
    return source.ask(question, paths).catch((error: unknown) => paths.map(() => refusalOf(error)));
  }

  /** Every instance gets the same File, so all of them read one version or fail. */
  private locate(id: string): Promise<FileLocation | Refusal> {
    const entry = this.entries.get(id);
    if (!entry || "ask" in entry.source || "relay" in entry.source) return Promise.resolve(closed);
    return (entry.location ??= resolve(entry.source).catch(refusalOf));
  }
}

const closed: Refusal = { error: "its table was closed" };

async function resolve(source: SourceFile): Promise<FileLocation> {
  if ("url" in source) return { ...source, url: new URL(source.url, document.baseURI).href };
  const file = "slice" in source.file ? source.file : await source.file();
  // The browser notes a file's size and time when first asked, and compares later reads with that.
  return { file, size: file.size };
}
