import { quoteName, quoteString } from "../../view/quote";
import { routeTo } from "../routes";

export const kinds = ["added", "changed", "removed"] as const;

/** What a route asks to compare. docs/compare.md defines it, and links store it. */
export interface Request {
  /** Empty until chosen. */
  old: string;
  new: string;
  key: string[];
  /** One of `kinds`, or "duplicate". These three only narrow the rows on show. */
  change: string;
  column: string;
  /** From 0. */
  page: number;
}

export function readRequest(section: string): Request {
  const query = new URLSearchParams(section.replace(/^[^?]*/, ""));
  const [change, page] = [query.get("change") ?? "", query.get("page") ?? "1"];
  if (![...kinds, "duplicate", ""].includes(change)) throw new Error(`"${change}" is not a kind of change; use added, changed, removed or duplicate.`);
  if (!/^[1-9]\d{0,11}$/.test(page)) throw new Error(`"${page}" is not a page; they count from 1.`);
  return { old: query.get("old") ?? "", new: query.get("new") ?? "", key: [...new Set(query.getAll("key"))], change, column: query.get("column") ?? "", page: Number(page) - 1 };
}

export function routeOf(table: string, request: Request): string {
  const { key, change, column, page } = request;
  const fields = [["old", request.old], ["new", request.new], ...key.map((name) => ["key", name]), ["change", change], ["column", column], ["page", page > 0 ? String(page + 1) : ""]];
  return routeTo(table, `compare?${new URLSearchParams(fields.filter(([, value]) => value !== "")).toString()}`);
}

/** A call of a compare procedure, as a FROM clause takes it. */
export function callOf(procedure: string, request: Request): string {
  const tables = [request.old, request.new].map((name) => quoteString(quoteName(name)));
  const key = request.key.length > 0 ? [`key => ${quoteString(request.key.map(quoteName).join(", "))}`] : [];
  return `(CALL compare_${procedure}(${[...tables, ...key].join(", ")}))`;
}

export function rowsSql(request: Request): string {
  const { change, column } = request;
  const conditions = [
    ...(change === "" ? [] : [change === "duplicate" ? "_duplicate_key" : `_change = '${change}'`]),
    ...(column === "" ? [] : [`array_contains(_changed_columns, ${quoteString(column)})`]),
  ];
  return `SELECT * FROM ${callOf("rows", request)}${conditions.length > 0 ? `\nWHERE ${conditions.join(" AND ")}` : ""}`;
}
