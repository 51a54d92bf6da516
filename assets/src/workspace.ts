import { Broadcast } from "./broadcast";
import type { Engine } from "./engine/types";
import type { Version } from "./engine/version";
import type { Openable } from "./files/sources";
import type { Renderer } from "./history/renderer";
import { commitRoute, type HistoryTab, rowRoute, sectionOf, tabOfSection } from "./history/routes";
import type { Opened } from "./intake";
import { firstScene, type Scene } from "./links/format";
import { prepareScene } from "./links/prepare";
import { ColumnsPanel } from "./panels/columns";
import { DataPanel } from "./panels/data";
import { type HistoryEvents, HistoryPanel } from "./panels/history";
import { LayoutPanel } from "./panels/layout";
import { SqlPanel } from "./panels/sql";
import { hasSpark } from "./spark/access";
import { Catalog } from "./tables/catalog";
import { Heading } from "./tables/heading";
import type { Provenance } from "./tables/origin";
import { Sidebar } from "./tables/sidebar";
import { VersionBar } from "./tables/versions";
import { byId, oncePerFrame } from "./ui/dom";
import { formatCount, plural } from "./ui/format";
import { showError, showNote, showWhile } from "./ui/notices";
import { type TabName, Tabs } from "./ui/tabs";
import { resolveView, specOf } from "./view/spec";
import type { View } from "./view/view";

const maxLeftOutNamed = 5;

/** Joins the open tables to the parts of the page that show them. */
export class Workspace {
  /** Sent whenever the scene may have changed. */
  readonly changes = new Broadcast();
  readonly catalog: Catalog;
  private readonly sidebar: Sidebar;
  private readonly heading = new Heading((name, options) => this.catalog.readAs(name, options));
  private readonly versions: VersionBar;
  private readonly tabs: Tabs;
  private readonly data: DataPanel;
  private readonly sql: SqlPanel;
  private readonly columns: ColumnsPanel;
  private readonly layout: LayoutPanel;
  private readonly histories: Record<HistoryTab, HistoryPanel>;
  /** What tables get when they are next shown. */
  private readonly presets = new Map<string, { view: View; row: number }>();
  private onShow: { name: string; provenance: Provenance | undefined } | null = null;

  constructor(engine: Engine, renderer: Renderer) {
    this.catalog = new Catalog(engine);
    this.catalog.changes.listen(() => {
      this.showChosen();
      this.refreshSidebar();
    });
    this.sidebar = new Sidebar(this.catalog, (name) => this.close(name), this.showColumn);
    this.versions = new VersionBar(this.catalog, (version) => {
      this.showRoute(commitRoute(this.catalog.chosen?.name ?? "", version), this.tabs.selected);
    });
    this.sql = new SqlPanel(engine, this.changes.send, this.catalog);
    this.data = new DataPanel(engine, { onEditSql: this.editSql, onChange: this.changes.send, exportName: () => this.catalog.chosen?.name }, (table, version, columns, cells) => {
      if (table === this.catalog.chosen?.name) this.showRoute(rowRoute(table, version, columns, cells), "data");
    });
    this.columns = new ColumnsPanel(this.showColumn, { engine, catalog: this.catalog, explorer: this.data.explorer });
    const events: HistoryEvents = {
      onRoute: this.showRoute,
      onVersion: (version) => void this.showVersion(version),
      onSql: this.editSql,
      onLeave: this.bringForward,
      onChange: this.changes.send,
    };
    this.histories = { history: new HistoryPanel("history", renderer, events, this.catalog), changes: new HistoryPanel("changes", renderer, events, this.catalog) };
    this.layout = new LayoutPanel(engine, this.catalog, this.editSql);
    this.tabs = new Tabs(() => {
      this.columns.refresh();
      this.showAroundTab();
    });
    this.tabs.select("data");
  }

  /** Opens all that it can, and shows a message for each of the rest. A table on show stays there with `modest`, or if the query or comparison in front lacks a table. */
  async open(items: Openable[], modest = false): Promise<Opened> {
    const what = items.length === 1 ? (items[0]?.name ?? "") : plural(items.length, "table");
    const forQuery = this.tabs.selected === "sql" && this.sql.lacksTable;
    const forComparison = this.histories.changes.lacksTable;
    const onFirst = (name: string): void => {
      if (!(modest || forQuery || forComparison) || !this.catalog.chosen) this.showTable(name);
    };
    const outcome = await showWhile(`Opening ${what}…`, (signal) => this.catalog.open(items, signal, onFirst));
    if (forQuery && outcome.names.length > 0) this.sql.retry();
    outcome.errors.forEach(showError);
    if (outcome.leftOut.length > 0) {
      const more = outcome.leftOut.length - maxLeftOutNamed;
      showNote(`Left out, unless you open them by themselves: ${outcome.leftOut.slice(0, maxLeftOutNamed).join(", ")}${more > 0 ? ` and ${formatCount(more)} more` : ""}`);
    }
    return outcome;
  }

  close(name: string): void {
    this.catalog.close(name).catch(showError);
    this.presets.delete(name);
    for (const panel of [this.data, ...Object.values(this.histories)]) panel.forget(name);
  }

  showTable(name: string): void {
    this.catalog.choose(name);
    this.bringForward("data");
  }

  get tab(): TabName {
    return this.tabs.selected;
  }

  /** The chosen table as the Data tab has it, whichever tab is in front. */
  get tableScene(): Scene {
    const { view, row } = this.data.explorer;
    return { ...firstScene, version: this.catalog.pinnedVersion, options: this.catalog.chosen?.reading?.options ?? {}, view: specOf(view), row };
  }

  get scene(): Scene {
    const tab = this.tabs.selected;
    if (tab === "data") return this.tableScene;
    const scene = { ...this.tableScene, tab, row: 0 };
    if (tab === "sql") return { ...scene, ...this.sql.scene };
    return tab === "history" || tab === "changes" ? { ...scene, section: this.histories[tab].section } : scene;
  }

  /** Shows a scene of an open table, and returns a sentence for each part that it had to leave out. */
  async restore(name: string, scene: Scene, mayRunSql: boolean, signal: AbortSignal): Promise<string[]> {
    const { catalog } = this;
    const { table, version, problems } = await showWhile("Following the link…", (cancel) => prepareScene(catalog, name, scene, AbortSignal.any([signal, cancel])));
    signal.throwIfAborted();
    catalog.chooseAt(name, version);
    const { explorer } = this.data;
    const resolved = resolveView(scene.view, (version ?? table).columns, [...explorer.view.filters.map(({ column }) => column), ...table.columns]);
    if (scene.tab === "history" || scene.tab === "changes") this.histories[scene.tab].restore(scene.section);
    if (scene.tab !== this.tabs.selected) this.bringForward(scene.tab);
    else this.showAroundTab();
    explorer.restore(resolved.view, scene.tab === "data" ? scene.row : null);
    // Only running a statement would tell whether it reaches the cluster.
    if (scene.tab === "sql") await this.sql.restore(scene, mayRunSql && !hasSpark);
    return [...problems, ...resolved.problems];
  }

  /** Gives a table its `tableScene` without bringing it to the front, and returns a sentence for each part left out. */
  async preset(name: string, scene: Scene): Promise<string[]> {
    const { catalog } = this;
    const { table, version, problems } = await prepareScene(catalog, name, scene, new AbortController().signal);
    const resolved = resolveView(scene.view, (version ?? table).columns, table.columns);
    catalog.pin(name, version);
    this.presets.set(name, { view: resolved.view, row: scene.row });
    if (catalog.chosen?.name === name) this.showChosen();
    return [...problems, ...resolved.problems];
  }

  readonly bringForward = (tab: TabName): void => {
    this.tabs.select(tab);
    if (tab === "data") this.data.explorer.focus();
    else byId(`tab-${tab}`, HTMLElement).focus();
  };

  private readonly showColumn = (name: string): void => {
    this.tabs.select("data");
    this.data.explorer.focusColumn(name);
  };

  private readonly editSql = (sql: string): void => {
    this.tabs.select("sql");
    this.sql.edit(sql);
  };

  readonly showRoute = (route: string, from: TabName): void => {
    const tab = tabOfSection(sectionOf(route));
    this.histories[tab].go(route, from);
    this.tabs.select(tab);
  };

  private async showVersion(version: Version): Promise<void> {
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
    const before = this.onShow;
    this.onShow = chosen && !chosen.view ? { name: chosen.name, provenance: this.catalog.provenance(chosen.name) } : null;
    this.data.show(shown, shown?.detail?.version !== chosen?.detail?.version, this.catalog.oneVersion);
    if (before && before.name === this.onShow?.name && before.provenance !== this.onShow.provenance) this.showOtherFiles(before.name);
    const preset = chosen && this.presets.get(chosen.name);
    if (preset && this.presets.delete(chosen.name)) this.data.explorer.restore(preset.view, preset.row);
    this.columns.show(shown);
    this.showAroundTab();
    if (chosen) this.sql.suggest(chosen.name);
    else this.sql.clearResult();
  }

  /** The table on show was read again. The grid keeps its view and its row, and the other tabs start afresh. */
  private showOtherFiles(name: string): void {
    const { explorer } = this.data;
    const { row, view } = explorer;
    explorer.reloadInPlace();
    for (const panel of Object.values(this.histories)) panel.show(null, false);
    if (row === 0 || !this.catalog.chosen?.loading) return;
    // Its first rows may end before that row.
    void this.catalog.whenLoaded(name).then((table) => {
      if (table === this.catalog.chosen && row < table.rows && explorer.view === view) explorer.restore(view, row);
    });
  }

  /** An earlier version holds only for Data, Columns and Layout. The other tabs name their versions themselves. */
  private showAroundTab(): void {
    const { chosen, shown } = this.catalog;
    const versioned = ["data", "columns", "layout"].includes(this.tabs.selected);
    const described = versioned ? shown : chosen;
    if (described) this.heading.show(described, this.catalog.onSpark(described.name));
    this.versions.show(versioned);
    for (const panel of Object.values(this.histories)) panel.show(chosen, this.catalog.oneVersion);
    this.layout.show();
    this.changes.send();
  }
}
