import { Broadcast } from "../broadcast";
import type { Stats } from "../engine/types";

/** What a query has read, in the form that the layout procedures take as `reads`. */
export interface Footprint {
  sql: string;
  reads: string;
  stats: Stats;
}

interface Traced {
  /** Null if the engine no longer knows. */
  reads(): Promise<string | null>;
}

/** Scrolling settles many times a second. */
const quietMs = 150;

/**
 * The query that last did work for the user, in Data or SQL. What it read is fetched without waiting to be asked,
 * because the engine forgets that when it changes to its full build, which the Layout tab itself brings about.
 */
class LastQuery {
  readonly changes = new Broadcast();
  private footprint: Footprint | null = null;
  private traced: Traced | null = null;
  private due: (() => Promise<void>) | null = null;
  private fetching = Promise.resolve();
  private timer: number | undefined;

  note(sql: string, cursor: Traced, stats: Stats): void {
    this.due = async () => {
      const reads = await cursor.reads().catch(() => null);
      if (reads === null && cursor === this.traced) return;
      this.traced = cursor;
      this.footprint = reads === null ? null : { sql, reads, stats };
      this.changes.send();
    };
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => void this.get(), quietMs);
  }

  async get(): Promise<Footprint | null> {
    if (this.due) this.fetching = this.fetching.then(this.due);
    this.due = null;
    await this.fetching;
    return this.footprint;
  }
}

export const lastQuery = new LastQuery();
