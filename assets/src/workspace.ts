import type { Engine } from "./engine/types";
import type { Openable } from "./files/sources";
import type { Renderer } from "./history/renderer";
import { commitRoute, type HistoryTab, rowRoute, tabOf } from "./history/routes";
import { ColumnsPanel } from "./panels/columns";
import { DataPanel } from "./panels/data";
import { type HistoryEvents, HistoryPanel } from "./panels/history";
import { SqlPanel } from "./panels/sql";
import { Catalog } from "./tables/catalog";
import { Heading } from "./tables/heading";
import { Sidebar } from "./tables/sidebar";
import { VersionBar } from "./tables/versions";
import { byId, oncePerFrame } from "./ui/dom";
import { formatCount, plural } from "./ui/format";
import { showError, showNote, showWhile } from "./ui/notices";
import { type TabName, Tabs } from "./ui/tabs";

const maxLeftOutNamed = 5;

/** Joins the open tables to the parts of the page that show them. */
export class Workspace {
  private readonly catalog: Catalog;
  private readonly sidebar: Sidebar;
  private readonly heading = new Heading();
  private readonly versions: VersionBar;
  private readonly tabs: Tabs;
  private readonly data: DataPanel;
  private readonly sql: SqlPanel;
  private readonly columns: ColumnsPanel;
  private readonly histories: Record<HistoryTab, HistoryPanel>;

  constructor(engine: Engine, renderer: Renderer) {
    this.catalog = new Catalog(engine, () => {
      this.showChosen();
      this.refreshSidebar();
    });
    this.sidebar = new Sidebar(this.catalog, (name) => {
      this.catalog.close(name).catch(showError);
      for (const panel of [this.data, ...Object.values(this.histories)]) panel.forget(name);
    });
    this.versions = new VersionBar(this.catalog, (version) => {
      this.showRoute(commitRoute(this.catalog.chosen?.name ?? "", version), this.tabs.selected);
    });
    this.sql = new SqlPanel(engine);
    this.data = new DataPanel(engine, this.editSql, (table, version, columns, cells) => {
      if (table === this.catalog.chosen?.name) this.showRoute(rowRoute(table, version, columns, cells), "data");
    });
    this.columns = new ColumnsPanel((name) => {
      this.tabs.select("data");
      this.data.explorer.focusColumn(name);
    });
    const events: HistoryEvents = {
      onRoute: this.showRoute,
      onVersion: (version) => void this.showVersion(version),
      onSql: this.editSql,
      onLeave: this.bringForward,
    };
    this.histories = { history: new HistoryPanel("history", renderer, events), changes: new HistoryPanel("changes", renderer, events) };
    this.tabs = new Tabs(() => {
      this.columns.refresh();
      this.showAroundTab();
    });
    this.tabs.select("data");
  }

  /** Opens all that it can, and shows a message for each of the rest. */
  async open(items: Openable[], onListed?: (name: string) => void): Promise<{ names: string[]; errors: unknown[] }> {
    const what = items.length === 1 ? (items[0]?.name ?? "") : plural(items.length, "table");
    const listed = (name: string, first: boolean): void => {
      if (first) this.bringForward("data");
      onListed?.(name);
    };
    const outcome = await showWhile(`Opening ${what}…`, (signal) => this.catalog.open(items.map((item) => item.find(signal)), signal, listed));
    outcome.errors.forEach(showError);
    if (outcome.leftOut.length > 0) {
      const more = outcome.leftOut.length - maxLeftOutNamed;
      showNote(`Left out, as neither Delta nor Parquet: ${outcome.leftOut.slice(0, maxLeftOutNamed).join(", ")}${more > 0 ? ` and ${formatCount(more)} more` : ""}`);
    }
    return outcome;
  }

  /** Follows a fragment such as `#table=orders&version=3`, by which the server's views link here. */
  async follow(link: URLSearchParams): Promise<void> {
    const [table, version, sql] = [link.get("table"), link.get("version"), link.get("sql")];
    if (table === null) return;
    if (!this.catalog.tables.some(({ name }) => name === table)) throw new Error(`The link is to the table "${table}", which is not open.`);
    this.catalog.choose(table);
    if (version !== null) {
      if (!/^\d{1,15}$/.test(version)) throw new Error(`The link is to version "${version}", which is not a version's number.`);
      await this.showVersion(Number(version));
    }
    if (sql !== null) this.editSql(sql);
  }

  private readonly bringForward = (tab: TabName): void => {
    this.tabs.select(tab);
    if (tab === "data") this.data.explorer.focus();
    else byId(`tab-${tab}`, HTMLElement).focus();
  };

  private readonly editSql = (sql: string): void => {
    this.tabs.select("sql");
    this.sql.edit(sql);
  };

  private readonly showRoute = (route: string, from: TabName): void => {
    this.histories[tabOf(route)].go(route, from);
    this.tabs.select(tabOf(route));
  };

  private async showVersion(version: number): Promise<void> {
    const place = (): string => `${this.tabs.selected} ${this.catalog.chosen?.name ?? ""}`;
    const start = place();
    // A long log takes a while, and the user may have gone elsewhere by then.
    if ((await this.versions.moveTo({ version })) && place() === start) this.bringForward("data");
  }

  /** Hundreds of files dropped at once would otherwise redraw the list once each. */
  private readonly refreshSidebar = oncePerFrame(() => this.sidebar.refresh());

  private showChosen(): void {
    const { chosen, shown } = this.catalog;
    document.body.setAttribute("data-view", chosen ? "workspace" : "landing");
    document.title = chosen ? `${chosen.name} · Lakeglass` : "Lakeglass";
    this.data.show(shown, shown?.detail?.version !== chosen?.detail?.version);
    this.columns.show(shown);
    this.showAroundTab();
    if (chosen) this.sql.suggest(chosen.name);
    else this.sql.clearResult();
  }

  /** An earlier version holds only for Data and Columns. The other tabs name their versions themselves. */
  private showAroundTab(): void {
    const { chosen, shown } = this.catalog;
    const versioned = this.tabs.selected === "data" || this.tabs.selected === "columns";
    const described = versioned ? shown : chosen;
    if (described) this.heading.show(described);
    this.versions.show(versioned);
    for (const panel of Object.values(this.histories)) panel.show(chosen);
  }
}
