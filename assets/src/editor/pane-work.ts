import { asError } from "../errors";
import { userWork } from "../result/user-work";
import { button, element } from "../ui/dom";

/** A pane's one piece of work, with the means to cancel it. Starting another ends the one before. */
export class PaneWork {
  private readonly label = element("span", { class: "hint" });
  readonly element = element("div", { class: "work", role: "status", hidden: true }, element("span", { class: "spinner" }), this.label, button({ class: "button small" }, () => this.cancel(), "Cancel"));
  private controller: AbortController | null = null;

  constructor(private readonly onCancel: () => void) {}

  start<Result>(label: string, work: (signal: AbortSignal) => Promise<Result>, onResult: (result: Result) => void, onFailure: (error: Error) => void): void {
    this.controller?.abort();
    const controller = new AbortController();
    this.label.textContent = label;
    this.set(controller);
    const end = (report: () => void): void => {
      if (controller.signal.aborted) return;
      this.set(null);
      report();
    };
    work(controller.signal).then((result) => end(() => onResult(result)), (error: unknown) => end(() => onFailure(asError(error))));
  }

  cancel(): void {
    if (!this.controller) return;
    this.drop();
    this.onCancel();
  }

  /** Ends the work without a word. */
  drop(): void {
    this.controller?.abort();
    this.set(null);
  }

  private set(controller: AbortController | null): void {
    this.controller = controller;
    this.element.hidden = !controller;
    userWork.report(this, controller !== null);
  }
}
