import type {} from "../../../assets/src/api";
import { startEngine } from "../../../assets/src/engine/client";
import type { Engine } from "../../../assets/src/engine/types";
import { droppedFile, type Rows, type Run, until } from "./common";

export { catchDrop } from "./common";

export async function loadingTime(): Promise<number> {
  await window.lakeglass.ready;
  return performance.now();
}

let alone: Engine | undefined;

/** Opens and queries the dropped file on an engine of its own, which no grid is attached to. */
export async function timeEngine(sql: string): Promise<Run> {
  const { worker = "", engine = "" } = document.body.dataset;
  alone ??= startEngine({ workerUrl: worker, wasmUrl: engine, workers: (await window.lakeglass.diagnostics()).workers });
  await alone.ready;
  const file = await droppedFile();
  const start = performance.now();
  const table = await alone.open({ name: file.name, folder: false, files: [{ path: file.name, file }] });
  const cursor = await alone.query(sql);
  const { rows, stats } = await cursor.rows(0, 1000);
  const milliseconds = performance.now() - start;
  cursor.close();
  await alone.close(table.name);
  return { milliseconds, rows, bytesRead: stats.bytesRead };
}

/** Opens the dropped file, runs the query and closes the table. */
export async function time(sql: string, withOpening: boolean): Promise<Run> {
  const file = await droppedFile();
  const opening = performance.now();
  const [name] = await window.lakeglass.open([file]);
  if (!withOpening) await gridAtRest();
  const run = await query(sql, withOpening ? opening : performance.now());
  await gridAtRest();
  document.querySelector<HTMLElement>(`#tables [aria-label="Close ${name ?? ""}"]`)?.click();
  await until(() => !document.querySelector("#tables li"));
  return run;
}

export async function query(sql: string, start = performance.now()): Promise<Run> {
  const { rows, stats } = await window.lakeglass.query(sql);
  return { milliseconds: performance.now() - start, rows, bytesRead: stats.bytesRead };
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

async function gridAtRest(): Promise<void> {
  await new Promise(requestAnimationFrame);
  await until(restingGrid);
}

function restingGrid(): Element | null {
  const failure = document.querySelector("[role=alert]")?.textContent;
  if (failure) throw new Error(failure);
  return document.querySelector("#panel-data [role=grid][aria-busy=false]");
}
