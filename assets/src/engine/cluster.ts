import { type StartedWorker, startWorker } from "../workers/start";
import type { Files } from "./files";
import {
  type Argument,
  COORDINATOR,
  decodePiece,
  encode,
  type Failure,
  type FromWorker,
  type InstanceSettings,
  Operation,
  type Reply,
  type ToWorker,
} from "./protocol";
import { causeOf } from "./reader";
import { sweepScratch } from "./scratch";
import { EngineError, type TableInfo, type WorkOptions } from "./types";

export interface ClusterOptions {
  workerUrl: string;
  instances: InstanceSettings[];
  files: Files;
  onTable: (table: TableInfo) => void;
}

export interface CallOptions<T> extends WorkOptions {
  /** Told the call's number, which names the cursor that a query opens. */
  onSent?: (call: number) => void;
  /** Gets a result that came although the call was aborted, to undo it. */
  onLate?: (result: T) => void;
  /** The engine sends only a few pieces ahead of the calls to `more`. */
  onPiece?: (bytes: Uint8Array<ArrayBuffer>, rows: number, more: () => void) => void;
}

interface Call {
  options: CallOptions<never>;
  resolve: (result: never) => void;
  reject: (error: Error) => void;
}

/** First rows need only the coordinator, so the workers leave it the processor at first, unless a task is waiting. */
const WORKER_DELAY_MS = 1000;

const decoder = new TextDecoder();

function abortError(): DOMException {
  return new DOMException("The work was cancelled.", "AbortError");
}

/** The lean build's answer to what only the full one can do. */
export class NeedsFull extends Error {}

/** The call's cluster made way for another, which must be asked instead. */
export class Superseded extends Error {}

/** One life of the engine's instances. If any of them dies, all do. */
export class Cluster {
  readonly ready: Promise<void>;
  /** Why the cluster stopped, once it has. */
  failure: Error | null = null;

  /** Those that have been started. */
  private readonly workers: StartedWorker<ToWorker>[] = [];
  private readonly calls = new Map<number, Call>();
  private readonly measuring: ((bytes: number) => void)[][];
  private unstarted: (() => void)[] = [];
  private lastCall = 0;
  private onStarted!: () => void;
  private onFailed!: (error: Error) => void;

  constructor(module: Promise<WebAssembly.Module>, private readonly options: ClusterOptions) {
    this.ready = new Promise((resolve, reject) => {
      this.onStarted = resolve;
      this.onFailed = reject;
    });
    this.measuring = options.instances.map(() => []);
    this.spawn(COORDINATOR);
    module.then(
      (compiled) => {
        this.start(compiled);
      },
      (error: unknown) => {
        this.die(`it did not load: ${causeOf(error)}`);
      },
    );
  }

  private spawn(id: number): void {
    if (this.failure || this.workers[id]) return;
    const name = id === COORDINATOR ? "coordinator" : `worker ${id}`;
    this.workers[id] = startWorker(this.options.workerUrl, name, (message: FromWorker) => this.receive(id, message), (cause) => this.die(cause));
  }

  /** Gives each pair of instances a channel of its own, so that batches never pass through the page. */
  private start(module: WebAssembly.Module): void {
    const { instances } = this.options;
    const channels = instances.map((_, a) => instances.slice(0, a).map(() => new MessageChannel()));
    this.unstarted = instances.map((settings) => () => {
      const a = settings.id;
      this.spawn(a);
      const peers = instances.map((_, b) => channels[a]?.[b]?.port1 ?? channels[b]?.[a]?.port2 ?? null);
      this.post(a, { kind: "start", settings, module, peers }, peers.filter((port) => port !== null));
    });
    this.unstarted.shift()?.();
  }

  private readonly startWorkers = (): void => {
    for (const start of this.unstarted.splice(0)) start();
  };

  private post(to: number, message: ToWorker, transfer: Transferable[] = []): void {
    this.workers[to]?.post(message, transfer);
  }

  private receive(from: number, message: FromWorker): void {
    switch (message.kind) {
      case "started":
        if (from !== COORDINATOR) break;
        this.onStarted();
        setTimeout(this.startWorkers, WORKER_DELAY_MS);
        break;
      case "needsWorkers":
        this.startWorkers();
        break;
      case "message":
        this.dispatch(message.bytes);
        break;
      case "ask":
        void this.options.files.ask(message.question, message.folder, message.paths).then((answers) => {
          this.post(from, { kind: "answers", batch: message.batch, answers });
        });
        break;
      case "measured":
        this.measuring[from]?.shift()?.(message.bytes);
        break;
    }
  }

  private dispatch(message: Uint8Array<ArrayBuffer>): void {
    const piece = decodePiece(message);
    if (piece) {
      this.calls.get(piece.call)?.options.onPiece?.(piece.bytes, piece.rows, () => this.send([piece.call, Operation.more], []));
      return;
    }
    const reply = JSON.parse(decoder.decode(message)) as Reply;
    if ("table" in reply) {
      this.options.onTable(reply.table);
      return;
    }
    const call = this.calls.get(reply.call);
    if (!call) return;
    const aborted = call.options.signal?.aborted ?? false;
    if ("progress" in reply) {
      if (!aborted) call.options.onProgress?.(reply.progress);
      return;
    }
    this.calls.delete(reply.call);
    if ("error" in reply) call.reject(errorOf(reply.error));
    else if (aborted) call.options.onLate?.(reply.result as never);
    else call.resolve(reply.result as never);
  }

  /** Makes way for another build. Calls under way fail with `Superseded`, and leave no effect behind. */
  retire(): void {
    this.stop(new Superseded());
  }

  private die(cause: string): void {
    this.stop(new EngineError(`The engine stopped (${cause}). Your tables stay open; try again.`));
  }

  private stop(failure: Error): void {
    if (this.failure) return;
    this.failure = failure;
    for (const worker of this.workers) worker.end();
    void sweepScratch();
    this.onFailed(this.failure);
    for (const call of this.calls.values()) call.reject(this.failure);
    this.calls.clear();
    for (const measured of this.measuring.flatMap((queue) => queue.splice(0))) measured(0);
  }

  async call<T>(operation: number, args: Argument[], options: CallOptions<T> = {}): Promise<T> {
    const { signal } = options;
    if (signal?.aborted) throw abortError();
    if (this.failure) throw this.failure;
    const id = ++this.lastCall;
    this.send([id, operation], args);
    options.onSent?.(id);
    const done = new AbortController();
    try {
      return await new Promise<T>((resolve, reject) => {
        this.calls.set(id, { options, resolve, reject });
        const abort = (): void => {
          this.send([id, Operation.cancel], []);
          reject(abortError());
        };
        signal?.addEventListener("abort", abort, { signal: done.signal });
      });
    } finally {
      done.abort();
    }
  }

  private send(head: Argument[], args: Argument[]): void {
    const bytes = encode(head.concat(args));
    this.post(COORDINATOR, { kind: "message", bytes }, [bytes.buffer]);
  }

  forget(ids: string[]): void {
    for (const { id } of this.options.instances) this.post(id, { kind: "forget", ids });
  }

  async memoryBytes(): Promise<number> {
    if (this.failure) throw this.failure;
    const sizes = this.measuring.slice(0, this.workers.length).map((queue, id) => {
      this.post(id, { kind: "measure" });
      return new Promise<number>((resolve) => queue.push(resolve));
    });
    return (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0);
  }
}

function errorOf(failure: Failure): Error {
  if (failure.needsFull) return new NeedsFull(failure.message);
  return failure.cancelled ? abortError() : new EngineError(failure.message, failure.place);
}
