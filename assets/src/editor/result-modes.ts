import type { Engine } from "../engine/types";
import { button, element, fill } from "../ui/dom";
import { showError } from "../ui/notices";
import type { Mode, QueryTab } from "./query-tab";

/** What covers a tab's rows: its chart or its plan. */
export interface Pane {
  readonly element: HTMLElement;
  /** Called when it comes into sight, and then whenever the tab's result may have changed. */
  refresh(): void;
  /** Ends its work, since it is out of sight or the user has cancelled. */
  stop(): void;
  /** Frees what it holds, since its tab is closed. */
  close?(): void;
}

const modeLabels: Record<Mode, string> = { rows: "Rows", chart: "Chart", plan: "Plan" };
export const modes = Object.keys(modeLabels) as Mode[];

const loaders = {
  chart: async (engine: Engine, tab: QueryTab): Promise<Pane> => new (await import("../charts/pane")).ChartPane(engine, tab.outcome),
  plan: async (engine: Engine, tab: QueryTab): Promise<Pane> => new (await import("../plan/pane")).PlanPane(engine, tab),
};

/** The switch between a result's rows, chart and plan, and the place where they appear. */
export class ResultModes {
  private readonly buttons = new Map(modes.map((mode) => [mode, button({}, () => this.choose(mode), modeLabels[mode])]));
  readonly switch = element("div", { class: "segments worded", role: "group", "aria-label": "Show the result as" }, ...this.buttons.values());
  private readonly cover = element("div", { class: "result-cover", hidden: true });
  readonly element = element("div", { class: "sql-results" }, this.cover);
  private readonly panes = new Map<QueryTab, Partial<Record<Mode, Promise<Pane>>>>();
  private tab: QueryTab | null = null;
  private pane: Pane | null = null;

  constructor(private readonly engine: Engine) {}

  /** The other tabs' grids stay in the document, so that they keep their places. */
  show(tabs: readonly QueryTab[], active: QueryTab): void {
    const kept = new Set<Element>([this.cover, ...tabs.map(({ outcome }) => outcome.element)]);
    for (const child of [...this.element.children]) if (!kept.has(child)) child.remove();
    for (const { outcome } of tabs) {
      if (outcome.element.parentElement !== this.element) this.cover.before(outcome.element);
      outcome.element.hidden = outcome !== active.outcome;
    }
    for (const [tab, panes] of this.panes) {
      if (tabs.includes(tab)) continue;
      this.panes.delete(tab);
      for (const loading of Object.values(panes)) loading.then((pane) => pane.close?.(), () => undefined);
    }
    this.tab = active;
    this.choose(active.mode);
  }

  choose(mode: Mode): void {
    const { tab } = this;
    if (!tab) return;
    tab.mode = mode;
    for (const [each, choice] of this.buttons) choice.ariaPressed = String(each === mode);
    this.cover.hidden = mode === "rows";
    if (mode === "rows") {
      this.put(null);
      return;
    }
    const panes = this.panes.get(tab) ?? {};
    this.panes.set(tab, panes);
    const isWanted = (): boolean => this.tab === tab && tab.mode === mode;
    (panes[mode] ??= loaders[mode](this.engine, tab)).then(
      (pane) => {
        if (isWanted()) this.put(pane);
      },
      (cause: unknown) => {
        Reflect.deleteProperty(panes, mode);
        if (isWanted()) this.choose("rows");
        showError(new Error(`The code for the ${mode} could not be downloaded. Check the connection, and reload the page.`, { cause }));
      },
    );
  }

  refresh(tab: QueryTab): void {
    if (tab === this.tab) this.pane?.refresh();
  }

  cancel(): void {
    this.pane?.stop();
  }

  private put(pane: Pane | null): void {
    if (pane !== this.pane) {
      this.pane?.stop();
      this.pane = pane;
      fill(this.cover, pane?.element);
    }
    pane?.refresh();
  }
}
