import type { Engine } from "../engine/types";
import type { Catalog } from "../tables/catalog";
import { byId, element, fill } from "../ui/dom";

/** The Layout tab: how the chosen table is stored. */
export class LayoutPanel {
  private readonly panel = byId("panel-layout", HTMLElement);

  constructor(readonly engine: Engine, private readonly catalog: Catalog, readonly onSql: (sql: string) => void) {}

  /** Called whenever the table, its version or the tab in front changes. A hidden panel does no work. */
  show(): void {
    const table = this.catalog.shown;
    if (table && !this.panel.hidden) fill(this.panel, element("div", { class: "blank" }, element("p", {}, table.name)));
  }
}
