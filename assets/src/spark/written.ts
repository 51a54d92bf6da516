import { button, element } from "../ui/dom";
import { formatCount } from "../ui/format";

const maxRows = 100;

/** The server's account of a write. */
export interface Written {
  /** Empty if the statement names none. */
  table: string;
  /** The first and last version that appeared while it ran. Null if none did, or the table has no history. */
  from: number | null;
  to: number | null;
  columns: string[] | null;
  rows: (string | null)[][] | null;
  notices: string[] | null;
}

export function remark(title: string, hint?: string, ...more: (HTMLElement | false | null)[]): HTMLElement {
  return element("div", { class: "blank write-outcome" }, element("p", { role: "status" }, title), hint && element("span", { class: "hint" }, hint), ...more);
}

export function describeWritten(verb: string, { table, from, to, columns, rows, notices }: Written, showDiff: (() => void) | null): HTMLElement {
  const versions = from === to ? `version ${to}` : `versions ${from} to ${to}`;
  const commits = to === null ? "There is no commit to show." : `${table} gained ${versions}.`;
  return remark(
    `${verb} ran on Spark`,
    [commits, ...(notices ?? [])].join(" "),
    !!rows?.length && sheetOf(columns ?? [], rows),
    showDiff && button({ class: "button small" }, showDiff, "Show the changes"),
  );
}

function sheetOf(columns: string[], rows: (string | null)[][]): HTMLElement {
  const cell = (text: string | null): HTMLElement => element("td", { class: text === null && "hint" }, text ?? "NULL");
  const table = element(
    "table",
    {},
    rows.length > maxRows && element("caption", { class: "hint" }, `The first ${maxRows} of ${formatCount(rows.length)} rows`),
    element("thead", {}, element("tr", {}, ...columns.map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, ...rows.slice(0, maxRows).map((row) => element("tr", {}, ...row.map(cell)))),
  );
  return element("div", { class: "write-rows", tabindex: 0, role: "group", "aria-label": "Spark's answer" }, table);
}
