import { asError, unlessAborted } from "../errors";
import { download } from "../files/sources";
import { Cluster, type ClusterOptions, NeedsFull, Superseded } from "./cluster";
import { sweepScratch } from "./scratch";
import { SpareTime } from "./spare-time";
import { type Diagnostics, EngineError } from "./types";

/** The address of each build's module. */
export type Builds = Record<Diagnostics["build"], string>;

/** What a new cluster must be given. */
export interface SessionState {
  restore(cluster: Cluster): Promise<void>;
  /** Tries again what `restore` had to leave out, if the error may be for want of it. Resolves to whether anything came back. */
  mend(cluster: Cluster, error: unknown): Promise<boolean>;
}

/** Keeps a cluster running. When one dies, or the full build is needed, the next is given the same state. */
export class Supervisor {
  readonly ready: Promise<void>;
  readonly spareTime = new SpareTime(async () => {
    const { cluster } = this;
    await this.restored.catch(() => undefined);
    return cluster.failure ? null : cluster;
  });
  onDownload: (ended: Promise<void>) => void = () => undefined;
  private build: Diagnostics["build"] = "lean";
  private module: Promise<WebAssembly.Module>;
  private fullModule: Promise<WebAssembly.Module> | undefined;
  private cluster: Cluster;
  private restored: Promise<void>;
  /** The last cluster that was found restored. */
  private connected: Cluster | undefined;
  /** How many calls wait for that. Later ones must not overtake them. */
  private connecting = 0;
  private restarts = 0;

  constructor(private readonly builds: Builds, private readonly options: ClusterOptions, private readonly state: SessionState) {
    this.module = this.downloadLean();
    this.cluster = new Cluster(this.module, options);
    this.ready = this.restored = this.cluster.ready;
    void sweepScratch();
  }

  /** Does some work on a running cluster. If the build changes meanwhile or for its sake, the work starts again on the new one. */
  run<Result>(work: (cluster: Cluster) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return this.spareTime.giveWayTo(() => this.runToEnd(work, signal));
  }

  private async runToEnd<Result>(work: (cluster: Cluster) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    for (;;) {
      try {
        // A call that need not wait is sent at once, so that the engine works while its caller goes on to draw.
        return await work(this.cluster === this.connected && !this.cluster.failure && this.connecting === 0 ? this.cluster : await this.connect());
      } catch (error) {
        if (error instanceof NeedsFull) await this.changeBuild(signal);
        else if (!(error instanceof Superseded) && !(await this.state.mend(this.cluster, error))) throw error;
      }
    }
  }

  private async connect(): Promise<Cluster> {
    if (this.cluster.failure) {
      if (!(this.cluster.failure instanceof Superseded)) this.restarts++;
      this.module = this.module.catch(() => this.downloadLean());
      const next = new Cluster(this.module, this.options);
      this.cluster = next;
      this.restored = next.ready.then(() => this.state.restore(next));
    }
    const { cluster } = this;
    this.connecting++;
    try {
      await this.restored;
    } finally {
      this.connecting--;
    }
    return (this.connected = cluster);
  }

  /** The lean build works on until the full one has compiled. The two never run together, since each may use the whole budget. */
  private async changeBuild(signal: AbortSignal | undefined): Promise<void> {
    const module = (this.fullModule ??= this.downloadFull());
    await (signal ? unlessAborted(module, signal) : module);
    if (this.build === "full") return;
    this.build = "full";
    this.module = module;
    this.cluster.retire();
  }

  private downloadLean(): Promise<WebAssembly.Module> {
    return WebAssembly.compileStreaming(fetch(this.builds.lean));
  }

  private downloadFull(): Promise<WebAssembly.Module> {
    const module = WebAssembly.compileStreaming(download(this.builds.full, "it")).catch((error: unknown) => {
      this.fullModule = undefined;
      throw new EngineError(`This needs the full engine; Parquet, Delta and simpler statements work without it. ${asError(error).message}`);
    });
    this.onDownload(Promise.allSettled([module]).then(() => undefined));
    return module;
  }

  /** Tells the instances that these files are no longer in use. */
  forget(ids: string[]): void {
    this.cluster.forget(ids);
  }

  async diagnostics(): Promise<Diagnostics> {
    const memoryBytes = await this.run((cluster) => cluster.memoryBytes());
    return { workers: this.options.instances.length - 1, restarts: this.restarts, build: this.build, memoryBytes };
  }
}
