import { tokenize } from "../editor/tokens";
import { asError, isAbort } from "../errors";
import { commitRoute } from "../history/routes";
import type { Statement } from "../links/format";
import { describeFailure } from "../result/failure";
import { askServer, askServerFor } from "../server";
import { button, element } from "../ui/dom";
import { showError, showWhile } from "../ui/notices";
import { isPlainQuery } from "../view/quote";
import type { Workspace } from "../workspace";
import type { Spark } from "./spark";
import { confirmWrite, type Proposal } from "./write-dialog";
import { describeWritten, remark, type Written } from "./written";

const route = "/_app/spark/writes";

type Query = Pick<Statement, "sql" | "parameters">;
/** Puts something where the statement's result would be. */
type Report = (content: HTMLElement) => void;

/** Takes statements that change tables to the server. They bypass the engine, which runs a statement again when it restarts. */
export class Writes {
  constructor(private readonly spark: Spark, private readonly workspace: Workspace) {}

  /** Resolves to false if the statement is the engine's to run. */
  async take(query: Query, report: Report): Promise<boolean> {
    try {
      const proposal = mayWrite(query.sql) ? await propose(query) : null;
      if (!proposal) return false;
      report(remark("This statement has not been run", "It changes a table, and runs only once you confirm it."));
      if (await confirmWrite(proposal, query.parameters)) await this.run(proposal, report);
    } catch (error) {
      report(failure(asError(error)));
    }
    return true;
  }

  private async run(proposal: Proposal, report: Report): Promise<void> {
    const { workspace } = this;
    const place = (): string => `${workspace.tab} ${workspace.catalog.chosen?.name ?? ""}`;
    const start = place();
    report(remark(`Running ${proposal.verb} on Spark…`));
    const written = await send(proposal).catch(asError);
    this.spark.tree.refresh();
    if (written instanceof Error) {
      const history = proposal.table !== "" && button({ class: "button small" }, () => void this.showHistory(proposal.table).catch(showError), "Show the history");
      report(isUnanswered(written) ? remark(`The ${proposal.verb} was interrupted`, "Spark may have committed it first. Check the table's history before you run it again.", history) : failure(written, history));
      return;
    }
    const { table, from, to } = written;
    const showDiff = from === null || to === null ? null : (): void => void this.showDiff(table, from, to).catch(showError);
    report(describeWritten(proposal.verb, written, showDiff));
    // A write may take long, and the user may have gone elsewhere by then.
    if (showDiff && place() === start) showDiff();
    else if (table !== "") await this.spark.takeInCommits(table).catch(showError);
  }

  private async showDiff(table: string, from: number, to: number): Promise<void> {
    const name = await this.choose(table);
    this.workspace.showRoute(commitRoute(name, from, to), "sql");
  }

  private async showHistory(table: string): Promise<void> {
    await this.choose(table);
    this.workspace.bringForward("history");
  }

  private async choose(table: string): Promise<string> {
    await this.spark.takeInCommits(table);
    const name = await this.spark.open(table);
    this.workspace.catalog.chooseAt(name, null);
    return name;
  }
}

/** It only spares plain queries a request. The server decides. */
function mayWrite(sql: string): boolean {
  return !isPlainQuery(sql) || tokenize(sql).some(({ kind, text }) => kind === "word" && /^(insert|update|delete|merge)$/i.test(text));
}

function isUnanswered(error: Error): boolean {
  return isAbort(error) || error.cause !== undefined;
}

/** Nothing runs yet. Null if it is no write. Without the server, the engine may still know the statement. */
async function propose(query: Query): Promise<Proposal | null> {
  try {
    const response = await askServer(route, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(query) });
    return response.status === 204 ? null : ((await response.json()) as Proposal);
  } catch (error) {
    if (isUnanswered(asError(error))) return null;
    throw error;
  }
}

/** It is sent once, whatever happens. */
async function send({ verb, ticket }: Proposal): Promise<Written> {
  const ended = new AbortController();
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal: ended.signal });
  const post = (signal: AbortSignal): Promise<Written> => askServerFor<Written>(`${route}/${encodeURIComponent(ticket)}`, { method: "POST", signal });
  return showWhile(`Running ${verb} on Spark…`, post).finally(() => ended.abort());
}

function failure(error: Error, action: HTMLElement | false = false): HTMLElement {
  return element("div", { class: "failure-bar" }, describeFailure(error, ""), action);
}
