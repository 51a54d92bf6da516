import { PaneWork } from "../editor/pane-work";
import type { QueryTab } from "../editor/query-tab";
import type { Pane } from "../editor/result-modes";
import type { Engine, Parameters } from "../engine/types";
import { withoutPlace } from "../errors";
import { describeFailure } from "../result/failure";
import { blank } from "../ui/blank";
import { button, element, fill, icon } from "../ui/dom";
import { explained, planOf, type Step } from "./steps";
import { drawTree } from "./tree";

interface Query {
  sql: string;
  parameters: Parameters | undefined;
}

/** The plan of the statement at the cursor. Measuring it runs all of it, which the grid seldom has to, so that waits to be asked for. */
export class PlanPane implements Pane {
  private readonly summary = element("p", { class: "hint", role: "status" });
  private readonly measure = button({ class: "button" }, () => this.explain(true), icon("clock"), "Measure");
  private readonly work = new PaneWork(() => {
    if (!this.drawn) fill(this.body, blank("Cancelled", undefined, button({ class: "button small" }, () => this.explain(false), "Plan again")));
  });
  private readonly body = element("div", { class: "plan-body", tabindex: 0, role: "group", "aria-label": "Plan" });
  readonly element = element("div", { class: "pane" }, element("div", { class: "pane-bar" }, this.measure, this.summary, this.work.element), this.body);
  /** Tells one plan from the next. */
  private key: string | null = null;
  private drawn = false;

  constructor(private readonly engine: Engine, private readonly tab: QueryTab) {}

  refresh(): void {
    if (this.key !== this.keyOf(this.query)) this.explain(false);
  }

  stop(): void {
    this.work.cancel();
    if (!this.drawn) this.key = null;
  }

  /** Where the statement has a result, the grid's filters and sorts are part of the plan. */
  private get query(): Query | null {
    const { outcome } = this.tab;
    const next = this.tab.next();
    const query = next && outcome.holds(next) ? (outcome.explorer?.result ?? next) : next;
    return query && { sql: explained(query.sql), parameters: query.parameters };
  }

  private keyOf(query: Query | null): string {
    return JSON.stringify([query, this.tab.outcome.explorer?.revision]);
  }

  private explain(measure: boolean): void {
    const { query } = this;
    const key = this.keyOf(query);
    if (key !== this.key) this.replace(query ? "" : blank("No statement to plan", "Write one above, and choose Plan again."));
    this.key = key;
    this.measure.disabled = !query;
    if (!query) {
      this.work.drop();
      return;
    }
    this.work.start(
      measure ? "Running the whole statement…" : "Planning…",
      (signal) => planOf(this.engine, query.sql, query.parameters, measure, signal),
      (root) => this.draw(root, measure),
      (error) => this.replace(element("div", { class: "failure-bar" }, describeFailure(new Error(withoutPlace(error)), ""))),
    );
  }

  private replace(content: HTMLElement | string): void {
    this.drawn = false;
    this.summary.textContent = "";
    fill(this.body, content);
  }

  private draw(root: Step, measured: boolean): void {
    this.replace(drawTree(root));
    this.drawn = true;
    this.body.scrollLeft = (this.body.scrollWidth - this.body.clientWidth) / 2;
    this.summary.textContent = measured
      ? "Rows flow upwards. The top step has the time of the whole run; each other adds up its tasks, which run side by side."
      : "Runs the whole statement, to show what each step reads and skips.";
  }
}
