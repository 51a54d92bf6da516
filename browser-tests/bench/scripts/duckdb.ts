import { AsyncDuckDB, type AsyncDuckDBConnection, DuckDBDataProtocol, VoidLogger } from "@duckdb/duckdb-wasm";
import { droppedFiles, type Rows, type Run } from "./common";

export { catchDrop } from "./common";

const database = new AsyncDuckDB(new VoidLogger(), new Worker("duckdb-browser-eh.worker.js"));
const connected: Promise<AsyncDuckDBConnection> = database
  .instantiate(new URL("duckdb-eh.wasm", location.href).href)
  .then(() => database.connect());

export async function loadingTime(): Promise<number> {
  await connected;
  return performance.now();
}

/** Copies the dropped files into DuckDB's memory, which is its best case. */
export async function load(): Promise<void> {
  await connected;
  await database.dropFiles();
  for (const file of await droppedFiles()) await database.registerFileBuffer(file.name, new Uint8Array(await file.arrayBuffer()));
}

/** Lets DuckDB read the dropped files where they are. */
export async function attach(): Promise<void> {
  await connected;
  for (const file of await droppedFiles()) await database.registerFileHandle(file.name, file, DuckDBDataProtocol.BROWSER_FILEREADER, true);
}

/** Also gives each file the name that Lakeglass does. */
export async function loadAsViews(): Promise<void> {
  await load();
  for (const { name } of await droppedFiles()) {
    await (await connected).query(`CREATE VIEW ${name.replace(".parquet", "")} AS FROM '${name}'`);
  }
}

/** The time ends with Arrow batches in the page. Making text of them is not charged. */
export async function time(sql: string): Promise<Run> {
  const connection = await connected;
  const start = performance.now();
  await connection.query(sql);
  return { milliseconds: performance.now() - start, rows: [] };
}

/** DuckDB makes the text itself, so that no decimal passes through a number. */
export async function answer(sql: string): Promise<Rows> {
  const table = await (await connected).query(`SELECT COLUMNS(*)::VARCHAR FROM (${sql})`);
  return Array.from({ length: table.numRows }, (_, row) =>
    Array.from({ length: table.numCols }, (_, column) => table.getChildAt(column)?.get(row) as string | null),
  );
}
