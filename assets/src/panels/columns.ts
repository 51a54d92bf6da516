import { Access } from "../columns/access";
import { ChartSwitch } from "../columns/chart-switch";
import type { Context } from "../columns/context";
import type { Header, Tab } from "../columns/profiles";
import { offerCommands } from "../commands/registry";
import type { TableInfo } from "../engine/types";
import type { HeaderCharts } from "../grid/header-charts";
import { userWork } from "../result/user-work";
import { byId } from "../ui/dom";
import { showError } from "../ui/notices";

/** Column profiles, in the Columns tab and in the header of the Data tab's grid. Their code loads once first rows are on show. */
export class ColumnsPanel {
  private readonly panel = byId("panel-columns", HTMLElement);
  private readonly dataPanel = byId("panel-data", HTMLElement);
  private readonly context: Context;
  private readonly switch: ChartSwitch;
  private table: TableInfo | null = null;
  private loading = false;
  private loaded: { header: Header; tab: Tab } | null = null;
  private slots: Parameters<HeaderCharts["paint"]>[0] = [];

  /** The room is there from the first paint, so that rows do not jump when the charts come. */
  private readonly charts: HeaderCharts = {
    height: 40,
    paint: (slots) => {
      this.slots = slots;
      if (this.loaded) this.loaded.header.paint(slots);
      else if (slots.length > 0 && !userWork.busy) this.load();
    },
  };

  constructor(private readonly onChoose: (name: string) => void, parts: Omit<Context, "access">) {
    this.context = { ...parts, access: new Access(parts.catalog) };
    this.switch = new ChartSwitch(this.context.access, this.refresh);
    parts.explorer.addTool(this.switch.element);
    parts.explorer.changes.listen(this.refresh);
    offerCommands(() => {
      const comparison = this.panel.hidden ? undefined : this.loaded?.tab.comparison;
      return [
        { group: "Columns", label: `${this.switch.on ? "Hide" : "Show"} the charts in the header`, ...(this.table && !this.dataPanel.hidden && { run: () => this.switch.toggle() }) },
        { group: "Columns", label: "Compare profiles with another version", ...(comparison?.possible && { run: () => void comparison.ask().catch(showError) }) },
        { group: "Columns", label: "Select several bars of a histogram", keys: "Shift+→" },
        { group: "Columns", label: "Filter by the selected bars", keys: "Enter" },
      ];
    });
  }

  show(table: TableInfo | null): void {
    this.table = table;
    this.refresh();
  }

  readonly refresh = (): void => {
    const { explorer, catalog } = this.context;
    this.switch.show(catalog.shown);
    const { on } = this.switch;
    this.switch.element.hidden = explorer.applied.counter !== null;
    explorer.showCharts(on ? this.charts : null);
    if (this.table && !this.panel.hidden) this.load();
    this.loaded?.header.follow(on && !this.switch.element.hidden && !this.dataPanel.hidden);
    this.loaded?.tab.follow();
  };

  private load(): void {
    if (this.loading) return;
    this.loading = true;
    const start = ({ Header, Tab }: typeof import("../columns/profiles")): void => {
      this.loaded = { header: new Header(this.context), tab: new Tab(this.panel, this.context, this.onChoose, this.refresh) };
      this.loaded.header.paint(this.slots);
      this.refresh();
    };
    import("../columns/profiles").then(start, () => showError(new Error("Could not load the column profiles. Check the connection, and reload the page.")));
  }
}
