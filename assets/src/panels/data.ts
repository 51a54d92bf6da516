import type { Engine, TableInfo } from "../engine/types";
import { byId, element, setAttribute, setText } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import { Explorer, type Subject } from "../view/explorer";
import { quoteName } from "../view/quote";
import { isPlain, plainView, viewSql } from "../view/view";

/** The Data tab: the chosen table, under the filters and order that it was last left with. */
export class DataPanel {
  readonly explorer: Explorer;
  private readonly subjects = new Map<string, Subject>();
  private shown: Subject | null = null;
  private readonly message = element("p");
  private readonly bar = element("progress", { "aria-label": "Footers loaded" });
  private readonly banner = element("div", { id: "loading-footers", class: "banner", hidden: true }, this.message, this.bar);

  constructor(engine: Engine, onEditSql: (sql: string) => void) {
    this.explorer = new Explorer(engine, "Table data", { onEditSql });
    byId("panel-data", HTMLElement).append(this.banner, this.explorer.element);
  }

  /** Called whenever the chosen table, or what is known of it, changes. */
  show(table: TableInfo | null): void {
    const subject = table && this.subjectOf(table);
    if (subject !== this.shown) this.explorer.show(subject);
    else if (!table?.loading) this.explorer.finishPreview();
    this.shown = subject;

    this.banner.hidden = !table?.loading;
    if (!table?.loading) return;
    const loaded = `${formatCount(table.filesLoaded)} of ${plural(table.files, "footer")} loaded.`;
    const plain = !subject || isPlain(subject.view);
    setText(this.message, plain ? `First rows only: ${loaded} More rows and columns may follow.` : `${loaded} The answer waits for them all.`);
    setAttribute(this.bar, "value", table.filesLoaded / table.files);
  }

  forget(name: string): void {
    this.subjects.delete(name);
  }

  private subjectOf({ name, columns, loading }: TableInfo): Subject {
    const from = quoteName(name);
    const subject = this.subjects.get(name) ?? { sql: viewSql(plainView, from), from, columns, loading, view: plainView };
    this.subjects.set(name, subject);
    return Object.assign(subject, { columns, loading });
  }
}
