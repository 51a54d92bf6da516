import { tokenize } from "../editor/tokens";
import { allNamedRows } from "../engine/rows";
import type { Engine, Parameters } from "../engine/types";

/** A row of EXPLAIN STEPS. A figure is null where it does not apply, or was not measured. */
export interface Step {
  name: string;
  detail: string;
  rows: number | null;
  milliseconds: number | null;
  bytesSpilled: number;
  note: string | null;
  scan: Scan | null;
  inputs: Step[];
}

export interface Scan {
  bytes: number;
  files: Share;
  rowGroups: Share;
  pushed: string[];
  pushedWhileRunning: string[];
  residual: string[];
}

export interface Share {
  read: number;
  skipped: number;
}

/** A statement less its own EXPLAIN. */
export function explained(sql: string): string {
  const words = tokenize(sql).filter(({ kind }) => kind !== "comment");
  if (words[0]?.text.toUpperCase() !== "EXPLAIN") return sql;
  return sql.slice(words.find(({ text }) => !/^(explain|analyze|steps)$/i.test(text))?.start ?? sql.length);
}

/** With `measure`, it runs the whole statement. */
export async function planOf(engine: Engine, sql: string, parameters: Parameters | undefined, measure: boolean, signal: AbortSignal): Promise<Step> {
  const steps = new Map<string | null, Step>();
  for (const row of await allNamedRows(engine, `EXPLAIN ${measure ? "ANALYZE " : ""}STEPS ${sql}`, { signal }, parameters)) {
    const cell = (name: string): string | null => row[name] ?? null;
    const step = stepOf(cell);
    steps.get(cell("parent"))?.inputs.push(step);
    steps.set(cell("id"), step);
  }
  const [root] = steps.values();
  if (!root) throw new Error("The engine gave an empty plan.");
  return root;
}

function stepOf(cell: (name: string) => string | null): Step {
  const figure = (name: string): number | null => (cell(name) === null ? null : Number(cell(name)));
  const share = (name: string): Share => ({ read: figure(`${name}_read`) ?? 0, skipped: figure(`${name}_skipped`) ?? 0 });
  const list = (name: string): string[] => JSON.parse(cell(name) ?? "[]") as string[];
  const [microseconds, bytes] = [figure("microseconds"), figure("bytes_read")];
  return {
    name: cell("step") ?? "",
    detail: cell("detail") ?? "",
    rows: figure("rows"),
    milliseconds: microseconds === null ? null : microseconds / 1000,
    bytesSpilled: figure("bytes_spilled") ?? 0,
    note: cell("note"),
    scan: bytes === null ? null : { bytes, files: share("files"), rowGroups: share("row_groups"), pushed: list("pushed"), pushedWhileRunning: list("pushed_while_running"), residual: list("residual") },
    inputs: [],
  };
}
