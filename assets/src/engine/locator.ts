import type { FromWorker } from "./protocol";
import { Refused } from "./reader";
import type { Answer, Answers, FileLocation, Question } from "./types";

/** It keeps each of the page's tasks short, and each address of the server's within a few kilobytes. */
const LARGEST_BATCH = 128;
/** Of files in logged folders, which may be countless and may each bring up to 32 KiB along. */
const REMEMBERED = 1024;

interface Batch {
  question: Question;
  folder: string | null;
  paths: string[];
  waiting: ((answer: Answer) => void)[];
}

/**
 * A worker's questions to the page about files. Files are asked for on first use, since
 * getting 20,000 of them takes the browser seconds, and one tick's questions travel together.
 */
export class Locator {
  private readonly plain = new Map<string, Promise<FileLocation>>();
  private readonly logged = new Map<string, Promise<FileLocation>>();
  private readonly unsent = new Map<string, Batch>();
  private readonly sent = new Map<number, Batch>();
  private readonly tick = new MessageChannel();
  private lastBatch = 0;

  constructor(private readonly tell: (message: FromWorker) => void) {
    this.tick.port1.onmessage = () => {
      for (const key of [...this.unsent.keys()]) this.send(key);
    };
  }

  async ask<Asked extends Question>(question: Asked, id: string): Promise<Answers[Asked]> {
    const slash = id.indexOf("/");
    const folder = slash < 0 ? null : id.slice(0, slash);
    const key = `${question} ${folder ?? ""}`;
    if (this.unsent.size === 0) this.tick.port2.postMessage(null);
    const batch = this.unsent.get(key) ?? { question, folder, paths: [], waiting: [] };
    this.unsent.set(key, batch);
    const answer = await new Promise<Answer>((resolve) => {
      batch.waiting.push(resolve);
      if (batch.paths.push(id.slice(slash + 1)) === LARGEST_BATCH) this.send(key);
    });
    if (typeof answer === "object" && "error" in answer) throw new Refused(answer);
    return answer as Answers[Asked];
  }

  /** `afresh` looks at a logged folder again: its newest commit may have been half written. */
  locate(id: string, afresh = false): Promise<FileLocation> {
    const known = id.includes("/") ? this.logged : this.plain;
    if (afresh) this.logged.delete(id);
    let location = known.get(id);
    if (!location) {
      location = this.ask("locate", id);
      known.set(id, location);
    }
    if (this.logged.size > REMEMBERED) this.logged.delete(this.logged.keys().next().value ?? "");
    return location;
  }

  /** After a failure: a file of a logged folder may yet arrive, or be put back. */
  doubt(id: string): void {
    this.logged.delete(id);
  }

  forget(ids: string[]): void {
    const gone = new Set(ids);
    for (const id of ids) this.plain.delete(id);
    for (const id of this.logged.keys()) if (gone.has(id.slice(0, id.indexOf("/")))) this.logged.delete(id);
  }

  receive(batch: number, answers: Answer[]): void {
    this.sent.get(batch)?.waiting.forEach((resolve, index) => resolve(answers[index] ?? { error: "the server left a question unanswered" }));
    this.sent.delete(batch);
  }

  private send(key: string): void {
    const batch = this.unsent.get(key);
    if (!batch) return;
    this.unsent.delete(key);
    this.sent.set(++this.lastBatch, batch);
    this.tell({ kind: "ask", batch: this.lastBatch, question: batch.question, folder: batch.folder, paths: batch.paths });
  }
}
