import type { TableInfo } from "../engine/types";
import { readVersion, type Version } from "../engine/version";
import { asError } from "../errors";
import { exportButton } from "../exports/dialog";
import type { Renderer } from "../history/renderer";
import { type HistoryTab, routeTo, sectionOf } from "../history/routes";
import { describeFailure } from "../result/failure";
import type { Catalog } from "../tables/catalog";
import { button, byId, element, fill, icon, setAttribute, setText } from "../ui/dom";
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

/** The History or the Changes tab: it shows what wasm/views renders, and follows the links in that. */
export class HistoryPanel {
  private table: TableInfo | null = null;
  private readonly trails = new Map<string, Stop[]>();
  /** What the content shows, or is about to. */
  private wanted: Stop | null = null;
  private painted: Stop | null = null;
  private work: AbortController | null = null;

  private readonly panel: HTMLElement;
  private readonly content = element("div", { class: "history-content" });
  private readonly backLabel = element("span");
  private readonly back = button({ class: "button quiet back", hidden: true }, () => this.goBack(), icon("left"), this.backLabel);
  private readonly bar = element("progress", { max: 1, "aria-label": "Progress" });
  private readonly progress = element("div", { class: "work notice pending", role: "status", hidden: true }, "Working…", this.bar, button({ class: "button small" }, () => this.cancel(), "Cancel"));

  constructor(private readonly tab: HistoryTab, private readonly renderer: Renderer, private readonly events: HistoryEvents, readonly catalog?: Catalog) {
    this.panel = byId(`panel-${tab}`, HTMLElement);
    this.panel.append(this.content, this.progress);
    // The version bar has room to spare in these tabs.
    byId("versions", HTMLElement).prepend(this.back);
    this.content.addEventListener("click", this.followLink);
    this.content.addEventListener("submit", this.submit);
    addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !this.panel.hidden) this.cancel();
    });
  }

  /** Called whenever the chosen table or the tab in front changes. A hidden panel does no new work. */
  show(table: TableInfo | null, oneVersion: boolean): void {
    if (table?.name !== this.table?.name || table?.detail?.version !== this.table?.detail?.version) this.clear();
    this.table = table;
    this.showWayBack();
    if (!table || this.panel.hidden) return;
    if (oneVersion) fill(this.content, blank("This guest link has no history or changes", "It is to one version of the table. Ask its sender for a link to every version."));
    else if (table.versioned) this.load(false);
    else fill(this.content, noHistory(table));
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
    this.stopWork();
    this.wanted = this.painted = null;
    fill(this.content);
  }

  private stopWork(): void {
    this.work?.abort();
    this.work = null;
    this.progress.hidden = true;
    this.content.ariaBusy = "false";
  }

  /** Stays on the view that is on show, with its form as the user left it. */
  private cancel(): void {
    if (!this.work) return;
    this.stopWork();
    const trail = this.trail();
    const kept = this.painted ? trail.indexOf(this.painted) : -1;
    if (kept < 0) {
      this.offerRetry("Run again", element("p", {}, "Cancelled"));
      return;
    }
    trail.length = kept + 1;
    this.wanted = this.painted;
    this.showWayBack();
  }

  private offerRetry(label: string, message: HTMLElement): void {
    const retry = (): void => {
      this.clear();
      this.load(true);
    };
    this.painted = null;
    fill(this.content, element("div", { class: "blank" }, message, button({ class: "button small" }, retry, label)));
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
    this.stopWork();
    this.wanted = stop;
    this.showWayBack();
    const { signal } = (this.work = new AbortController());
    this.content.ariaBusy = "true";
    this.progress.hidden = false;
    setAttribute(this.bar, "value", null);
    this.renderer.render(stop.route, { signal, onProgress: ({ fraction }) => setAttribute(this.bar, "value", fraction || null) }).then(
      ({ html }) => {
        if (!signal.aborted) this.paint(stop, html, takeFocus || stop.from !== this.tab);
      },
      (error: unknown) => {
        if (signal.aborted) return;
        this.stopWork();
        this.offerRetry("Try again", describeFailure(asError(error), ""));
      },
    );
  }

  private paint(stop: Stop, html: string, takeFocus: boolean): void {
    this.stopWork();
    this.painted = stop;
    // eslint-disable-next-line no-restricted-properties -- templ has escaped every name and cell, and the CSP runs no inline script.
    this.content.innerHTML = html;
    const asQuery = this.content.querySelector<HTMLElement>("a[data-sql]");
    const sql = asQuery?.dataset.sql ?? "";
    asQuery?.after(exportButton("small", () => ({ name: `${this.table?.name ?? ""}-changes`, open: (signal) => this.renderer.engine.query(sql, { signal }) })));
    if (takeFocus) this.content.querySelector<HTMLElement>("h2[tabindex]")?.focus({ preventScroll: true });
    this.content.firstElementChild?.scrollTo({ top: stop.scrollTop });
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
    if (!(event.target instanceof HTMLFormElement)) return;
    const query = new URLSearchParams();
    new FormData(event.target, event.submitter).forEach((value, name) => {
      if (typeof value === "string") query.append(name, value);
    });
    this.events.onRoute(`${event.target.getAttribute("data-route") ?? ""}?${query.toString()}`, this.tab);
  };
}

function noHistory({ name, error, view }: TableInfo): HTMLElement {
  if (view) return blank(`${name} has no history`, "It is a view. Choose one of the tables that it reads.");
  const hint = error ?? "Plain files keep none. Open a Delta or Iceberg table to see its versions, and the rows that each one changed.";
  return blank(error === undefined ? `${name} has no history` : `${name} cannot be read`, hint);
}

function blank(title: string, hint: string): HTMLElement {
  return element("div", { class: "blank" }, element("p", {}, title), element("span", { class: "hint" }, hint));
}
