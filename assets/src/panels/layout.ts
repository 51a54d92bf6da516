import type { Engine } from "../engine/types";
import { lastQuery } from "../layout/last-query";
import type { LayoutView } from "../layout/view";
import type { Catalog } from "../tables/catalog";
import { byId } from "../ui/dom";
import { showError } from "../ui/notices";

/** The Layout tab: how the chosen table is stored. Its code loads on first use. */
export class LayoutPanel {
  private readonly panel = byId("panel-layout", HTMLElement);
  private view: LayoutView | undefined;

  constructor(private readonly engine: Engine, private readonly catalog: Catalog, private readonly onSql: (sql: string) => void) {
    lastQuery.changes.listen(() => this.show());
  }

  /** Called whenever the table, its version or the tab in front changes. A hidden panel does no new work. */
  show(): void {
    if (this.panel.hidden) this.view?.forget();
    else this.refresh().catch(showError);
  }

  private async refresh(): Promise<void> {
    const { LayoutView } = await import("../layout/view");
    await (this.view ??= new LayoutView(this.panel, this.engine, this.catalog, this.onSql)).refresh();
  }
}
