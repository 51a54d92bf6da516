import { offerCommands } from "../commands/registry";
import type { TableInfo, WorkOptions } from "../engine/types";
import { readVersion, type Version } from "../engine/version";
import { exportButton } from "../exports/dialog";
import type { Comparer } from "../history/compare/comparer";
import type { Renderer } from "../history/renderer";
import { type HistoryTab, isComparison, routeTo, sectionOf } from "../history/routes";
import { Work } from "../history/work";
import type { Catalog } from "../tables/catalog";
import { blank } from "../ui/blank";
import { button, byId, element, fill, icon, isGuest, setText } from "../ui/dom";
import { type TabName, tabLabel } from "../ui/tabs";

export interface HistoryEvents {
  onRoute(route: string, from: TabName): void;
  onVersion(version: Version): void;
  onSql(sql: string): void;
  onLeave(to: TabName): void;
  /** The route on show may have changed. */
  onChange(): void;
}

/** One step of the way through a table's views. */
interface Stop {
  route: string;
  /** The tab that led here. */
  from: TabName;
  scrollTop: number;
}

/** The History or the Changes tab: it shows what wasm/views or the Comparer renders, and follows the links in that. */
export class HistoryPanel {
  private table: TableInfo | null = null;
  private readonly trails = new Map<string, Stop[]>();
  /** What the content shows, or is about to. */
  private wanted: Stop | null = null;
  private painted: Stop | null = null;
  private comparer: Comparer | undefined;
  /** The tables and views that the comparer last saw. */
  private compared: TableInfo[] = [];

  private readonly panel: HTMLElement;
  private readonly work: Work;
  private readonly content: HTMLElement;
  private readonly backLabel = element("span");
  private readonly back = button({ class: "button quiet back", hidden: true }, () => this.goBack(), icon("left"), this.backLabel);

  constructor(private readonly tab: HistoryTab, private readonly renderer: Renderer, private readonly events: HistoryEvents, private readonly catalog: Catalog) {
    this.panel = byId(`panel-${tab}`, HTMLElement);
    this.work = new Work(this.panel, () => this.stayAfterCancel());
    this.content = this.work.content;
    // The version bar has room to spare in these tabs.
    byId("versions", HTMLElement).prepend(this.back);
    this.content.addEventListener("click", this.followLink);
    this.content.addEventListener("submit", this.submit);
    if (tab === "changes") offerCommands(() => [{ group: "Changes", label: "Compare two tables", ...(this.table && !isGuest() && { run: this.startComparing }) }]);
  }

  /** Whether a comparison in front waits for a table, so that opening one should leave it there. */
  get lacksTable(): boolean {
    return !this.panel.hidden && this.painted !== null && this.compares(this.painted) && (this.comparer?.lacksTable ?? false);
  }

  /** Called whenever the chosen table or the tab in front changes. A hidden panel does no new work. */
  show(table: TableInfo | null, oneVersion: boolean): void {
    if (table?.name !== this.table?.name || table?.detail?.version !== this.table?.detail?.version) this.clear();
    this.table = table;
    this.noteTables();
    this.showWayBack();
    if (!table || this.panel.hidden) return;
    if (oneVersion) fill(this.content, blank("This guest link has no history or changes", "It is to one version of the table. Ask its sender for a link to every version."));
    else if (table.versioned || (this.tab === "changes" && !isGuest())) this.load(false);
    else fill(this.content, noHistory(table, this.compareButton()));
  }

  /** A table without versions has no other changes to show. */
  private compares({ route }: Stop): boolean {
    return isComparison(sectionOf(route)) || !this.table?.versioned;
  }

  /** A comparison is out of date once any table has come, gone or changed. */
  private noteTables(): void {
    const now = [...this.catalog.tables, ...this.catalog.views.all].filter((table) => !table.loading);
    if (now.length === this.compared.length && now.every((table, index) => table === this.compared[index])) return;
    this.compared = now;
    if (this.wanted && this.compares(this.wanted)) this.clear();
    this.comparer?.forget();
  }

  private readonly startComparing = (): void => this.events.onRoute(routeTo(this.table?.name ?? "", "compare"), this.tab);

  private compareButton(): HTMLElement | false {
    return !isGuest() && button({ class: "button small" }, this.startComparing, "Compare with another table");
  }

  /** Adds a step. The panel renders it once it is in front. */
  go(route: string, from: TabName): void {
    if (from !== this.tab) this.clear();
    else this.noteScroll();
    this.trail().push({ route, from, scrollTop: 0 });
    if (!this.panel.hidden) this.load(true);
  }

  /** The chosen table's route here, less the table. Null is the tab's first view. */
  get section(): string | null {
    const section = sectionOf(this.trail().at(-1)?.route ?? this.tab);
    return section === this.tab ? null : section;
  }

  /** Goes where a link says. A step already taken is gone back to, so that the browser's Back and this tab's agree. */
  restore(section: string | null): void {
    const [trail, sought] = [this.trail(), section ?? this.tab];
    const index = trail.findLastIndex(({ route }) => sectionOf(route) === sought);
    this.noteScroll();
    if (index < 0) trail.push({ route: routeTo(this.table?.name ?? "", sought), from: this.tab, scrollTop: 0 });
    else trail.length = index + 1;
  }

  forget(name: string): void {
    this.trails.delete(name);
  }

  private trail(): Stop[] {
    const name = this.table?.name ?? "";
    const trail = this.trails.get(name) ?? [{ route: routeTo(name, this.tab), from: this.tab, scrollTop: 0 }];
    this.trails.set(name, trail);
    return trail;
  }

  private goBack(): void {
    const from = this.trail().pop()?.from ?? this.tab;
    if (from === this.tab) {
      this.load(true);
      return;
    }
    this.clear();
    this.events.onLeave(from);
  }

  private noteScroll(): void {
    if (this.painted) this.painted.scrollTop = this.content.firstElementChild?.scrollTop ?? 0;
  }

  private clear(): void {
    this.work.stop();
    this.wanted = this.painted = null;
    fill(this.content);
  }

  /** Stays on the view that is on show, with its form as the user left it. */
  private stayAfterCancel(): void {
    const trail = this.trail();
    const kept = this.painted ? trail.indexOf(this.painted) : -1;
    if (kept < 0) {
      this.offerRetry(null);
      return;
    }
    trail.length = kept + 1;
    this.wanted = this.painted;
    this.showWayBack();
  }

  private offerRetry(error: Error | null): void {
    const retry = (): void => {
      this.clear();
      this.load(true);
    };
    this.painted = null;
    this.work.offerRetry(error, retry);
  }

  private showWayBack(): void {
    const trail = this.trails.get(this.table?.name ?? "") ?? [];
    const from = trail.at(-1)?.from ?? this.tab;
    this.back.hidden = this.panel.hidden !== false || trail.length < 2;
    setText(this.backLabel, from === this.tab ? "Back" : `Back to ${tabLabel(from)}`);
    this.events.onChange();
  }

  private load(takeFocus: boolean): void {
    const stop = this.trail().at(-1);
    if (!stop || stop === this.wanted) return;
    this.wanted = stop;
    this.showWayBack();
    const render = async (signal: AbortSignal, onProgress: NonNullable<WorkOptions["onProgress"]>): Promise<void> => {
      const view = this.compares(stop) ? await this.compare(stop, { signal, onProgress }) : (await this.renderer.render(stop.route, { signal, onProgress })).html;
      if (!signal.aborted) this.paint(stop, view, takeFocus || stop.from !== this.tab);
    };
    this.work.run(render, (error) => this.offerRetry(error));
  }

  private async compare({ route }: Stop, work: WorkOptions & { signal: AbortSignal }): Promise<HTMLElement> {
    const { Comparer } = await import("../history/compare/comparer");
    this.comparer ??= new Comparer(this.renderer.engine, this.catalog, (next) => this.events.onRoute(next, this.tab));
    return this.comparer.render(this.table?.name ?? "", isComparison(sectionOf(route)) ? sectionOf(route) : "", work);
  }

  private paint(stop: Stop, view: HTMLElement | string, takeFocus: boolean): void {
    this.painted = stop;
    if (typeof view === "string") this.paintRendered(view);
    else fill(this.content, view);
    if (takeFocus) this.content.querySelector<HTMLElement>("h2[tabindex]")?.focus({ preventScroll: true });
    this.content.firstElementChild?.scrollTo({ top: stop.scrollTop });
  }

  private paintRendered(html: string): void {
    // eslint-disable-next-line no-restricted-properties -- templ has escaped every name and cell, and the CSP runs no inline script.
    this.content.innerHTML = html;
    const asQuery = this.content.querySelector<HTMLElement>("a[data-sql]");
    const sql = asQuery?.dataset.sql ?? "";
    asQuery?.after(exportButton("small", () => ({ name: `${this.table?.name ?? ""}-changes`, open: (signal) => this.renderer.engine.query(sql, { signal }) })));
    const compare = sectionOf(this.painted?.route ?? "").startsWith("changes") && this.compareButton();
    if (compare) this.content.querySelector(".view-head .actions")?.append(compare);
  }

  private readonly followLink = (event: MouseEvent): void => {
    const link = event.target instanceof Element ? event.target.closest<HTMLElement | SVGElement>("a[data-route], a[data-version], a[data-sql]") : null;
    if (!link) return;
    event.preventDefault();
    const { route, version, sql } = link.dataset;
    if (route !== undefined) this.events.onRoute(route, this.tab);
    else if (sql !== undefined) this.events.onSql(sql);
    else this.events.onVersion(readVersion(version ?? ""));
  };

  private readonly submit = (event: SubmitEvent): void => {
    event.preventDefault();
    if (!(event.target instanceof HTMLFormElement) || !event.target.hasAttribute("data-route")) return;
    const query = new URLSearchParams();
    new FormData(event.target, event.submitter).forEach((value, name) => {
      if (typeof value === "string") query.append(name, value);
    });
    this.events.onRoute(`${event.target.getAttribute("data-route") ?? ""}?${query.toString()}`, this.tab);
  };
}

function noHistory({ name, error, view }: TableInfo, compare: HTMLElement | false): HTMLElement {
  if (view) return blank(`${name} has no history`, "It is a view. Choose one of the tables that it reads.", compare);
  if (error !== undefined) return blank(`${name} cannot be read`, error);
  return blank(`${name} has no history`, "Plain files keep none. Open a Delta or Iceberg table to see its versions, and the rows that each one changed.", compare);
}
