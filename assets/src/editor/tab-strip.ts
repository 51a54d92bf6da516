import { button, element, fill, iconButton } from "../ui/dom";
import type { QueryTab } from "./query-tab";

export interface StripActions {
  select: (tab: QueryTab) => void;
  rename: (tab: QueryTab) => void;
  close: (tab: QueryTab) => void;
}

/** The row of query tabs. They are buttons: the page's own views are its ARIA tabs, and those could not hold a button to close them. */
export class TabStrip {
  readonly element = element("div", { class: "query-tabs", role: "group", "aria-label": "Query tabs" });
  private labels = new Map<QueryTab, HTMLElement>();
  private names = "";

  constructor(private readonly actions: StripActions) {}

  show(tabs: readonly QueryTab[], active: QueryTab): void {
    const names = JSON.stringify(tabs.map(({ name }) => name));
    // Making the buttons anew would take the focus from one, and the second click from a double click.
    if (names !== this.names || tabs.some((tab) => !this.labels.has(tab))) {
      this.names = names;
      this.labels = new Map(tabs.map((tab) => [tab, this.labelFor(tab)]));
      const close = (tab: QueryTab): HTMLElement => iconButton("close", `Close ${tab.name}`, () => this.actions.close(tab));
      fill(this.element, ...tabs.map((tab) => element("div", { class: "query-tab" }, this.labels.get(tab), close(tab))));
    }
    for (const [tab, label] of this.labels) label.ariaCurrent = String(tab === active);
    // Scrolling lays out the whole page, even from a hidden panel.
    if (!this.element.closest("[hidden]")) this.labels.get(active)?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  boxOf(tab: QueryTab): DOMRect {
    return (this.labels.get(tab) ?? this.element).getBoundingClientRect();
  }

  private labelFor(tab: QueryTab): HTMLElement {
    const label = button({ class: "query-name", title: "Double-click or press F2 to rename" }, () => this.actions.select(tab), tab.name);
    label.addEventListener("dblclick", () => this.actions.rename(tab));
    label.addEventListener("keydown", (event) => {
      if (event.key === "F2") this.actions.rename(tab);
    });
    return label;
  }
}
