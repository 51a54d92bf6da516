import { asError, withoutPlace } from "../errors";
import { button, element, fill, icon, searchField, setAttribute } from "../ui/dom";
import { listNote } from "../ui/format";
import type { Catalogs } from "./catalogs";
import { nounWithin, tableDepth, tableName } from "./names";

const maxWithoutFilter = 12;
const maxListed = 100;

export interface TreeControl {
  catalogs: Catalogs;
  /** The name of the table on show. */
  current(): string | undefined;
  show(table: string): void;
}

/** The cluster, a catalog or a schema in the sidebar. It lists what it holds when it is unfolded. */
export class Branch {
  readonly toggle: HTMLElement;
  readonly body = element("div", { class: "spark-branch", hidden: true });
  private readonly list: HTMLElement;
  private readonly filter: HTMLInputElement;
  private readonly noun: string;
  private readonly branches = new Map<string, Branch>();
  private tables = new Map<string, HTMLElement>();
  private names: string[] | null = null;
  private listing: Promise<string[]> | null = null;

  constructor(label: string, private readonly path: readonly string[], private readonly control: TreeControl) {
    this.noun = nounWithin(path);
    this.toggle = button({ class: "spark-entry", "aria-expanded": "false", title: label }, () => this.unfold(this.body.hidden !== false), icon("next"), element("span", {}, label));
    this.list = element("ul", { "aria-label": `The ${this.noun}s of ${label}` });
    this.filter = searchField(`Find a ${this.noun} of ${label}`, `Find a ${this.noun}`);
    this.filter.addEventListener("input", () => this.draw());
    this.filter.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.list.querySelector("button")?.click();
    });
  }

  unfold(unfolded: boolean): void {
    this.body.hidden = !unfolded;
    this.toggle.ariaExpanded = String(unfolded);
    if (unfolded && !this.listing) void this.load();
  }

  /** Lists again what is unfolded, and the rest when it next is. */
  refresh(): void {
    this.listing = null;
    if (this.body.hidden) this.forget();
    else void this.load();
  }

  markCurrent(): void {
    for (const [name, entry] of this.tables) setAttribute(entry, "aria-current", name === this.control.current() || null);
    for (const branch of this.branches.values()) branch.markCurrent();
  }

  private forget(): void {
    this.names = null;
    this.branches.clear();
  }

  private async load(): Promise<void> {
    const listing = (this.listing = this.control.catalogs.within(this.path));
    const first = this.names === null;
    if (first) fill(this.body, element("p", { class: "hint listing", role: "status" }, element("span", { class: "spinner" }), `Listing ${this.noun}s…`));
    const outcome = await listing.catch(asError);
    if (listing !== this.listing) return;
    if (outcome instanceof Error) {
      this.showFailure(outcome);
      return;
    }
    for (const [name, branch] of this.branches) {
      if (outcome.includes(name)) branch.refresh();
      else this.branches.delete(name);
    }
    // Drawing the same again would drop the focus.
    if (JSON.stringify(outcome) === JSON.stringify(this.names)) return;
    this.names = outcome;
    if (outcome.length <= maxWithoutFilter) this.filter.value = "";
    fill(this.body, outcome.length > maxWithoutFilter && this.filter, this.list);
    this.draw();
    if (first && outcome.length === 1) this.branches.values().next().value?.unfold(true);
  }

  private showFailure(error: Error): void {
    this.forget();
    this.listing = null;
    const retry = (): void => {
      // The button is about to go.
      this.toggle.focus();
      void this.load();
    };
    fill(this.body, element("div", { class: "profile-failure" }, element("p", { role: "alert" }, withoutPlace(error)), button({ class: "button small" }, retry, "Try again")));
  }

  private draw(): void {
    const sought = this.filter.value.trim().toLowerCase();
    const found = (this.names ?? []).filter((name) => name.toLowerCase().includes(sought));
    const none = sought === "" ? `No ${this.noun}s` : `No ${this.noun} matches`;
    const note = listNote(found.length, maxListed, none);
    this.tables = new Map();
    fill(this.list, ...found.slice(0, maxListed).map((name) => this.itemOf(name)), note && element("li", { class: "hint" }, note));
    this.markCurrent();
  }

  private itemOf(name: string): HTMLElement {
    const path = [...this.path, name];
    if (path.length < tableDepth) {
      const branch = this.branches.get(name) ?? new Branch(name, path, this.control);
      this.branches.set(name, branch);
      return element("li", {}, branch.toggle, branch.body);
    }
    const table = tableName(path);
    const entry = button({ class: "spark-entry", title: table }, () => this.control.show(table), icon("table"), element("span", {}, name));
    this.tables.set(table, entry);
    return element("li", {}, entry);
  }
}
