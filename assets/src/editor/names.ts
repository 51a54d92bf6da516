import { allRows, type Cells } from "../engine/rows";
import type { Column, Engine } from "../engine/types";
import { spark } from "../spark/access";
import type { Catalog } from "../tables/catalog";
import { quoteName } from "../view/quote";

/** The build fills this in from the engine's SHOW FUNCTIONS, which the lean engine cannot answer. */
declare const ENGINE_FUNCTIONS: string;

export const functionNames = ENGINE_FUNCTIONS.split(" ");

export type Field = Pick<Column, "name" | "type">;

/** The tables and columns that SQL can name. Those that are not open, such as a profile's, are asked of the engine. */
export class Names {
  private readonly answers = new Map<string, Promise<Cells[]>>();

  constructor(private readonly engine: Engine, private readonly catalog: Catalog) {
    for (const changes of [engine.tableChanges, engine.views.changes]) changes.listen(() => this.answers.clear());
  }

  /** The table on show. */
  get chosen(): string | undefined {
    return this.catalog.chosen?.name;
  }

  async tables(): Promise<string[]> {
    return (await this.ask("SHOW TABLES")).map(([, name]) => name ?? "");
  }

  /** The catalogs, schemas or tables at a path on Spark. */
  async onSpark(path: readonly string[]): Promise<string[]> {
    return (await (await spark())?.catalogs.within(path).catch(() => undefined)) ?? [];
  }

  isView(name: string): boolean {
    return this.catalog.tableOrView(name)?.view !== undefined;
  }

  /** A table's columns, or the members of the struct at `path` in it. */
  async fields(table: string, path: readonly string[] = []): Promise<readonly Field[]> {
    const known = path.length === 0 ? this.catalog.tableOrView(table)?.columns : undefined;
    if (known) return known;
    const rows = await this.ask(`DESCRIBE SELECT ${[...path.map(quoteName), "*"].join(".")} FROM ${quoteName(table)}`);
    return rows.map(([name, type]) => ({ name: name ?? "", type: type ?? "" }));
  }

  /** A name that means nothing just has no completions. A failure is not kept, since it may pass. */
  private ask(sql: string): Promise<Cells[]> {
    const answer = this.answers.get(sql) ?? allRows(this.engine, sql, {});
    this.answers.set(sql, answer);
    return answer.catch(() => {
      this.answers.delete(sql);
      return [];
    });
  }
}
