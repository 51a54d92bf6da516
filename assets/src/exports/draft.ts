import { createPageFile, describe, type PageFile } from "../engine/scratch";
import { element } from "../ui/dom";

/** A larger file goes to the browser's storage, if there is any. */
const mostInMemory = 16 << 20;
/** The browser does not say when it has finished reading a download. */
const keepMs = 10 * 60_000;

/** A file that reaches the user's downloads only once it is whole. */
export class Draft {
  size = 0;
  private parts: Blob[] = [];
  /** Null where the browser has no storage for it. */
  private stored: Promise<PageFile | null> | undefined;

  /** Calls must not overlap. */
  readonly write = async (bytes: Uint8Array<ArrayBuffer>): Promise<void> => {
    this.size += bytes.length;
    const file = this.size > mostInMemory ? await (this.stored ??= createPageFile().catch(() => null)) : null;
    if (!file) {
      this.parts.push(new Blob([bytes]));
      return;
    }
    for (const part of [...this.parts.splice(0), bytes]) await file.writable.write(part).catch(explain);
  };

  async save(name: string): Promise<void> {
    const file = await this.stored;
    await file?.writable.close().catch(explain);
    const whole = new Blob(file ? [await file.handle.getFile()] : this.parts, { type: "application/octet-stream" });
    // A blob that found no room fails only when it is read.
    await whole.slice(-1).arrayBuffer().catch(explain);
    const href = URL.createObjectURL(whole);
    element("a", { href, download: name }).click();
    setTimeout(() => {
      URL.revokeObjectURL(href);
      this.discard();
    }, keepMs);
  }

  discard(): void {
    this.parts = [];
    void this.stored?.then((file) => file?.remove());
  }
}

function explain(cause: unknown): never {
  throw new Error(describe(cause, "the browser has no room left for the file; free some disk space, or use the command line"), { cause });
}
