import { isAbort } from "../errors";
import { type Cluster, Superseded } from "./cluster";
import { Operation } from "./protocol";

type Cells = (string | null)[][];

/** How long the engine must have had nothing else to do. Scrolling and typing leave shorter gaps. */
const lullMs = 300;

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

  /** A statement's first rows, with each cell cut to about `maxCellBytes`. */
  rows(sql: string, limit: number, maxCellBytes: number, signal: AbortSignal): Promise<Cells> {
    return this.run(signal, lullMs, async (cluster, signal) => {
      let id = 0;
      const close = (): void => void cluster.call(Operation.closeQuery, [id]).catch(() => undefined);
      await cluster.call(Operation.query, [sql, false, false, 0], { signal, onSent: (call) => (id = call), onLate: close });
      return (await cluster.call<{ rows: Cells }>(Operation.rows, [id, 0, limit, maxCellBytes, -1], { signal }).finally(close)).rows;
    });
  }

  /** The row of a statement that aggregates one table, if footers and logs state it, and otherwise null. It reads no data page. */
  glance(sql: string, maxCellBytes: number, signal: AbortSignal): Promise<Cells[number] | null> {
    return this.run(signal, 0, async (cluster, signal) => {
      const answer = await cluster.call<{ rows?: Cells } | null>(Operation.query, [sql, false, false, 0, maxCellBytes], { signal });
      return answer?.rows?.[0] ?? null;
    });
  }

  private async run<Result>(signal: AbortSignal, lull: number, work: (cluster: Cluster, signal: AbortSignal) => Promise<Result>): Promise<Result> {
    for (;;) {
      signal.throwIfAborted();
      const cluster = await this.connect();
      const wait = !cluster || this.calls > 0 ? lullMs / 3 : this.lastCallEnded + lull - performance.now();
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
