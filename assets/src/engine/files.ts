import type { FileLocation } from "./protocol";
import { causeOf } from "./reader";
import type { SourceFile } from "./types";

interface Entry {
  source: SourceFile;
  location?: Promise<FileLocation>;
  users: number;
}

/** The files of the open tables, by the ids that the engine knows them by. An id is never reused. */
export class Files {
  private readonly entries = new Map<string, Entry>();
  private last = 0;

  add(source: SourceFile): string {
    const id = String(++this.last);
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

  /** Every instance gets the same File, so all of them read one version or fail. */
  locate(id: string): Promise<FileLocation> {
    const entry = this.entries.get(id);
    if (!entry) return Promise.resolve({ error: "its table was closed" });
    return (entry.location ??= resolve(entry.source));
  }
}

async function resolve(source: SourceFile): Promise<FileLocation> {
  if ("url" in source) return { url: new URL(source.url, document.baseURI).href, size: source.size };
  try {
    const file = "slice" in source.file ? source.file : await source.file();
    // The browser notes a file's size and time when first asked, and compares later reads with that.
    return file.size >= 0 ? { file } : { error: "the file cannot be read" };
  } catch (error) {
    return { error: causeOf(error) };
  }
}
