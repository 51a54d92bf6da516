import { count, type Row } from "../engine/rows";
import { showValue } from "../history/parts";
import { element } from "../ui/dom";
import { formatBytes, formatCount, plural } from "../ui/format";

/** A column of a list. */
export interface Field {
  heading: string;
  /** The SQL to sort by. */
  sort?: string;
  numeric?: boolean;
  wraps?: boolean;
  cell: (row: Row) => Node | string;
}

export function blank(): HTMLElement {
  return element("span", { class: "hint" }, "–");
}

function field(heading: string, column: string, show: (text: string) => Node | string): Field {
  return { heading, sort: column, cell: (row) => (typeof row[column] === "string" ? show(row[column]) : blank()) };
}

export function words(heading: string, column: string): Field {
  return field(heading, column, (text) => element("bdi", { class: "words", title: text }, text));
}

/** A file's path, less the table's folder. */
export function name(heading: string, column: string): Field {
  return field(heading, column, (path) => element("bdi", { class: "words", title: path }, path.slice(path.indexOf("/") + 1)));
}

/** One of the table's values. Its text would not sort as it does. */
export function value(heading: string, column: string): Field {
  return { heading, cell: field(heading, column, showValue).cell };
}

export function number(heading: string, column: string): Field {
  return { ...field(heading, column, (text) => formatCount(Number(text))), numeric: true };
}

export function bytes(heading: string, column: string): Field {
  return { ...field(heading, column, (text) => element("span", { title: plural(Number(text), "byte") }, formatBytes(Number(text)))), numeric: true };
}

/** How many of a column's chunks have something. */
export function some(heading: string, column: string): Field {
  const cell = (row: Row): Node | string => {
    const [found, all] = [count(row, column), count(row, "chunks")];
    return found === 0 ? blank() : found === all ? "yes" : `${formatCount(found)} of ${formatCount(all)}`;
  };
  return { heading, sort: column, cell };
}

export const ratio: Field = {
  heading: "Compression", sort: "uncompressed_bytes / greatest(stored_bytes, 1)", numeric: true,
  cell: (row) => {
    const [plain, stored] = [count(row, "uncompressed_bytes"), count(row, "stored_bytes")];
    return plain > 0 && stored > 0 ? element("span", { title: `${plural(plain, "byte")} uncompressed` }, `${(plain / stored).toFixed(1)}×`) : blank();
  },
};
