// Runs wasm/views, which asks the page for rows and gives back HTML.
import { asError } from "../errors";
import { runGo } from "../workers/run-go";
import type { Failure, FromViews, QueryResult, Rendered, ToViews } from "./protocol";

type Render = (route: string, query: (sql: string) => Promise<QueryResult>) => Promise<Rendered>;

const queries = new Map<number, (outcome: QueryResult | Failure) => void>();
let lastQuery = 0;
const started = new Promise<Render>((resolve) => Object.assign(globalThis, { lakeglassViews: { started: resolve } }));

function tell(message: FromViews): void {
  postMessage(message);
}

async function ask(render: number, sql: string): Promise<QueryResult> {
  const query = ++lastQuery;
  tell({ kind: "query", render, query, sql });
  const outcome = await new Promise<QueryResult | Failure>((resolve) => queries.set(query, resolve));
  queries.delete(query);
  if ("rows" in outcome) return outcome;
  throw Object.assign(new Error(), outcome);
}

async function run(render: number, route: string): Promise<void> {
  const outcome = await (await started)(route, (sql) => ask(render, sql)).catch((error: unknown): Failure => {
    const { name, message } = asError(error);
    return { name, message };
  });
  tell({ kind: "rendered", render, outcome });
}

onmessage = ({ data }: MessageEvent<ToViews>) => {
  if (data.kind === "start") runGo(data.module);
  else if (data.kind === "render") void run(data.render, data.route);
  else queries.get(data.query)?.(data.outcome);
};
