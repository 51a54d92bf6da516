import type { Column } from "../engine/types";
import { button, element, fill, iconButton, setAttribute } from "../ui/dom";
import { formatBytes, formatCount } from "../ui/format";
import { layOutJson } from "../ui/json";
import type { Cell } from "./blocks";
import { hexDump, imageView, textOf } from "./bytes";
import { isBranch, jsonTree } from "./json-tree";

/** How much of a cell's text is fetched. */
export const mostValueBytes = 16_000_000;
/** Laying out more than these would stall the page. */
const mostCharacters = 100_000;
const mostJsonCharacters = 20_000;
const mostHexBytes = 16_384;
const mostCheckedCharacters = 1_000_000;

type Form = [label: string, draw: () => Node[]];

/** The user's last choice holds from row to row. */
const chosenForms = new WeakMap<Column, string>();

/** One value in each of the forms that suit it, with a switch between them. */
export function valueView(column: Column, cell: Cell, onCopy: () => void): Node[] {
  if (!cell) return [element("pre", { class: "absent" }, cell === null ? "NULL" : "Empty")];
  // The engine cuts by bytes, of which a character has at most three.
  const cut = cell.endsWith("…") && cell.length > mostValueBytes / 4;
  const forms = formsOf(column, cell, cut);
  const body = element("div", { class: "value-body", tabindex: 0, role: "group", "aria-label": `Value of ${column.name}` });
  const switches = forms.map((form) => button({}, () => {
    chosenForms.set(column, form[0]);
    choose(form);
  }, form[0]));
  const choose = (form: Form | undefined): void => {
    switches.forEach((each, index) => setAttribute(each, "aria-pressed", forms[index] === form));
    fill(body, ...(form?.[1]() ?? []));
  };
  choose(forms.find(([label]) => label === chosenForms.get(column)) ?? forms[0]);
  const size = column.family === "binary" && `${cut ? "Over " : ""}${formatBytes(cell.length >> 1)}`;
  const tools = element("div", { class: "value-tools" }, forms.length > 1 && element("div", { class: "segments" }, ...switches), size && element("span", { class: "hint" }, size), iconButton("copy", "Copy the value", onCopy));
  return [tools, body];
}

function formsOf(column: Column, cell: string, cut: boolean): Form[] {
  const limited = (most: number, draw: (start: string) => Node, perUnit = 1, unit = "characters") => (): Node[] => {
    const all = cut ? "" : ` of ${formatCount(cell.length / perUnit)}`;
    const note = cell.length > most * perUnit ? [element("span", { class: "viewer-note" }, `The first ${formatCount(most)}${all} ${unit}. Copy takes them all.`)] : [];
    return [...note, draw(cell.slice(0, most * perUnit))];
  };
  const picture = !cut && (column.family === "binary" || cell.startsWith("data:")) && imageView(cell);
  const image: Form[] = picture ? [["Image", () => [picture()]]] : [];
  if (column.family === "binary") {
    const hex: Form = ["Hex", limited(mostHexBytes, (start) => element("pre", { class: "hex" }, hexDump(start)), 2, "bytes")];
    const text = textOf(cell.slice(0, 2 * mostCharacters));
    return text === null ? [...image, hex] : [hex, ["Text", limited(mostCharacters, () => element("pre", {}, text), 2, "bytes")]];
  }
  const text: Form = ["Text", limited(mostCharacters, (start) => element("pre", {}, start))];
  const typed = column.family === "nested" || column.type === "json";
  if (column.family !== "nested" && !isJsonBranch(cell)) return [...image, text];
  const tree: Form[] = !cut && isBranch(cell.trim()) ? [["Tree", () => [jsonTree(cell.trim())]]] : [];
  return [...tree, typed ? ["JSON", limited(mostJsonCharacters, laidOut)] : text];
}

/** The parsed value is thrown away. */
function isJsonBranch(text: string): boolean {
  try {
    return text.length <= mostCheckedCharacters && isBranch(text.trim()) && JSON.parse(text) !== null;
  } catch {
    return false;
  }
}

function laidOut(json: string): HTMLElement {
  const made = element("pre");
  for (const { kind, text } of layOutJson(json)) made.append(kind === "layout" ? text : element("span", { class: `json-${kind}` }, text));
  return made;
}
