import type { Progress } from "../engine/types";
import { asError } from "../errors";
import { describeFailure } from "../result/failure";
import { button, element, fill, setAttribute } from "../ui/dom";

/** A panel's content, and the one piece of work that is making the next. The old content stays, faded, meanwhile. */
export class Work {
  readonly content = element("div", { class: "history-content" });
  private controller: AbortController | null = null;
  private readonly bar = element("progress", { max: 1, "aria-label": "Progress" });
  private readonly progress = element("div", { class: "work notice pending", role: "status", hidden: true }, "Working…", this.bar, button({ class: "button small" }, () => this.cancel(), "Cancel"));

  constructor(panel: HTMLElement, private readonly onCancel: () => void) {
    panel.append(this.content, this.progress);
    addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !panel.hidden) this.cancel();
    });
  }

  run(work: (signal: AbortSignal, onProgress: (progress: Progress) => void) => Promise<void>, onError: (error: Error) => void): void {
    this.stop();
    const { signal } = (this.controller = new AbortController());
    this.content.ariaBusy = "true";
    this.progress.hidden = false;
    setAttribute(this.bar, "value", null);
    work(signal, ({ fraction }) => setAttribute(this.bar, "value", fraction || null)).then(
      () => {
        if (!signal.aborted) this.stop();
      },
      (error: unknown) => {
        if (signal.aborted) return;
        this.stop();
        onError(asError(error));
      },
    );
  }

  stop(): void {
    this.controller?.abort();
    this.controller = null;
    this.progress.hidden = true;
    this.content.ariaBusy = "false";
  }

  /** Without an error, the work was cancelled. */
  offerRetry(error: Error | null, retry: () => void, otherWay: HTMLElement | false = false): void {
    const again = button({ class: "button small" }, retry, error ? "Try again" : "Run again");
    fill(this.content, element("div", { class: "blank" }, error ? describeFailure(error, "") : element("p", {}, "Cancelled"), element("div", { class: "actions" }, again, otherWay)));
  }

  private cancel(): void {
    if (!this.controller) return;
    this.stop();
    this.onCancel();
  }
}
