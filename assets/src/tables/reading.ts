// The panel that shows how a table's text files were read, and changes it. docs/csv.md lists the options.
import type { Column, TableInfo } from "../engine/types";
import { asError } from "../errors";
import { button, element, setText } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import { showPopover } from "../ui/popover";

export type ReadOptions = Record<string, string>;

/** Of a table of CSV or JSON files. */
export interface Reading {
  /** What the first file is read with, whether detected or chosen. */
  settings: { name: string; value: string }[];
  /** What was chosen. */
  options: ReadOptions;
  /** The first of `malformedRows`. */
  malformed: { file: string; line: number; reason: string; text: string }[];
  malformedRows: number;
}

/** Each option's label, and its values if they are few. */
const fields: Record<string, [label: string, ...values: string[]]> = {
  delimiter: ["Delimiter", "comma", "semicolon", "tab", "pipe", "space", "none"],
  quote: ["Quote", "double", "single", "none"],
  escape: ["A quote in quotes", "double", "backslash"],
  skip: ["Lines to skip"],
  header: ["Header", "yes", "no"],
  encoding: ["Encoding", "utf-8", "utf-16le", "utf-16be", "windows-1252"],
  decimal: ["Decimal mark", "point", "comma"],
  dates: ["Dates", "dmy", "mdy", "ymd"],
  null: ["Also NULL"],
  trim: ["Trim spaces", "yes", "no"],
  "empty-rows": ["Empty rows", "skip", "keep"],
};

const spelledOut: Record<string, string> = { dmy: "day first", mdy: "month first", ymd: "year first" };
const spell = (value: string): string => spelledOut[value] ?? value;

export function sameOptions(a: ReadOptions = {}, b: ReadOptions = {}): boolean {
  return Object.keys({ ...a, ...b }).every((name) => a[name] === b[name]);
}

export function readingLabel({ settings, malformedRows }: Reading): string {
  const format = settings.find(({ name }) => name === "format")?.value.toUpperCase() ?? "";
  return `Read as ${format}${malformedRows > 0 ? ` · ${plural(malformedRows, "malformed row")}` : ""}`;
}

export function showReading({ columns, files }: TableInfo, reading: Reading, anchor: DOMRect, apply: (options: ReadOptions) => Promise<unknown>): void {
  const { settings, options } = reading;
  const failure = element("p", { class: "failure", role: "alert" });
  const submit = (chosen: ReadOptions): void => void apply(chosen).then(close, (error: unknown) => setText(failure, asError(error).message));
  const compression = settings.find(({ name }) => name === "compression")?.value;
  const isCsv = settings.some(({ name }) => name === "delimiter");
  const form = element(
    "form",
    { class: "reading", role: "dialog", "aria-label": "How the file is read" },
    element("h2", {}, files > 1 ? "How the first file is read" : "How the file is read"),
    compression !== undefined && element("p", { class: "hint" }, `Compressed with ${compression}.`),
    element("div", { class: "settings" }, ...settings.map(({ name, value }) => settingField(name, value, options[name]))),
    isCsv && columns.length > 0 && typeFields(columns, options),
    checkbox("malformed", "skip", options, "Leave out malformed rows, and load the rest"),
    reading.malformedRows > 0 && malformedList(reading, files > 1),
    failure,
    element("div", { class: "actions" }, button({ class: "button" }, () => submit({}), "Detect again"), element("button", { type: "submit", class: "button primary" }, "Apply")),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const shown = new Set([...form.elements].map((control) => control.getAttribute("name")));
    const kept = Object.entries(options).filter(([name]) => !shown.has(name));
    const chosen = [...new FormData(form)].filter((pair): pair is [string, string] => typeof pair[1] === "string" && pair[1] !== "");
    submit(Object.fromEntries([...kept, ...chosen]));
  });
  const close = showPopover(form, anchor);
}

/** A control that is left empty has its setting detected. */
function settingField(name: string, value: string, chosen: string | undefined): HTMLElement | false {
  const [label, ...values] = fields[name] ?? [];
  if (label === undefined) return false;
  const detected = chosen === undefined && value !== "" ? `Detected: ${spell(value)}` : "Detect";
  const choices = [...new Set([...values, ...(chosen === undefined ? [] : [chosen])])].map((each) => element("option", { value: each, selected: each === chosen }, spell(each)));
  const control =
    values.length > 0
      ? element("select", { name }, element("option", { value: "" }, detected), ...choices)
      : element("input", { name, value: chosen, placeholder: name === "null" ? "Such as NA,NULL" : detected, autocomplete: "off", spellcheck: "false" });
  return element("label", {}, element("span", {}, label), control);
}

function checkbox(name: string, value: string, options: ReadOptions, ...label: (string | HTMLElement)[]): HTMLElement {
  return element("label", { class: "choice" }, element("input", { type: "checkbox", name, value, checked: options[name] === value }), ...label);
}

function typeFields(columns: Column[], options: ReadOptions): HTMLElement {
  const boxes = columns.map(({ name, type }) => checkbox(`type:${name}`, "text", options, name, element("span", { class: "type" }, type)));
  const open = Object.keys(options).some((name) => name.startsWith("type:"));
  return element("details", { open }, element("summary", {}, "Keep columns as text"), element("div", { class: "list" }, checkbox("type:*", "text", options, "All columns"), ...boxes));
}

function malformedList({ malformed, malformedRows }: Reading, named: boolean): HTMLElement {
  const items = malformed.map(({ file, line, reason, text }) => element("li", {}, `${named ? `${file}, line` : "Line"} ${formatCount(line)} ${reason}`, element("code", {}, text)));
  const more = malformedRows - malformed.length;
  return element("ul", { class: "list", tabindex: 0, "aria-label": "Malformed rows" }, ...items, more > 0 && element("li", { class: "hint" }, `And ${formatCount(more)} more.`));
}
