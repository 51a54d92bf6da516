import type { Engine } from "./engine/types";
import type { Openable } from "./files/sources";
import { ColumnsPanel } from "./panels/columns";
import { DataPanel } from "./panels/data";
import { SqlPanel } from "./panels/sql";
import { Catalog } from "./tables/catalog";
import { Heading } from "./tables/heading";
import { Sidebar } from "./tables/sidebar";
import { oncePerFrame } from "./ui/dom";
import { plural } from "./ui/format";
import { showError, showWhile } from "./ui/notices";
import { Tabs } from "./ui/tabs";

/** Joins the open tables to the parts of the page that show them. */
export class Workspace {
  private readonly catalog: Catalog;
  private readonly sidebar: Sidebar;
  private readonly heading = new Heading();
  private readonly tabs: Tabs;
  private readonly data: DataPanel;
  private readonly sql: SqlPanel;
  private readonly columns: ColumnsPanel;

  constructor(engine: Engine) {
    this.catalog = new Catalog(engine, () => {
      this.showChosen();
      this.refreshSidebar();
    });
    this.sidebar = new Sidebar(this.catalog, (name) => {
      this.catalog.close(name).catch(showError);
      this.data.forget(name);
    });
    this.sql = new SqlPanel(engine);
    this.data = new DataPanel(engine, (sql) => {
      this.tabs.select("sql");
      this.sql.edit(sql);
    });
    this.columns = new ColumnsPanel((name) => {
      this.tabs.select("data");
      this.data.explorer.focusColumn(name);
    });
    this.tabs = new Tabs(() => this.columns.refresh());
    this.tabs.select("data");
  }

  /** Opens all that it can, and shows a message for each of the rest. */
  async open(items: Openable[]): Promise<{ names: string[]; errors: unknown[] }> {
    const what = items.length === 1 ? (items[0]?.name ?? "") : plural(items.length, "table");
    const outcome = await showWhile(`Opening ${what}…`, (signal) => this.catalog.open(items.map((item) => item.source(signal)), signal));
    outcome.errors.forEach(showError);
    if (outcome.names.length > 0) {
      this.tabs.select("data");
      this.data.explorer.focus();
    }
    return outcome;
  }

  /** Hundreds of files dropped at once would otherwise redraw the list once each. */
  private readonly refreshSidebar = oncePerFrame(() => this.sidebar.refresh());

  private showChosen(): void {
    const table = this.catalog.chosen;
    document.body.setAttribute("data-view", table ? "workspace" : "landing");
    document.title = table ? `${table.name} · Lakeglass` : "Lakeglass";
    this.data.show(table);
    this.columns.show(table?.columns ?? []);
    if (table) {
      this.heading.show(table);
      this.sql.suggest(table.name);
    } else {
      this.sql.clearResult();
    }
  }
}
