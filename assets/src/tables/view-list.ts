import { Broadcast } from "../broadcast";
import type { Column, Engine, TableInfo, ViewDefinition } from "../engine/types";
import { asError, withoutPlace } from "../errors";
import { hasSpark } from "../spark/access";
import { plural } from "../ui/format";
import { quoteName } from "../view/quote";

/** Many files dropped at once make one round of planning. */
const settleMs = 50;

export type ViewInfo = TableInfo & Required<Pick<TableInfo, "view">>;

/** The engine's views, described like tables. Each is planned again whenever tables or views change, to learn its columns or what it lacks. */
export class ViewList {
  readonly changes = new Broadcast();
  private byName = new Map<string, ViewInfo>();
  private readonly shown = new Set<string>();
  private planning = new AbortController();
  private timer: number | undefined;
  private revision = 0;

  constructor(private readonly engine: Engine) {
    engine.tableChanges.listen(this.planSoon);
    engine.views.changes.listen(() => {
      const old = this.byName;
      this.byName = new Map(engine.views.all.map((view) => [view.name, old.get(view.name) ?? this.describe(view, [], undefined, false)]));
      this.planSoon();
      this.changes.send();
    });
  }

  get all(): ViewInfo[] {
    return [...this.byName.values()].sort((a, b) => a.name.localeCompare(b.name));
  }

  get(name: string): ViewInfo | undefined {
    return this.byName.get(name);
  }

  /** A guess for all views at once, since one may read another. */
  get mayReadSpark(): boolean {
    return hasSpark && this.engine.views.all.some(({ query }) => /spark/i.test(query));
  }

  /** Returns the way to undo it. */
  drop(name: string): () => void {
    const { views } = this.engine;
    const view = views.get(name);
    if (!view) return () => undefined;
    views.edit({ removed: [view], added: [] });
    return () => {
      if (views.get(name)) throw new Error(`There is another view named ${name} now.`);
      views.edit({ removed: [], added: [view] });
    };
  }

  /** Being listed is no reason to download the full engine, but being shown is. */
  async complete(name: string): Promise<void> {
    const view = this.engine.views.get(name);
    this.shown.add(name);
    if (view && this.byName.get(name)?.view.planned === false) await this.plan(view, true);
  }

  private readonly planSoon = (): void => {
    this.planning.abort();
    this.planning = new AbortController();
    this.revision++;
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => {
      // Being listed is no reason to ask the cluster either.
      const due = this.engine.views.all.filter(({ name }) => !this.mayReadSpark || this.shown.has(name));
      for (const view of due) void this.plan(view, false);
    }, settleMs);
  };

  private async plan(view: ViewDefinition, mayDownload: boolean): Promise<void> {
    const { signal } = this.planning;
    const info = await this.engine.columnsOf(`SELECT * FROM ${quoteName(view.name)}`, mayDownload, signal).then(
      (columns) => this.describe(view, columns ?? [], undefined, columns !== null),
      (error: unknown) => this.describe(view, [], withoutPlace(asError(error)), true),
    );
    if (signal.aborted) return;
    this.byName.set(view.name, info);
    this.changes.send();
  }

  private describe({ name, query, temporary }: ViewDefinition, columns: Column[], error: string | undefined, planned: boolean): ViewInfo {
    const view = { query, temporary, planned, revision: this.revision };
    return { name, columns, error, view, files: 0, filesLoaded: 0, rows: -1, bytes: 0, loading: false, skipped: [], notices: [], versioned: false };
  }
}

export function viewFacts({ view, columns }: TableInfo): string[] {
  return [view?.temporary ? "Temporary view" : "View", ...(columns.length > 0 ? [plural(columns.length, "column")] : [])];
}
