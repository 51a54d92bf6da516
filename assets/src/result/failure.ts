import { EngineError } from "../engine/types";
import { element, icon } from "../ui/dom";

/** How much of a long line is shown on each side of the place. */
const context = 60;

/** An error's message and, for SQL errors, the line of the statement with the place marked. */
export function describeFailure(error: Error, sql: string): HTMLElement {
  const place = error instanceof EngineError ? error.place : undefined;
  const body = element("div", {}, element("p", {}, error.message), place && excerpt(sql, place.start, place.end));
  return element("div", { class: "failure", role: "alert" }, icon("alert"), body);
}

function excerpt(sql: string, start: number, end: number): HTMLElement {
  const before = sql.slice(0, start).split("\n").at(-1) ?? "";
  const after = sql.slice(end).split("\n", 1)[0] ?? "";
  return element(
    "pre",
    {},
    before.length > context ? "…" + before.slice(-context) : before,
    // At the end of the statement there is no text to mark.
    element("mark", {}, sql.slice(start, end) || " "),
    after.length > context ? after.slice(0, context) + "…" : after,
  );
}
