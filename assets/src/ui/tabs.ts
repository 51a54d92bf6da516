import { byId } from "./dom";

export const tabNames = ["data", "sql", "columns", "history", "changes", "layout"] as const;

export type TabName = (typeof tabNames)[number];

export function isTabName(text: string): text is TabName {
  return tabNames.some((name) => name === text);
}

export function tabLabel(name: TabName): string {
  return byId(`tab-${name}`, HTMLElement).textContent;
}

/** The label of the selected tab. */
export function tabInFront(): string {
  return document.querySelector("#tabs [aria-selected=true]")?.textContent ?? "";
}

export class Tabs {
  selected: TabName = "data";

  constructor(private readonly onSelect: (name: TabName) => void) {
    tabNames.forEach((name, index) => {
      const tab = byId(`tab-${name}`, HTMLElement);
      tab.addEventListener("click", () => this.select(name));
      tab.addEventListener("keydown", (event) => {
        const moves: Record<string, number> = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabNames.length, Home: 0, End: -1 };
        const move = moves[event.key];
        const next = move === undefined ? undefined : tabNames.at(move);
        if (!next) return;
        event.preventDefault();
        this.select(next);
        byId(`tab-${next}`, HTMLElement).focus();
      });
    });
  }

  select(chosen: TabName): void {
    this.selected = chosen;
    for (const name of tabNames) {
      const tab = byId(`tab-${name}`, HTMLElement);
      tab.ariaSelected = String(name === chosen);
      tab.tabIndex = name === chosen ? 0 : -1;
      byId(`panel-${name}`, HTMLElement).hidden = name !== chosen;
    }
    this.onSelect(chosen);
  }
}
