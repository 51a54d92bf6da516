import { Outdated } from "../engine/cursor";
import { EngineError } from "../engine/types";
import { button, element, fill } from "../ui/dom";
import type { Answer } from "./answer";
import { describeFailure } from "./failure";

/** Says why an answer has no rows, or why no more came. */
export class AnswerMessage {
  readonly failure = element("div", { class: "failure-bar", hidden: true });
  readonly blank = element("div", { class: "blank", hidden: true });
  private shown: Error | string | null = null;
  private answer: Answer | null = null;

  constructor(private readonly onFailure: (error: Error, sql: string) => void, private readonly runAnew: () => void) {}

  /** `empty` gives what to say of a result without rows. */
  show(answer: Answer, empty: () => string): void {
    const stopped = answer.cancelled && !answer.started;
    const message = answer.error ?? (stopped ? "Cancelled" : answer.started && answer.total === 0 ? empty() : null);
    this.answer = answer;
    if (message === this.shown) return;
    this.shown = message;
    const retry = (label: string): HTMLElement => button({ class: "button small" }, () => (message instanceof Outdated ? this.runAnew() : this.answer?.resume()), label);
    // A fault in the statement would only come again.
    const mayPass = answer.columns !== null || !(message instanceof EngineError && message.place);
    this.failure.hidden = !(message instanceof Error);
    this.blank.hidden = typeof message !== "string";
    fill(this.failure, ...(message instanceof Error ? [describeFailure(message, answer.sql), mayPass && retry("Try again")] : []));
    fill(this.blank, ...(typeof message === "string" ? [element("p", {}, message), stopped && retry("Run again")] : []));
    if (message instanceof Error) this.onFailure(message, answer.sql);
  }
}
