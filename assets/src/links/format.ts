// Links are a stored format: every later release must open them. docs/links.md defines it.
import type { Version } from "../engine/version";
import { isSection, tabOfSection } from "../history/routes";
import type { Origin } from "../tables/origin";
import type { ReadOptions } from "../tables/reading";
import { isTabName, type TabName } from "../ui/tabs";
import { fileNameOf, parseUrl } from "../urls/address";
import { plainSpec, type ViewSpec } from "../view/spec";
import { Fields, joinParts, malformed, splitParts, writeFields } from "./fields";

const formatVersion = 1;

export interface Statement {
  sql: string;
  parameters: Record<string, string>;
  /** Of its result. */
  view: ViewSpec;
}

/** What the page shows of one table. */
export interface Scene {
  /** Null is the latest. */
  version: Version | null;
  /** For reading its text files. */
  options: ReadOptions;
  tab: TabName;
  view: ViewSpec;
  /** In the SQL tab. */
  statement: Statement | null;
  /** In History or Changes: what follows the table's name in the route. Null is the tab's first view. */
  section: string | null;
  /** In Data or SQL. The first is 0. */
  row: number;
}

export interface Link extends Scene {
  table: string;
  origin: Origin;
  fingerprint: string | null;
}

export const firstScene: Scene = { version: null, options: {}, tab: "data", view: plainSpec, statement: null, section: null, row: 0 };

type Field = [name: string, value: string | null];

function given(name: string, value: string | number | null | false): Field[] {
  return value === null || value === false ? [] : [[name, String(value)]];
}

/** Gives the fragment without its "#". A guest's token goes first, where a cut cannot reach it. */
export function writeLink(link: Link, guest: string | null = null): string {
  const { statement } = link;
  const rest = [
    ...originFields(link.origin),
    ...given("fingerprint", link.fingerprint),
    ...given("version", link.version),
    ...Object.entries(link.options).map((pair): Field => ["read", joinParts(pair)]),
    ...given("view", link.tab !== "data" && link.tab),
    ...viewFields(link.view, ""),
    ...(statement ? [...given("sql", statement.sql), ...Object.entries(statement.parameters).map((pair): Field => ["parameter", joinParts(pair)]), ...viewFields(statement.view, "result-")] : []),
    ...given("route", link.section),
    ...given("row", link.row > 0 && link.row + 1),
  ];
  const framed: Field[] = rest.length > 0 ? [["more", null], ...rest, ["end", null]] : [];
  return writeFields([...given("guest", guest), ...given("v", formatVersion), ...given("table", link.table), ...framed]);
}

function originFields(origin: Origin): Field[] {
  if (origin.kind === "spark") return [["spark", null]];
  if ("name" in origin) return [[origin.kind, origin.name]];
  if (origin.kind === "combined") return origin.files.map((name) => ["file", name]);
  if (origin.kind === "url") return origin.withheld ? [["url", origin.url], ["query-withheld", null]] : [["url", origin.url]];
  if (origin.kind === "view") return [["sql-view", null]];
  return origin.kind === "sample" ? [["sample", null]] : [];
}

function viewFields({ filters, search, groups, measures, pivot, sort, columns, pins, moves }: ViewSpec, prefix: string): Field[] {
  return [
    ...columns.names.map((name): Field => [prefix + (columns.only ? "column" : "hide"), name]),
    ...pins.map((name): Field => [`${prefix}pin`, name]),
    ...moves.map(({ name, place }): Field => [`${prefix}move`, joinParts([name, String(place + 1)])]),
    ...given(`${prefix}search`, search !== "" && search),
    ...filters.map(({ column, operator, values }): Field => [`${prefix}filter`, joinParts([column, operator, ...values])]),
    ...groups.map((name): Field => [`${prefix}group`, name]),
    ...measures.map(({ column, aggregate }): Field => [`${prefix}aggregate`, joinParts([column, aggregate])]),
    ...given(`${prefix}pivot`, pivot),
    ...sort.map(({ name, descending }): Field => [`${prefix}sort`, joinParts([name, descending ? "desc" : "asc"])]),
  ];
}

export function guestToken(fragment: string): string | null {
  return new URLSearchParams(fragment).get("guest");
}

/**
 * Throws for a fragment that is malformed, cut or of a later format. `problems` name the fields that mean nothing here.
 * `onlyTable` is a guest's table, which stands in for whatever the link names.
 */
export function readLink(written: string, onlyTable?: string): { link: Link; problems: string[] } {
  // A URL put after "#url=" as it is keeps its own escapes, and with a query it takes all the rest.
  const fragment = written.replace(/^url=(https?:\/\/[^?&]*(?:\?.*)?)/is, (_, url: string) => `url=${encodeURIComponent(url)}`);
  checkFormatVersion(new URLSearchParams(fragment).get("v"));
  const fields = new Fields(fragment);
  for (const known of ["v", "guest"]) fields.one(known);
  const [promised, ended] = [fields.has("more"), fields.has("end")];
  if (promised && !ended) throw new Error("This link was cut short: it should end in \"&end\". Ask for the whole link.");
  const named = fields.one("table");
  const origin = readOrigin(fields, named ?? "");
  const table = onlyTable ?? named ?? (origin.kind === "url" ? fileNameOf(origin.url).replace(/(?<=.)\.\p{L}[^.]*$/u, "") : null);
  if (!table) throw malformed("it names no table");

  const tab = fields.one("view") ?? (fields.holds("sql") ? "sql" : "data");
  if (!isTabName(tab)) throw malformed(`"${tab}" is not one of the page's views`);
  const sql = tab === "sql" ? fields.one("sql") : null;
  const section = tab === "history" || tab === "changes" ? fields.one("route") : null;
  if (section !== null && !(isSection(section) && tabOfSection(section) === tab)) throw malformed(`"${section}" is not a route of the view "${tab}"`);
  const row = (tab === "data" || sql !== null ? fields.number("row") : null) ?? 1;
  if (row === 0) throw malformed("rows are counted from 1");
  const link: Link = {
    table,
    origin,
    fingerprint: fields.one("fingerprint"),
    version: fields.version("version"),
    options: readPairs(fields, "read"),
    tab,
    view: readView(fields, ""),
    statement: sql === null ? null : { sql, parameters: readPairs(fields, "parameter"), view: readView(fields, "result-") },
    section,
    row: row - 1,
  };
  if (onlyTable !== undefined) Object.assign(link, { origin: { kind: "server" }, fingerprint: null });
  return { link, problems: fields.unread().map((name) => `The link's "${name}" was left out. It means nothing in this view, or to this release.`) };
}

function checkFormatVersion(text: string | null): void {
  if (text === null || text === String(formatVersion)) return;
  if (!/^[1-9]\d*$/.test(text)) throw malformed(`"${text}" is not the number of a link format`);
  throw new Error(`This link was made by a newer Lakeglass: it is in format ${text}, and this release reads format ${formatVersion}. Update Lakeglass to open it.`);
}

function readOrigin(fields: Fields, table: string): Origin {
  const [files, folder, profile, url] = [fields.all("file"), fields.one("folder"), fields.one("profile"), fields.one("url")];
  const origins: Origin[] = [];
  if (files.length > 0) origins.push(files.length > 1 ? { kind: "combined", files } : { kind: "file", name: files.join() });
  if (folder !== null) origins.push({ kind: "folder", name: folder });
  if (profile !== null) origins.push({ kind: "profile", name: profile });
  if (url !== null) origins.push({ kind: "url", url: parseUrl(url), withheld: fields.has("query-withheld") });
  if (fields.has("sample")) origins.push({ kind: "sample" });
  if (fields.has("sql-view")) origins.push({ kind: "view" });
  if (fields.has("spark")) origins.push({ kind: "spark", name: table });
  if (origins.length > 1) throw malformed("it gives its table more than one source");
  return origins[0] ?? { kind: "server" };
}

function readPairs(fields: Fields, field: string): Record<string, string> {
  return Object.fromEntries(readPairList(fields, field));
}

function readPairList(fields: Fields, field: string): [name: string, value: string][] {
  return fields.all(field).map((text) => {
    const [name = "", value, ...extra] = splitParts(text);
    if (value === undefined || extra.length > 0) throw malformed(`the ${field} "${text}" is not a name, a comma and a value`);
    return [name, value];
  });
}

function readView(fields: Fields, prefix: string): ViewSpec {
  const distinct = (name: string): string[] => [...new Set(fields.all(prefix + name))];
  const [only, hidden] = [distinct("column"), distinct("hide")];
  if (only.length > 0 && hidden.length > 0) throw malformed(`it has both "${prefix}column" and "${prefix}hide"`);
  return {
    filters: fields.all(`${prefix}filter`).map((text) => {
      const [column = "", operator, ...values] = splitParts(text);
      if (!operator) throw malformed(`the filter "${text}" has no operator`);
      return { column, operator, values };
    }),
    search: fields.one(`${prefix}search`) ?? "",
    groups: distinct("group"),
    measures: readPairList(fields, `${prefix}aggregate`).map(([column, aggregate]) => ({ column, aggregate })),
    pivot: fields.one(`${prefix}pivot`),
    sort: distinct("sort").map((text) => {
      const [name = "", direction = "", ...extra] = splitParts(text);
      if (!["asc", "desc"].includes(direction) || extra.length > 0) throw malformed(`the sort key "${text}" does not end in ",asc" or ",desc"`);
      return { name, descending: direction === "desc" };
    }),
    columns: { only: only.length > 0, names: [...only, ...hidden] },
    pins: distinct("pin"),
    moves: Array.from(new Map(readPairList(fields, `${prefix}move`)), ([name, place]) => {
      if (!/^[1-9]\d{0,8}$/.test(place)) throw malformed(`the place of the column "${name}", "${place}", is not a whole number from 1`);
      return { name, place: Number(place) - 1 };
    }),
  };
}
