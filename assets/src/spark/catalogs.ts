import { allRows } from "../engine/rows";
import type { Engine } from "../engine/types";
import { quoteName } from "../view/quote";
import { nounWithin, tableDepth } from "./names";

const collator = new Intl.Collator("en", { numeric: true });

/** The names on the cluster, for the tree and for completion. Each level is listed when it is first wanted. */
export class Catalogs {
  private readonly listings = new Map<string, Promise<string[]>>();

  constructor(private readonly engine: Engine) {}

  /** The empty path holds the catalogs. A failure is not kept. */
  within(path: readonly string[]): Promise<string[]> {
    const key = JSON.stringify(path);
    const known = this.listings.get(key);
    if (known) return known;
    const listing = this.list(path);
    this.listings.set(key, listing);
    listing.catch(() => this.listings.delete(key));
    return listing;
  }

  forget(): void {
    this.listings.clear();
  }

  private async list(path: readonly string[]): Promise<string[]> {
    if (path.length >= tableDepth) return [];
    const sql = `SHOW ${nounWithin(path).toUpperCase()}S IN ${["spark", ...path.map(quoteName)].join(".")}`;
    const rows = await allRows(this.engine, sql, {});
    // A table's row starts with its schema.
    return rows.map((row) => row[path.length === tableDepth - 1 ? 1 : 0] ?? "").sort(collator.compare);
  }
}
