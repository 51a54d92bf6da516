import type { CallOptions, Cluster } from "./cluster";
import { parameterArguments } from "./parameters";
import { type Argument, Operation } from "./protocol";
import type { Supervisor } from "./supervisor";
import {
  type Column,
  type Cursor,
  EngineError,
  type QueryOptions,
  type Rows,
  type RowsOptions,
  type Stats,
  type StreamOptions,
  type ViewChange,
  type WorkOptions,
} from "./types";

interface Planned {
  columns: Column[];
  notices: string[];
  total: number | null;
  /** The size of the files below the result, or 0. */
  extent: number;
  /** What a statement did to the views, and its one row, which says so. */
  change?: ViewChange & { rows: [[string]] };
}

interface Opened extends Planned {
  cluster: Cluster;
  id: number;
}

type OnChange = (change: ViewChange) => void;

/** The engine changed its build after some rows of a stream had been taken. */
export class Interrupted extends EngineError {}

/** The engine was started again, and would now give other rows than the result has given. */
export class Outdated extends EngineError {}

function release(cluster: Cluster, id: number): void {
  // A cluster that has died holds nothing.
  cluster.call(Operation.closeQuery, [id]).catch(() => undefined);
}

async function open(cluster: Cluster, sql: string, options: QueryOptions, onChange?: OnChange): Promise<Opened> {
  const { preview = false, mayChangeViews = false, parameters = {}, signal } = options;
  let id = 0;
  try {
    const result = await cluster.call<Planned>(Operation.query, [sql, preview, mayChangeViews, ...parameterArguments(parameters)], {
      signal,
      onSent: (call) => (id = call),
      onLate: ({ change }) => {
        if (change) onChange?.(change);
        release(cluster, id);
      },
    });
    if (result.change) onChange?.(result.change);
    return { cluster, id, ...result };
  } catch (error) {
    if (!(error instanceof EngineError) || !error.place) throw error;
    const bytes = new TextEncoder().encode(sql);
    const units = (offset: number): number => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(0, offset)).length;
    throw new EngineError(error.message, { ...error.place, start: units(error.place.start), end: units(error.place.end) });
  }
}

export async function planOnly(cluster: Cluster, sql: string, signal: AbortSignal): Promise<Column[]> {
  const { id, columns } = await open(cluster, sql, { signal });
  release(cluster, id);
  return columns;
}

export function checkCount(name: string, value: number): void {
  if (!Number.isSafeInteger(value) || value < 0) throw new RangeError(`${name} must be a whole number, 0 or more; got ${String(value)}`);
}

/** A result on the coordinator. If the engine restarts or changes its build, it runs its statement again. */
export class EngineCursor implements Cursor {
  readonly columns: Column[];
  readonly notices: string[];
  total: number | null;
  private reopening: Promise<void> | undefined;
  private users = 1;

  /** `mayHaveMoved` says whether a table that the statement reads has had another version or other files since. */
  static async open(supervisor: Supervisor, sql: string, options: QueryOptions, onChange: OnChange, mayHaveMoved: () => boolean): Promise<Cursor> {
    const opened = await supervisor.run((cluster) => open(cluster, sql, options, onChange), options.signal);
    // A statement with an effect must not run again. All that is left of it is its answer.
    const [again, parameters] = opened.change ? ["SELECT :result AS result", { result: opened.change.rows[0][0] }] : [sql, { ...options.parameters }];
    return new EngineCursor(supervisor, options.preview ? { ...opened, extent: 0 } : opened, (cluster) => open(cluster, again, { parameters }), () => !opened.change && mayHaveMoved());
  }

  private constructor(
    private readonly supervisor: Supervisor,
    private opened: Opened,
    private readonly reopen: (cluster: Cluster) => Promise<Opened>,
    private readonly mayHaveMoved: () => boolean,
  ) {
    this.columns = opened.columns;
    this.notices = opened.notices;
    this.total = opened.total;
  }

  async rows(offset: number, limit: number, options: RowsOptions = {}): Promise<Rows> {
    checkCount("offset", offset);
    checkCount("limit", limit);
    const { columns, maxCellBytes = 0 } = options;
    return this.call<Rows>(Operation.rows, [offset, limit, maxCellBytes, columns?.length ?? -1, ...(columns ?? [])], options);
  }

  count(options: WorkOptions = {}): Promise<{ total: number; stats: Stats }> {
    return this.call(Operation.count, [], options);
  }

  async stream(take: (bytes: Uint8Array<ArrayBuffer>) => Promise<void> | void, options: StreamOptions): Promise<{ written: number; guarded: number }> {
    const { offset = 0, limit = -1, columns, format = "", header = true, guard = false } = options;
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, ...(options.signal ? [options.signal] : [])]);
    let taken: Promise<void> | undefined;
    try {
      const result = await this.call<{ total: number | null; written: number; guarded: number }>(
        Operation.stream,
        [offset, limit, 0, columns?.length ?? -1, ...(columns ?? []), format, header, guard],
        {
          ...options,
          signal,
          // A call is sent again after a change of build, and would repeat its rows.
          onSent: () => {
            if (taken) throw new Interrupted("the engine was restarted midway; try again");
          },
          onPiece: (bytes, rows, more) => {
            taken = Promise.resolve(taken).then(async () => {
              signal.throwIfAborted();
              await take(bytes);
              options.onRows?.(rows);
              more();
            });
            taken.catch((error: unknown) => stop.abort(error));
          },
        },
      );
      await taken;
      return result;
    } catch (error) {
      stop.abort(error);
      throw stop.signal.reason;
    }
  }

  private async call<T extends { total: number | null }>(operation: number, args: Argument[], options: CallOptions<T>): Promise<T> {
    const result = await this.supervisor.run(async (cluster) => {
      if (this.opened.cluster !== cluster && !this.closed) await (this.reopening ??= this.recover(cluster));
      if (this.closed) throw new DOMException("The result was closed.", "AbortError");
      return this.opened.cluster.call<T>(operation, [this.opened.id, ...args], options);
    }, options.signal);
    this.total = result.total ?? this.total;
    return result;
  }

  private async recover(cluster: Cluster): Promise<void> {
    try {
      const opened = await this.reopen(cluster);
      const { extent } = this.opened;
      const same = JSON.stringify(opened.columns) === JSON.stringify(this.columns) && (extent === 0 || extent === opened.extent) && !this.mayHaveMoved();
      if (this.closed || !same) release(opened.cluster, opened.id);
      if (!same) throw new Outdated("The engine was restarted and the table has changed since; run the query again.");
      this.opened = opened;
    } finally {
      this.reopening = undefined;
    }
  }

  private get closed(): boolean {
    return this.users <= 0;
  }

  async reads(): Promise<string | null> {
    const { cluster, id } = this.opened;
    return this.closed || cluster.failure ? null : cluster.call<string>(Operation.reads, [id]);
  }

  retain(): Cursor {
    if (!this.closed) this.users++;
    return this;
  }

  close(): void {
    if (--this.users === 0) release(this.opened.cluster, this.opened.id);
  }
}
