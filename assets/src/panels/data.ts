import type { Column, Engine, TableInfo } from "../engine/types";
import type { Version } from "../engine/version";
import type { Cell } from "../result/blocks";
import { type ReadOptions, sameOptions } from "../tables/reading";
import { byId, element, setAttribute, setText } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import { Explorer, type ExplorerEvents } from "../view/explorer";
import { quoteName } from "../view/quote";
import type { Subject } from "../view/subject";
import { isPlain, plainView, viewSql } from "../view/view";

type OnRowHistory = (table: string, version: Version, columns: readonly Column[], cells: Cell[]) => void;

/** The Data tab: the chosen table, under the filters and order that it was last left with. */
export class DataPanel {
  readonly explorer: Explorer;
  private readonly subjects = new Map<string, Subject>();
  private shown: Subject | null = null;
  private shownVersion: Version | undefined;
  private shownRevision: number | undefined;
  private shownOptions: ReadOptions | undefined;
  private readonly message = element("p");
  private readonly bar = element("progress", { "aria-label": "Footers loaded" });
  private readonly banner = element("div", { id: "loading-footers", class: "banner", hidden: true }, this.message, this.bar);

  constructor(engine: Engine, events: ExplorerEvents, private readonly onRowHistory: OnRowHistory) {
    this.explorer = new Explorer(engine, "Table data", events);
    byId("panel-data", HTMLElement).append(this.banner, this.explorer.element);
  }

  /** Called whenever the chosen table, its version on show, or what is known of it changes. */
  show(table: TableInfo | null, past: boolean, oneVersion: boolean): void {
    const subject = table && this.subjectOf(table, past, oneVersion);
    if (subject !== this.shown) this.explorer.show(subject);
    else if (table?.detail?.version !== this.shownVersion) this.explorer.reload();
    else if (!sameOptions(table?.reading?.options, this.shownOptions)) this.explorer.show(subject);
    else if (table?.view?.revision !== this.shownRevision) this.explorer.reloadInPlace();
    else if (!table?.loading) this.explorer.finishPreview();
    this.explorer.showNotices();
    this.shown = subject;
    this.shownVersion = table?.detail?.version;
    this.shownRevision = table?.view?.revision;
    this.shownOptions = table?.reading?.options;

    this.banner.hidden = !table?.loading;
    if (!table?.loading) return;
    const loaded = table.reading ? "Checking the types of all rows." : `${formatCount(table.filesLoaded)} of ${plural(table.files, "footer")} loaded.`;
    const plain = !subject || isPlain(subject.view);
    setText(this.message, plain ? `First rows only: ${loaded} More rows and columns may follow.` : `${loaded} The answer waits for them all.`);
    setAttribute(this.bar, "value", table.reading ? null : table.filesLoaded / table.files);
  }

  forget(name: string): void {
    this.subjects.delete(name);
  }

  private subjectOf({ name, columns, loading, notices, detail, view }: TableInfo, past: boolean, oneVersion: boolean): Subject {
    const version = detail?.version;
    const from = quoteName(name) + (version !== undefined && past ? ` VERSION AS OF ${version}` : "");
    const onRowHistory = version !== undefined && !oneVersion ? (cells: Cell[]): void => this.onRowHistory(name, version, columns, cells) : undefined;
    const now = { sql: viewSql(plainView, from), from, columns, loading, notices, stored: !view, logged: version !== undefined, onRowHistory };
    const subject = Object.assign(this.subjects.get(name) ?? { view: plainView }, now);
    this.subjects.set(name, subject);
    return subject;
  }
}
