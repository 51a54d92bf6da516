import { AsyncDuckDB, type AsyncDuckDBConnection, DuckDBDataProtocol, VoidLogger } from "@duckdb/duckdb-wasm";
import { droppedFile, droppedFiles, firstScreen, type Rows, type Run, showInTable, type Showing, tableName } from "./common";

export { catchDrop } from "./common";

const database = new AsyncDuckDB(new VoidLogger(), new Worker("/duckdb-browser-eh.worker.js"));
const connected: Promise<AsyncDuckDBConnection> = database
  .instantiate(new URL("/duckdb-eh.wasm", location.href).href)
  .then(() => database.connect());
const loading = connected.then(() => performance.now());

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

/** Also gives each file the name that Lakeglass does, and keeps its footer parsed, as an open table of ours does. */
export async function loadAsViews(): Promise<void> {
  await load();
  const [connection, files] = [await connected, await droppedFiles()];
  await connection.query("SET enable_object_cache = true");
  for (const file of files) await connection.query(`CREATE OR REPLACE VIEW ${tableName(file, files)} AS FROM '${file.name}'`);
}

/** Copying the file into DuckDB's memory is not charged. */
export async function showFirstRows(columns: string[]): Promise<Showing> {
  await load();
  const { name } = await droppedFile();
  const start = performance.now();
  const rows = await answer(`SELECT "${columns.join('", "')}" FROM '${name}' LIMIT ${firstScreen}`);
  showInTable(rows);
  return { milliseconds: performance.now() - start, rows, columns, loading: await loading };
}

/** The time ends with Arrow batches in the page. Making text of them is not charged. */
export async function time(sql: string): Promise<Run> {
  const connection = await connected;
  const start = performance.now();
  await connection.query(sql);
  return { milliseconds: performance.now() - start, rows: [] };
}

/** DuckDB makes the text itself, so that no decimal passes through a number. */
export function answer(sql: string): Promise<Rows> {
  return text(`SELECT COLUMNS(*)::VARCHAR FROM (${sql})`);
}

/** For a result of strings and integers. */
export async function text(sql: string): Promise<Rows> {
  const table = await (await connected).query(sql);
  const columns = Array.from({ length: table.numCols }, (_, column) => table.getChildAt(column));
  return Array.from({ length: table.numRows }, (_, row) => columns.map((column) => (column?.get(row) as string | bigint | null)?.toString() ?? null));
}
