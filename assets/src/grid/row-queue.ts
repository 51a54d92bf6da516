import { setAttribute } from "../ui/dom";

/** However slow the machine, a frame paints this many. */
const leastRows = 1;

export interface RowJob {
  element: HTMLElement;
  /** Which row of which answer it should show. */
  identity: string;
  /** All else that its look depends on, but for its values. */
  look: string;
  /** It cannot wait for another frame. */
  urgent: boolean;
  /** Returns whether every cell had its value. */
  paint(): boolean;
}

/** Paints as many rows as a frame has time for. A row that has to wait is blank rather than show another row's values. */
export class RowQueue {
  private readonly painted = new WeakMap<Element, { identity: string; look: string; whole: boolean; turn: number }>();
  private turn = 0;

  /** `whole` says that no value is missing, and `waiting` that another frame is needed. */
  run(jobs: readonly RowJob[], deadline: number): { whole: boolean; waiting: boolean } {
    const turnOf = ({ element, urgent }: RowJob): number => (urgent ? -1 : (this.painted.get(element)?.turn ?? 0));
    const due = jobs.filter(({ element, identity, look }) => {
      const old = this.painted.get(element);
      return !old?.whole || old.identity !== identity || old.look !== look;
    });
    let [whole, waiting] = [true, false];
    this.turn++;
    // Hidden first, or the first look at the clock would lay out every row that has moved, with its old values.
    for (const { element, identity } of due) setAttribute(element, "data-stale", this.painted.get(element)?.identity === identity ? null : "");
    due.sort((a, b) => turnOf(a) - turnOf(b)).forEach((job, index) => {
      const { element, identity, look } = job;
      if (!waiting && !job.urgent && index >= leastRows && deadline < Infinity) {
        // Layout is most of the cost, so it has to happen before the clock is read.
        element.getBoundingClientRect();
        waiting = performance.now() > deadline;
      }
      if (waiting) return;
      const complete = job.paint();
      setAttribute(element, "data-stale", null);
      this.painted.set(element, { identity, look, whole: complete, turn: this.turn });
      whole &&= complete;
    });
    return { whole: whole && !waiting, waiting };
  }
}
