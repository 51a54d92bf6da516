import type { Engine, Point, TableInfo, TableSource } from "../engine/types";
import type { Found } from "../files/discover";

type Attempt = { source: TableSource; table: TableInfo } | { error: unknown };

/** The open tables, and the one that the page shows. */
export class Catalog {
  chosen: TableInfo | null = null;
  /** Loose files that were opened together, which the page offers to combine. */
  combinable: string[] = [];
  private readonly byName = new Map<string, TableInfo>();
  /** Reports about tables that are open but wait their turn to be listed. */
  private readonly early = new Map<string, TableInfo>();
  /** The versions that the user went to. Every other table is shown at its latest. */
  private readonly visited = new Map<string, TableInfo>();
  private readonly live = new Set<string>();
  private opening = 0;

  constructor(private readonly engine: Engine, private readonly onChange: () => void) {
    engine.onTableChange((table) => this.update(table));
  }

  /** The chosen table, at the version that the user went to. */
  get shown(): TableInfo | null {
    return this.chosen && (this.visited.get(this.chosen.name) ?? this.chosen);
  }

  /** Whether the table's folder can show new commits. */
  isLive(name: string): boolean {
    return this.live.has(name);
  }

  get tables(): TableInfo[] {
    return [...this.byName.values()];
  }

  /** Opens every source that can be opened, and shows the first of them. */
  async open(searches: Promise<Found>[], signal: AbortSignal, onListed: (name: string, first: boolean) => void): Promise<{ names: string[]; errors: unknown[]; leftOut: string[] }> {
    const names: string[] = [];
    const loose: string[] = [];
    const errors: unknown[] = [];
    const leftOut: string[][] = [];
    // Namesakes open in turn, so that the same one gets the "_2" here as in the server's links.
    const turns = new Map<string, Promise<Attempt>>();
    const attempt = (source: TableSource): Promise<Attempt> => {
      const stem = source.name.toLowerCase().replace(/\.[a-z][^.]*$/, "");
      const open = async (): Promise<Attempt> => ({ source, table: await this.engine.open(source, signal) });
      const turn = (turns.get(stem)?.then(open) ?? open()).catch((error: unknown) => ({ error }));
      turns.set(stem, turn);
      return turn;
    };
    this.opening++;
    const groups = searches.map((search) =>
      search.then(
        (found) => {
          leftOut.push(found.leftOut ?? []);
          return found.sources.map(attempt);
        },
        (error: unknown) => [Promise.resolve({ error })],
      ),
    );
    for (const group of groups) {
      for (const pending of await group) {
        const outcome = await pending;
        if ("error" in outcome) {
          errors.push(outcome.error);
          continue;
        }
        const { source, table } = outcome;
        if ("logged" in source && source.logged.live) this.live.add(table.name);
        if ("folder" in source && !source.folder) loose.push(table.name);
        this.add(table, names.length === 0);
        onListed(table.name, names.length === 0);
        names.push(table.name);
      }
    }
    if (--this.opening === 0) this.early.clear();
    if (loose.length > 1) this.offer(loose.filter((name) => this.byName.has(name)));
    return { names, errors, leftOut: leftOut.flat() };
  }

  async travel(name: string, point: Point, signal: AbortSignal): Promise<void> {
    const table = await this.engine.tableAt(name, point, signal);
    if (!this.byName.has(name)) return;
    this.visited.set(name, table);
    this.onChange();
  }

  async refresh(name: string, signal: AbortSignal): Promise<TableInfo> {
    const table = await this.engine.refresh(name, signal);
    this.update(table);
    return table;
  }

  /** Whoever looks at the latest version moves on with it. */
  private update(table: TableInfo): void {
    const old = this.byName.get(table.name);
    if (!old) {
      if (this.opening > 0) this.early.set(table.name, table);
      return;
    }
    if (this.visited.get(table.name)?.detail?.version === old.detail?.version) this.visited.delete(table.name);
    this.byName.set(table.name, table);
    if (this.chosen?.name === table.name) this.chosen = table;
    this.onChange();
  }

  async combine(): Promise<void> {
    this.opening++;
    try {
      this.add(await this.engine.combine(this.combinable, "combined"), true);
      this.offer([]);
    } finally {
      if (--this.opening === 0) this.early.clear();
    }
  }

  offer(names: string[]): void {
    this.combinable = names.length > 1 ? names : [];
    this.onChange();
  }

  choose(name: string): void {
    this.chosen = this.byName.get(name) ?? null;
    this.onChange();
  }

  async close(name: string): Promise<void> {
    const index = this.tables.findIndex((table) => table.name === name);
    for (const known of [this.byName, this.visited, this.live]) known.delete(name);
    if (this.chosen?.name === name) this.chosen = this.tables[index] ?? this.tables.at(-1) ?? null;
    this.offer(this.combinable.filter((each) => each !== name));
    await this.engine.close(name);
  }

  private add(opened: TableInfo, choose: boolean): void {
    const table = (opened.loading ? this.early.get(opened.name) : undefined) ?? opened;
    this.early.delete(table.name);
    this.byName.set(table.name, table);
    if (choose) this.chosen = table;
    this.onChange();
  }
}
