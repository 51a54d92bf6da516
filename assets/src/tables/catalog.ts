import type { Engine, TableInfo, TableSource } from "../engine/types";

/** The open tables, and the one that the page shows. */
export class Catalog {
  chosen: TableInfo | null = null;
  /** Loose files that were opened together, which the page offers to combine. */
  combinable: string[] = [];
  private readonly byName = new Map<string, TableInfo>();
  /** Reports about tables that are open but wait their turn to be listed. */
  private readonly early = new Map<string, TableInfo>();
  private opening = 0;

  constructor(private readonly engine: Engine, private readonly onChange: () => void) {
    engine.onTableChange((table) => {
      if (!this.byName.has(table.name)) {
        if (this.opening > 0) this.early.set(table.name, table);
        return;
      }
      this.byName.set(table.name, table);
      if (this.chosen?.name === table.name) this.chosen = table;
      onChange();
    });
  }

  get tables(): TableInfo[] {
    return [...this.byName.values()];
  }

  /** Opens every source that can be opened, and shows the first of them. */
  async open(sources: Promise<TableSource>[], signal: AbortSignal): Promise<{ names: string[]; errors: unknown[] }> {
    const names: string[] = [];
    const loose: string[] = [];
    const errors: unknown[] = [];
    this.opening++;
    const attempts = sources.map(async (listing) => {
      try {
        const source = await listing;
        return { source, table: await this.engine.open(source, signal) };
      } catch (error) {
        return { error };
      }
    });
    for (const attempt of attempts) {
      const { source, table, error } = await attempt;
      if (!table) {
        errors.push(error);
        continue;
      }
      this.add(table, names.length === 0);
      names.push(table.name);
      if (!source.folder) loose.push(table.name);
    }
    if (--this.opening === 0) this.early.clear();
    if (loose.length > 1) this.offer(loose.filter((name) => this.byName.has(name)));
    return { names, errors };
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
    this.byName.delete(name);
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
