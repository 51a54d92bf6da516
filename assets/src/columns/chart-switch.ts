import type { TableInfo } from "../engine/types";
import { button, element, icon, setAttribute } from "../ui/dom";
import { showPopover } from "../ui/popover";
import { withStorage } from "../ui/storage";
import type { Access } from "./access";

const storageKey = "lakeglass.columns";
const format = 1;

/** The toolbar's switch for the charts in the grid's header. Where they would cost something, it asks first. */
export class ChartSwitch {
  readonly element = button({ class: "button quiet chart-switch", title: "A chart of each column, in the header" }, () => this.toggle(), icon("histogram"), "Charts");
  private table: TableInfo | null = null;
  private wanted = stored()?.format !== format || stored()?.headerCharts !== false;

  constructor(private readonly access: Access, private readonly onChange: () => void) {}

  get on(): boolean {
    return this.wanted && this.table !== null && this.access.obstacle(this.table, "header") === null;
  }

  show(table: TableInfo | null): void {
    this.table = table;
    setAttribute(this.element, "aria-pressed", this.on);
  }

  toggle(): void {
    const { table } = this;
    if (!table) return;
    const obstacle = this.access.obstacle(table, "header");
    if (obstacle === null) {
      this.set(!this.wanted);
      return;
    }
    const accept = (): void => {
      close();
      this.access.allow(table, true);
      this.set(true);
    };
    const text = element("p", {}, `Charts read every row of the columns in sight. ${obstacle}`);
    const question = element("div", { class: "profile-question", role: "dialog", "aria-label": "Charts" }, text, button({ class: "button primary" }, accept, "Read and chart"));
    const close = showPopover(question, this.element.getBoundingClientRect());
  }

  private set(wanted: boolean): void {
    this.wanted = wanted;
    const old = stored();
    // A later release's settings are not ours to overwrite.
    if (typeof old?.format !== "number" || old.format === format) {
      withStorage((storage) => storage.setItem(storageKey, JSON.stringify({ ...old, format, headerCharts: wanted })));
    }
    this.onChange();
  }
}

function stored(): Record<string, unknown> | undefined {
  const value = withStorage((storage): unknown => JSON.parse(storage.getItem(storageKey) ?? "null"));
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : undefined;
}
