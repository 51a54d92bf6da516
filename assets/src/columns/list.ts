import { element, fill, oncePerFrame } from "../ui/dom";
import { Entry, type ListControl, type Listed } from "./entry";
import type { Wish } from "./profiler";
import type { Study } from "./study";

/** Thousands of columns at once would hold up the page. */
const entriesPerFrame = 150;
/** How many columns out of sight are profiled ahead. */
const entriesAhead = 100;

/** The table of columns. It knows which are in sight. */
export class List {
  readonly element = element("div", { class: "schema", tabindex: 0, role: "group", "aria-label": "Columns" });
  private entries = new Map<Element, Entry>();
  private readonly inSight = new Set<Element>();
  private readonly observer: IntersectionObserver;
  private addMore: (() => void) | null = null;
  private readonly addMoreSoon = oncePerFrame(() => this.addMore?.());

  constructor(onScroll: () => void) {
    const notice = (changes: IntersectionObserverEntry[]): void => {
      for (const { target, isIntersecting } of changes) this.inSight[isIntersecting ? "add" : "delete"](target);
      onScroll();
    };
    this.observer = new IntersectionObserver(notice, { root: this.element, rootMargin: "60px" });
  }

  clear(): void {
    this.observer.disconnect();
    this.inSight.clear();
    this.entries = new Map();
    this.addMore = null;
    fill(this.element);
  }

  show(above: (HTMLElement | false | undefined)[], columns: Listed[], control: ListControl): void {
    this.clear();
    const labels = { place: "#", naming: "Name", type: "Type", spread: "Values", nulls: "NULL", distinct: "Distinct", range: "Range" };
    const head = element("tr", {}, ...Object.entries(labels).map(([name, label]) => element("th", { scope: "col", class: `of-${name}` }, label)));
    const table = element("table", {}, element("thead", {}, head));
    fill(this.element, ...above, columns.length > 0 && table);
    this.addMore = () => {
      for (const listed of columns.slice(this.entries.size, this.entries.size + entriesPerFrame)) {
        const entry = new Entry(listed, control);
        this.entries.set(entry.element, entry);
        this.observer.observe(table.appendChild(entry.element));
      }
      if (this.entries.size < columns.length) this.addMoreSoon();
    };
    this.addMore();
  }

  /** Paints the entries in sight, and says what they and those after them wish for. */
  paint(study: Study | null, mayScan: boolean): [inSight: Wish[], later: Wish[]] {
    const all = [...this.entries.values()];
    const seen = all.filter((entry) => this.inSight.has(entry.element));
    const after = all.findLastIndex((entry) => this.inSight.has(entry.element)) + 1;
    const ahead = seen.length > 0 ? all.slice(after, after + entriesAhead) : [];
    // Whatever has been painted must not keep the figures of another filter, even out of sight.
    for (const entry of all) if (entry.painted || this.inSight.has(entry.element)) entry.paint(study, mayScan);
    const wishes = (entries: Entry[]): Wish[] => (study ? entries.flatMap((entry) => entry.wishes(study, mayScan)) : []);
    return [wishes(seen), wishes(ahead)];
  }
}
