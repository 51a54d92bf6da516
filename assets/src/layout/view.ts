import styles from "../../styles/layout.css" with { type: "text" };
import { allNamedRows, count } from "../engine/rows";
import type { Engine, TableInfo } from "../engine/types";
import { Work } from "../history/work";
import type { Catalog } from "../tables/catalog";
import { isOnThisDevice } from "../tables/origin";
import { blank } from "../ui/blank";
import { button, element, fill } from "../ui/dom";
import { plural } from "../ui/format";
import { adoptStyles } from "../ui/styles";
import { quoteName } from "../view/quote";
import { type Footprint, lastQuery } from "./last-query";
import { ListView } from "./list-view";
import { type List, listsAt, needsFooters } from "./lists";
import { describeFiles, filesSql, formatsOf, type Overview, readsCard, sectionsCard } from "./overview";
import { callOf, type Place, titleOf } from "./place";

adoptStyles(styles);

/** How many footers are read without being asked for. Others' files may cost money to read. */
const footersUnasked = { local: 500, remote: 32 };

/** A place that the user has gone into, and the list chosen there. */
interface Step {
  place: Place;
  list?: string;
}

/** The Layout tab's content: a way down from the table to its pages. */
export class LayoutView {
  private readonly work: Work;
  private table: TableInfo | null = null;
  private footprint: Footprint | null = null;
  private trail: Step[] = [];
  private allFooters = false;
  private overview: { key: string; value: Overview } | null = null;
  private list: ListView | null = null;

  constructor(private readonly panel: HTMLElement, private readonly engine: Engine, private readonly catalog: Catalog, private readonly onSql: (sql: string) => void) {
    this.work = new Work(panel, () => this.work.offerRetry(null, () => this.draw()));
  }

  /** Draws anew only if the table or the last query has changed. */
  async refresh(): Promise<void> {
    const footprint = await lastQuery.get();
    const table = this.catalog.shown;
    const sameReads = footprint?.reads === this.footprint?.reads && footprint?.sql === this.footprint?.sql;
    if (table === this.table && sameReads) return;
    if (table !== this.table) {
      [this.trail, this.allFooters] = [[{ place: {} }], false];
      fill(this.work.content);
    }
    [this.table, this.footprint, this.overview] = [table, footprint, null];
    this.draw();
  }

  /** Lets go of a table that is no longer on show. */
  forget(): void {
    if (this.table === this.catalog.shown) return;
    this.table = null;
    this.show(null);
  }

  private show(content: HTMLElement | null, list: ListView | null = null): void {
    this.work.stop();
    this.list?.close();
    this.list = list;
    fill(this.work.content, content);
  }

  private readonly run = (work: (signal: AbortSignal) => Promise<void>): void => {
    this.work.run(work, (error) => this.work.offerRetry(error, () => this.draw(), this.trail.length > 1 && button({ class: "button small" }, () => this.goBack(this.trail.length - 2), "Back")));
  };

  /** `focus` selects what takes the focus afterwards. */
  private draw(focus?: string): void {
    const { table } = this;
    if (!table) this.show(null);
    else if (table.view) this.show(blank(`${table.name} has no layout`, "It is a view, and stores nothing. Choose one of the tables that it reads."));
    else if (this.catalog.onSpark(table.name)) this.show(blank(`${table.name} has no layout here`, "Spark reads its files, and sends only rows. Open its folder to see how it is stored."));
    else if (table.error !== undefined) this.show(blank(`${table.name} cannot be read`, table.error));
    else if (table.loading) this.show(blank(`${table.name} is still opening`, "Its layout appears once its files have been looked at."));
    else this.run((signal) => this.load(table, focus, signal));
  }

  private get from(): string {
    const [name, version] = [quoteName(this.table?.name ?? ""), this.table?.detail?.version];
    return version === undefined || version === this.catalog.chosen?.detail?.version ? name : `${name} VERSION AS OF ${version}`;
  }

  private async overviewOf(table: TableInfo, { partition, file }: Place, signal: AbortSignal): Promise<Overview> {
    const files: Place = { ...(partition !== undefined && { partition }), ...(file !== undefined && { file }) };
    const key = JSON.stringify([files, this.allFooters]);
    if (this.overview?.key === key) return this.overview.value;
    const [reads, parameters] = [this.footprint !== null, this.footprint ? { reads: this.footprint.reads } : undefined];
    const [all = {}] = await allNamedRows(this.engine, filesSql(callOf("files", this.from, files, reads), reads), { signal }, parameters);
    const origin = this.catalog.provenance(table.name)?.origin;
    const footers = count(all, "inspectable");
    const inspects = footers > 0 && (this.allFooters || footers <= footersUnasked[origin && (isOnThisDevice(origin) || origin.kind === "sample") ? "local" : "remote"]);
    const sections = inspects ? await allNamedRows(this.engine, `SELECT * FROM ${callOf("sections", this.from, files, reads)}`, { signal }, parameters) : null;
    signal.throwIfAborted();
    return (this.overview = { key, value: { files: all, sections } }).value;
  }

  private async load(table: TableInfo, focus: string | undefined, signal: AbortSignal): Promise<void> {
    const step = this.trail.at(-1) ?? { place: {} };
    const overview = await this.overviewOf(table, step.place, signal);
    if (count(overview.files, "files") === 0) {
      this.show(blank(`${table.name} has no data files`, "This version of it has no rows."));
      return;
    }
    const lists = listsAt(step.place, overview);
    const chosen = lists.find(({ title }) => title === step.list) ?? lists[0];
    const waits = chosen !== undefined && needsFooters(chosen) && !overview.sections;
    const setting = { engine: this.engine, table: table.name, from: this.from, place: step.place, reads: this.footprint?.reads ?? null, run: this.run, onOpen: this.goInto, onSql: this.onSql };
    const list = chosen && !waits ? new ListView(chosen, setting) : null;
    await list?.load(this.panel.clientWidth, signal).catch((error: unknown) => {
      list.close();
      throw error;
    });

    const whole = step.place.column === undefined && step.place.row_group === undefined;
    const plain = count(overview.files, "inspectable") === 0;
    const scrollTop = focus === "h2" ? 0 : (this.work.content.firstElementChild?.scrollTop ?? 0);
    const view = element(
      "div",
      { class: "lake-view layout" },
      this.heading(table, overview, whole),
      whole && element("div", { class: "cards" }, overview.sections && sectionsCard(overview.sections), readsCard(overview, this.footprint)),
      plain && element("p", { class: "callout", role: "note" }, plainAdvice(overview)),
      chosen && element("section", {}, this.switcher(lists, chosen, step), list?.element ?? this.footerOffer(overview)),
    );
    this.show(view, list);
    view.scrollTop = scrollTop;
    if (focus) view.querySelector<HTMLElement>(focus)?.focus({ preventScroll: true });
  }

  private heading(table: TableInfo, overview: Overview, whole: boolean): HTMLElement {
    const titles = this.trail.map(({ place }, index) => (index === 0 ? table.name : titleOf(place)));
    const crumbs = titles.slice(0, -1).map((title, index) => element("li", {}, button({ class: "link" }, () => this.goBack(index), element("bdi", {}, title))));
    const where = count(overview.files, "files") === 1 ? overview.files.first_file : plural(count(overview.files, "files"), "file");
    return element(
      "div",
      { class: "view-head" },
      element(
        "div",
        {},
        crumbs.length > 0 && element("nav", { "aria-label": "The way here" }, element("ol", { class: "crumbs" }, ...crumbs)),
        element("h2", { tabindex: -1 }, crumbs.length > 0 ? element("bdi", {}, titles.at(-1)) : "How it is stored"),
        element("p", {}, whole ? describeFiles(overview) : `In ${where ?? ""}`),
      ),
    );
  }

  private switcher(lists: List[], chosen: List, step: Step): HTMLElement {
    const choice = (list: List): HTMLElement =>
      button({ "aria-pressed": String(list === chosen) }, () => {
        step.list = list.title;
        this.draw(".modes [aria-pressed=true]");
      }, list.title);
    const modes = lists.length > 1 && element("div", { class: "modes", role: "group", "aria-label": "Divide by" }, ...lists.map(choice));
    return element("div", { class: "section-head" }, element("h3", {}, modes ? "Where the bytes go" : chosen.title), modes);
  }

  private footerOffer({ files }: Overview): HTMLElement {
    const read = (): void => {
      this.allFooters = true;
      this.draw(".modes [aria-pressed=true]");
    };
    const footers = plural(count(files, "inspectable"), "footer");
    return element("div", { class: "callout suggestion" }, element("p", {}, "This is written in each file's footer. To read fewer, open a partition or a file."), button({ class: "button small primary" }, read, `Read ${footers}`));
  }

  private readonly goInto = (place: Place): void => {
    this.trail.push({ place });
    this.draw("h2");
  };

  private goBack(index: number): void {
    this.trail.length = index + 1;
    this.draw("h2");
  }
}

function plainAdvice(overview: Overview): string {
  const formats = overview.files.formats ?? "";
  const advice = "Export the table as Parquet or Vortex to let queries read less.";
  if (formats === "arrow") return `Arrow files state no statistics, so a query can skip columns but no rows. ${advice}`;
  if (["csv", "json", "xlsx"].includes(formats)) return `${formatsOf(overview)} files have no row groups, pages or statistics, so a query has to parse every row that it might need. ${advice}`;
  return "Only Parquet and Vortex files can be looked into.";
}
