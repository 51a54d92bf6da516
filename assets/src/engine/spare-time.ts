import { isAbort } from "../errors";
import { type Cluster, Superseded } from "./cluster";
import { Operation } from "./protocol";
import type { Cells } from "./rows";
import type { Rows } from "./types";

export interface SpareOptions {
  /** Longer cells are cut. */
  maxCellBytes: number;
  /** How long the engine must have had nothing else to do. */
  lullMs: number;
  signal: AbortSignal;
  /** Called once if the engine has died. The statement waits until some other call has started it again. */
  onStopped?: () => void;
}

const lookAgainMs = 50;

/**
 * Runs statements that nobody waits for, while the engine has nothing else to do. Any other call cancels them, and they start again
 * after it, on the columns that they have cached by then. They never bring in the full build, nor restart an engine that has died.
 */
export class SpareTime {
  private calls = 0;
  private lastCallEnded = -Infinity;
  private turn = new AbortController();

  /** `connect` gives the running cluster, or null if there is none. */
  constructor(private readonly connect: () => Promise<Cluster | null>) {}

  /** Every other use of the engine goes through here. */
  async giveWayTo<Result>(work: () => Promise<Result>): Promise<Result> {
    this.calls++;
    this.turn.abort();
    try {
      return await work();
    } finally {
      this.calls--;
      this.lastCallEnded = performance.now();
    }
  }

  /** A statement's first rows, and how many it has. */
  rows(sql: string, limit: number, options: SpareOptions): Promise<{ rows: Cells[]; total: number }> {
    return this.run(options, async (cluster, signal) => {
      let id = 0;
      const close = (): void => void cluster.call(Operation.closeQuery, [id]).catch(() => undefined);
      await cluster.call(Operation.query, [sql, false, false, 0], { signal, onSent: (call) => (id = call), onLate: close });
      try {
        const { rows, total } = await cluster.call<Rows>(Operation.rows, [id, 0, limit, options.maxCellBytes, -1], { signal });
        return { rows, total: total ?? (await cluster.call<{ total: number }>(Operation.count, [id], { signal })).total };
      } finally {
        close();
      }
    });
  }

  /** The row of a statement that aggregates one table, if footers and logs state it, and otherwise null. It reads no data page. */
  glance(sql: string, options: SpareOptions): Promise<Cells | null> {
    return this.run(options, async (cluster, signal) => {
      const answer = await cluster.call<{ rows?: Cells[] } | null>(Operation.query, [sql, false, false, 0, options.maxCellBytes], { signal });
      return answer?.rows?.[0] ?? null;
    });
  }

  private async run<Result>({ signal, lullMs, onStopped }: SpareOptions, work: (cluster: Cluster, signal: AbortSignal) => Promise<Result>): Promise<Result> {
    for (;;) {
      const cluster = await this.connect();
      signal.throwIfAborted();
      if (!cluster) {
        onStopped?.();
        onStopped = undefined;
      }
      const wait = !cluster || this.calls > 0 ? lookAgainMs : this.lastCallEnded + lullMs - performance.now();
      if (!cluster || wait > 0) {
        await new Promise((resolve) => setTimeout(resolve, wait));
        continue;
      }
      if (this.turn.signal.aborted) this.turn = new AbortController();
      const turn = this.turn.signal;
      try {
        return await work(cluster, AbortSignal.any([signal, turn]));
      } catch (error) {
        if (!(error instanceof Superseded) && !(turn.aborted && isAbort(error))) throw error;
      }
    }
  }
}
