// Query tabs, history and saved queries are stored formats: every later release must read them. docs/editor.md defines them.
// Each item has a key of its own, so a page never writes over items that it has not changed.
import { isGuest } from "../ui/dom";
import { withStorage } from "../ui/storage";

const formatVersion = 1;

export interface StoredQuery {
  sql: string;
  parameters: Record<string, string>;
  /** In milliseconds since 1970. */
  time: number;
  /** Empty in the history. */
  name: string;
}

/** The stored queries of one kind, by id. An item that is damaged or of another format is never changed or removed. */
export class Shelf {
  private readonly prefix: string;
  /** A guest's page leaves nothing in the browser, and sees nothing of what is there. */
  private readonly unstored = isGuest() ? new Map<string, string>() : null;

  constructor(kind: "tab" | "history" | "saved") {
    this.prefix = `lakeglass.sql.${kind}.`;
  }

  get lasting(): boolean {
    return this.unstored === null;
  }

  /** Oldest first. */
  get all(): (StoredQuery & { id: string })[] {
    const items = this.ids.flatMap((id) => {
      const item = this.get(id);
      return item ? [{ ...item, id }] : [];
    });
    return items.sort((a, b) => a.time - b.time);
  }

  get unreadable(): number {
    return this.ids.filter((id) => !this.get(id)).length;
  }

  /** The item as it is stored, which tells whether another page has written it. */
  raw(id: string): string | null {
    return (this.unstored ? this.unstored.get(id) : withStorage((storage) => storage.getItem(this.prefix + id))) ?? null;
  }

  get(id: string): StoredQuery | null {
    try {
      const { format, name, sql, parameters, time } = JSON.parse(this.raw(id) ?? "") as Record<string, unknown>;
      const isSound = typeof name === "string" && typeof sql === "string" && typeof time === "number" && !Number.isNaN(new Date(time).getTime()) && areTexts(parameters);
      return format === formatVersion && isSound ? { name, sql, parameters, time } : null;
    } catch {
      return null;
    }
  }

  /** Returns what stood in the way, if anything did. */
  put(id: string, { name, sql, parameters, time }: StoredQuery): string | null {
    if (this.raw(id) !== null && !this.get(id)) return "an item of that name is stored that this release cannot read";
    const text = JSON.stringify({ format: formatVersion, name, sql, parameters, time });
    if (this.unstored) this.unstored.set(id, text);
    else withStorage((storage) => storage.setItem(this.prefix + id, text));
    return this.raw(id) === text ? null : "the browser's storage for this site is blocked or full";
  }

  remove(id: string): void {
    if (this.unstored) this.unstored.delete(id);
    else if (this.get(id)) withStorage((storage) => storage.removeItem(this.prefix + id));
  }

  /** Tells of each item that another page writes. */
  watch(onWritten: (id: string) => void): void {
    addEventListener("storage", ({ key, newValue }) => {
      if (this.lasting && key?.startsWith(this.prefix) && newValue !== null) onWritten(key.slice(this.prefix.length));
    });
  }

  private get ids(): string[] {
    if (this.unstored) return [...this.unstored.keys()];
    return (withStorage((storage) => Object.keys(storage)) ?? []).filter((key) => key.startsWith(this.prefix)).map((key) => key.slice(this.prefix.length));
  }
}

function areTexts(value: unknown): value is Record<string, string> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && Object.values(value).every((each) => typeof each === "string");
}

/** Unique among the pages of one browser. */
export function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");
}
