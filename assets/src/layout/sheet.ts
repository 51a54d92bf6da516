import { count, type Row } from "../engine/rows";
import { scroller } from "../history/parts";
import { button, element, icon } from "../ui/dom";
import { formatBytes, formatShare } from "../ui/format";
import { blank, bytes, type Field } from "./fields";
import type { List } from "./lists";
import { bar } from "./picture";

export interface Sort {
  by: string;
  descending: boolean;
}

export interface SheetOptions {
  reads: boolean;
  sort: Sort | null;
  onSort: (sort: Sort | null, heading: string) => void;
  onOpen: (row: Row) => void;
}

const readField: Field = {
  heading: "Read", sort: "bytes_read", numeric: true,
  cell: (row) => {
    const [read, cached] = [count(row, "bytes_read"), count(row, "cached") > 0];
    if (read === 0) return cached ? "from the cache" : blank();
    return element("span", { title: `${formatShare(read, count(row, "size"))} of it` }, formatBytes(read), cached && " and the cache");
  },
};

/** One page of a list. */
export function sheet(list: List, rows: Row[], { reads, sort, onSort, onOpen }: SheetOptions): HTMLElement {
  const largest = Math.max(...rows.map((row) => count(row, "size")));
  const title: Field = {
    heading: list.nested ? "Part" : list.noun.replace(/^./, (first) => first.toUpperCase()), sort: list.order.split(", ").length > 1 ? "" : "label",
    cell: (row) => {
      const label = element("bdi", { class: "words", title: row.file_path && list.noun === "file" ? row.file_path : (row.label ?? "") }, row.label);
      if (list.nested) label.style.marginInlineStart = `${16 * Math.min(count(row, "depth"), 12)}px`;
      return list.open && row[list.identity[0] ?? ""] !== null ? button({ class: "link" }, () => onOpen(row), label) : label;
    },
  };
  const size: Field = { ...bytes("Size", "size"), cell: (row) => element("span", { class: "sized" }, bytes("", "size").cell(row), element("span", { class: "track" }, bar(row, largest))) };
  const fields = [title, ...(list.weightless ? [] : [size, ...(reads ? [readField] : [])]), ...list.fields];

  const heading = ({ heading: text, sort: by, numeric = false }: Field): HTMLElement => {
    const cell = element("th", { scope: "col", class: numeric && (by === size.sort ? "number over-bars" : "number") });
    if (!by || list.nested) return Object.assign(cell, { textContent: text });
    const mine = sort?.by === by ? sort : null;
    // Numbers start with the largest. The third click goes back to the stored order.
    const next = mine && mine.descending !== numeric ? null : { by, descending: mine ? !numeric : numeric };
    if (mine) cell.ariaSort = mine.descending ? "descending" : "ascending";
    cell.append(button({ "data-heading": text }, () => onSort(next, text), text, mine && icon(mine.descending ? "down" : "up")));
    return cell;
  };
  const line = (row: Row): HTMLElement =>
    element("tr", {}, ...fields.map((field) => (field === title ? element("th", { scope: "row" }, field.cell(row)) : element("td", { class: field.numeric ? "number" : field.wraps && "wraps" }, field.cell(row)))));
  return scroller(list.title, element("table", { class: "sheet" }, element("thead", {}, element("tr", {}, ...fields.map(heading))), element("tbody", {}, ...rows.map(line))));
}
