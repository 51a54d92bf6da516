import type {} from "../../../assets/src/api";
import { divideBudget } from "../../../assets/src/engine/budget";
import { startEngine } from "../../../assets/src/engine/client";
import type { Engine } from "../../../assets/src/engine/types";
import { probe } from "../../../assets/src/urls/probe";
import { droppedFiles, type Rows, type Run, type Showing, tableName, until } from "./common";
import { watchedRows, watchFirstRows as watch } from "./first-rows";

export { timeBareReads } from "./bare-reads";
export { catchDrop } from "./common";

// The page would otherwise download its offline copy during a measurement.
Reflect.deleteProperty(Navigator.prototype, "serviceWorker");

const loading = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve)).then(async () => {
  await window.lakeglass.ready;
  return performance.now();
});

export function loadingTime(): Promise<number> {
  return loading;
}

export function watchFirstRows(): void {
  watch(nextDrop(), loading);
}

function nextDrop(): Promise<number> {
  return new Promise((resolve) => addEventListener("drop", () => resolve(performance.now()), { capture: true, once: true }));
}

export function pasteUrl(url: string): Promise<Showing> {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", url);
  watch(Promise.resolve(performance.now()), loading);
  document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  return firstRows();
}

export async function firstRows(): Promise<Showing> {
  const shown = await watchedRows();
  await closeTable();
  return shown;
}

async function closeTable(): Promise<void> {
  (await until(() => document.querySelector<HTMLElement>('#tables [aria-label^="Close "]'))).click();
  await until(() => !document.querySelector("#tables li"));
}

/** More than the longest answer, that of TPC-H query 16. */
const mostRows = 20_000;

let alone: Engine | undefined;

/** An engine of the benchmark's own, which no grid is attached to. */
async function engineAlone(): Promise<Engine> {
  const { worker = "", engine = "", fullEngine = "" } = document.body.dataset;
  const { workers } = await window.lakeglass.diagnostics();
  alone ??= startEngine({ workerUrl: worker, builds: { lean: engine, full: fullEngine }, workers });
  await alone.ready;
  return alone;
}

/** Makes the grid's requests: a cursor and its first screen, and then, timed, the screen at another row. */
export async function timeJump(sql: string, row: number): Promise<Run> {
  const screen = 50;
  const engine = await engineAlone();
  const [file] = await droppedFiles();
  if (!file) throw new Error("no file was dropped");
  const table = await engine.open({ name: file.name, folder: false, files: [{ path: file.name, file }] });
  const cursor = await engine.query(sql);
  const before = await cursor.rows(0, screen);
  const start = performance.now();
  const { rows, stats } = await cursor.rows(row, screen);
  const milliseconds = performance.now() - start;
  cursor.close();
  await engine.close(table.name);
  return { milliseconds, rows, bytesRead: stats.bytesRead - before.stats.bytesRead };
}

const openedAlone: string[] = [];

/** The engine knows a file by its opening, so nothing of it is cached. */
export async function openAlone(): Promise<void> {
  const [engine, files] = [await engineAlone(), await droppedFiles()];
  for (const file of files) {
    const { name } = await engine.open({ name: file.name, as: tableName(file, files), folder: false, files: [{ path: file.name, file }] });
    openedAlone.push(name);
  }
}

export async function openUrlAlone(url: string): Promise<void> {
  const found = await probe(url, new AbortController().signal);
  if ("reason" in found) throw new Error(found.reason);
  const { name } = await (await engineAlone()).open({ name: "t.parquet", folder: false, files: [{ path: "t.parquet", url, remote: true, ...found }] });
  openedAlone.push(name);
}

/** WebAssembly memory never shrinks, so this is also the peak. */
export async function memoryAlone(): Promise<{ used: number; budget: number }> {
  const { memoryBytes, workers, restarts } = await (await engineAlone()).diagnostics();
  if (restarts > 0) throw new Error("the engine was restarted");
  const shares = divideBudget(workers, undefined).reduce((sum, { memory }) => sum + memory, 0);
  return { used: memoryBytes, budget: Math.round(shares / 2 ** 20) * 2 ** 20 };
}

export async function timeAlone(sql: string): Promise<Run> {
  const engine = await engineAlone();
  const start = performance.now();
  const cursor = await engine.query(sql);
  const { rows, stats } = await cursor.rows(0, mostRows);
  const milliseconds = performance.now() - start;
  cursor.close();
  return { milliseconds, rows, bytesRead: stats.bytesRead };
}

export async function closeAlone(): Promise<void> {
  const engine = await engineAlone();
  for (const name of openedAlone.splice(0)) await engine.close(name);
}

/** Opens the dropped file, runs the query and closes the table. */
export async function time(sql: string, withOpening: boolean): Promise<Run> {
  const files = await droppedFiles();
  const opening = performance.now();
  await window.lakeglass.open(files);
  if (!withOpening) await gridAtRest();
  const run = await query(sql, withOpening ? opening : performance.now());
  await gridAtRest();
  await closeTable();
  return run;
}

export async function query(sql: string, start = performance.now()): Promise<Run> {
  const { rows, stats } = await window.lakeglass.query(sql);
  return { milliseconds: performance.now() - start, rows, bytesRead: stats.bytesRead };
}

const stopped = new AbortController();
let querying: Promise<void> | undefined;

/** Runs a query again and again, so that the engine is never idle. */
export function keepQuerying(sql: string): void {
  querying = (async () => {
    for (;;) await window.lakeglass.query(sql, { signal: stopped.signal });
  })();
}

/** It rejects if the queries had stopped before, by failing. */
export async function stopQuerying(): Promise<void> {
  stopped.abort();
  await querying?.catch((error: unknown) => {
    if (!(error instanceof Error && error.name === "AbortError")) throw error;
  });
}

/** Waits until the grid has counted its rows and shows the given one, from 1 or, if negative, from the end. */
export async function gridShowing(row: number): Promise<{ total: number; rows: Rows }> {
  return until(() => {
    const grid = restingGrid();
    const total = Number(grid?.ariaRowCount) - 1;
    const index = (row > 0 ? row : total + 1 + row) + 1;
    if (!grid || total < 0 || !grid.querySelector(`[aria-rowindex="${index}"]`)) return null;
    const lines = [...grid.querySelectorAll("[role=rowgroup] [role=row]")];
    return { total, rows: lines.map((line) => [...line.querySelectorAll("[role=gridcell]")].map((cell) => cell.textContent)) };
  });
}

interface Opening {
  opened: number;
  firstRows: number;
  total: number;
}

let watched: Promise<Opening> | undefined;

/** Lets the next drop through to the page, and times it from the event on. */
export function watchDrop(): void {
  watched = nextDrop().then(async (start) => {
    await until(() => {
      throwIfAlerted();
      return document.querySelector("#table-heading p")?.textContent.includes(" rows");
    });
    const opened = performance.now() - start;
    const { total } = await gridShowing(1);
    return { opened, firstRows: performance.now() - start, total };
  });
}

export function opening(): Promise<Opening> {
  return watched ?? Promise.reject(new Error("no drop was watched"));
}

/** Waits for the Changes tab, and gives its totals and the old and new values of its changed cells. */
export async function changesShowing(): Promise<Rows> {
  const view = await until(() => {
    throwIfAlerted();
    return document.querySelector("#panel-changes [aria-busy=false] > .lake-view");
  });
  return [".totals strong", ".changes :is(del, ins)"].map((selector) => [...view.querySelectorAll(selector)].map((each) => each.textContent.trim()));
}

async function gridAtRest(): Promise<void> {
  await new Promise(requestAnimationFrame);
  await until(restingGrid);
}

function throwIfAlerted(): void {
  const failure = document.querySelector("[role=alert]")?.textContent;
  if (failure) throw new Error(failure);
}

function restingGrid(): Element | null {
  throwIfAlerted();
  return document.querySelector("#panel-data [role=grid][aria-busy=false]");
}
