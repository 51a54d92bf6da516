import { everyRow } from "../engine/rows";
import type { Engine, WorkOptions } from "../engine/types";
import { asError } from "../errors";
import { download } from "../files/sources";
import { type StartedWorker, startWorker } from "../workers/start";
import type { Failure, FromViews, QueryResult, Rendered, ToViews } from "./protocol";

type Work = WorkOptions & { signal: AbortSignal };

interface Job {
  work: Work;
  settle: (outcome: Rendered | Failure) => void;
}

/** Renders the routes of the History and Changes tabs in a worker, which starts on first use. */
export class Renderer {
  private worker: Promise<StartedWorker<ToViews>> | null = null;
  private readonly jobs = new Map<number, Job>();
  private last = 0;

  constructor(readonly engine: Engine, private readonly workerUrl: string, private readonly wasmUrl: string) {}

  async render(route: string, work: Work): Promise<Rendered> {
    const render = ++this.last;
    const outcome = await new Promise<Rendered | Failure>((settle) => {
      this.jobs.set(render, { work, settle });
      work.signal.addEventListener("abort", () => settle(cancelled));
      (this.worker ??= this.start()).then(
        (worker) => worker.post({ kind: "render", render, route }),
        (error: unknown) => this.stop(asError(error).message),
      );
    });
    this.jobs.delete(render);
    if ("html" in outcome) return outcome;
    throw Object.assign(new Error(), outcome);
  }

  private async start(): Promise<StartedWorker<ToViews>> {
    const module = await WebAssembly.compileStreaming(download(this.wasmUrl, "the history views"));
    const receive = (message: FromViews): void => {
      if (message.kind === "rendered") this.jobs.get(message.render)?.settle(message.outcome);
      else void this.answer(message.render, message.sql).then((outcome) => worker.post({ kind: "rows", query: message.query, outcome }));
    };
    const worker = startWorker<ToViews>(this.workerUrl, "views", receive, (cause) => this.stop(`The history views stopped (${cause}).`));
    worker.post({ kind: "start", module });
    return worker;
  }

  /** The next render starts afresh. */
  private stop(message: string): void {
    this.worker = null;
    for (const { settle } of this.jobs.values()) settle({ name: "Error", message });
  }

  private async answer(render: number, sql: string): Promise<QueryResult | Failure> {
    const work = this.jobs.get(render)?.work;
    if (!work) return cancelled;
    try {
      const cursor = await this.engine.query(sql, { signal: work.signal });
      const { rows } = await cursor.rows(0, everyRow, work).finally(() => cursor.close());
      return { columns: cursor.columns, rows, notices: cursor.notices };
    } catch (error) {
      const { name, message } = asError(error);
      return { name, message };
    }
  }
}

const cancelled: Failure = { name: "AbortError", message: "The work was cancelled." };
