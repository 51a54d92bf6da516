import { count, type Row } from "../engine/rows";
import { blank, bytes, type Field, name, number, ratio, some, value, words } from "./fields";
import type { Overview } from "./overview";
import type { Place } from "./place";

/** One way to divide up the bytes of a place. Its strings are SQL, over the rows of `source`. */
export interface List {
  title: string;
  /** One of its rows. */
  noun: string;
  procedure: string;
  /** Turns the procedure's rows into the list's, if they differ. */
  source?: (call: string, reads: boolean) => string;
  label: string;
  /** The order in which the parts are stored, or are named. */
  order: string;
  size: string;
  /** How much of a part the cache answered for, from 0 to 1. */
  cached: string;
  fields: Field[];
  /** The columns that `open` reads. */
  identity: string[];
  open?: (row: Row) => Place;
  /** Its rows hold one another, so they cannot be sorted or drawn side by side. */
  nested?: boolean;
  /** Its rows have no bytes of their own. */
  weightless?: boolean;
}

const ofChunks = "chunks_cached / greatest(chunks, 1)";
const ofWhole = "CAST(needed AND read_bytes = 0 AS int)";
const text = (row: Row, column: string): string => row[column] ?? "";
const bounds = [value("Least", "min_value"), value("Greatest", "max_value"), number("NULLs", "null_count")];

/** Files' names are too long to tell tiles apart by. */
function groupLabel(oneFile: boolean): string {
  return oneFile ? "'Row group ' || row_group" : "'File ' || dense_rank() OVER (ORDER BY file_path) || ', group ' || row_group";
}

function partitions(): List {
  return {
    title: "Partitions", noun: "partition", procedure: "files",
    source: (call, reads) => `(SELECT partition, count(*) AS files, sum(size_bytes) AS size_bytes, CASE WHEN count(stored_rows) = count(*) THEN sum(stored_rows) END AS stored_rows
      ${reads ? ", count_if(needed AND read_bytes = 0) AS files_cached, sum(read_bytes) AS read_bytes" : ""} FROM ${call} GROUP BY partition)`,
    label: "coalesce(partition, 'In no partition')", order: "partition", size: "size_bytes", cached: "files_cached / files",
    fields: [number("Files", "files"), number("Rows", "stored_rows")],
    identity: ["partition"], open: (row) => ({ partition: text(row, "partition") }),
  };
}

function files(place: Place, { files: all }: Overview): List {
  const fields = [
    count(all, "partitions") > 1 && words("Partition", "partition"), number("Rows", "stored_rows"),
    all.deleted_rows !== "0" && number("Deleted", "deleted_rows"), all.row_groups !== null && all.formats === "parquet" && number("Row groups", "row_groups"),
  ];
  return {
    title: "Files", noun: "file", procedure: "files", label: "substring_index(file_path, '/', -1)", order: "file_path", size: "size_bytes", cached: ofWhole,
    fields: fields.filter((field) => field !== false), identity: ["file_path"], open: (row) => ({ ...place, file: text(row, "file_path") }),
  };
}

function columns(place: Place, vortex: boolean): List {
  const ofParquet = [ratio, words("Codec", "codecs"), words("Encodings", "encodings"), some("Bloom filters", "chunks_with_bloom_filter")];
  return {
    title: "Columns", noun: "column", procedure: "columns", label: "column_name || if(in_table, '', ' (not in the table)')", order: "column_index", size: "stored_bytes", cached: ofChunks,
    fields: [
      words("Type", "data_type"), ...(vortex ? [words("Layouts", "encodings")] : ofParquet),
      some("Bounds", "chunks_with_bounds"), some(vortex ? "Zone map" : "Page index", "chunks_with_index"), number("NULLs", "null_count"),
    ],
    identity: ["column_name"], open: (row) => ({ ...place, column: text(row, "column_name") }),
  };
}

function rowGroups(place: Place, oneFile: boolean): List {
  return {
    title: "Row groups", noun: "row group", procedure: "row_groups", label: groupLabel(oneFile), order: "file_path, row_group", size: "stored_bytes", cached: ofChunks,
    fields: [...(oneFile ? [] : [name("File", "file_path")]), number("Rows", "stored_rows"), number("First row", "first_row"), number("Offset", "file_offset"), ratio],
    identity: ["file_path", "row_group"], open: (row) => ({ ...place, file: text(row, "file_path"), row_group: text(row, "row_group") }),
  };
}

function chunks(place: Place, oneFile: boolean, vortex: boolean): List {
  const ofGroup = place.row_group !== undefined;
  const bloom: Field = { ...bytes("Bloom filter", "bloom_filter_bytes"), cell: (row) => (row.bloom_filter === "true" && row.bloom_filter_bytes === null ? "yes" : bytes("", "bloom_filter_bytes").cell(row)) };
  const index: Field = { ...bytes(vortex ? "Zone map" : "Page index", "index_bytes"), cell: (row) => (row.index_bytes === "0" ? blank() : bytes("", "index_bytes").cell(row)) };
  const ofParquet = [bloom, bytes("Dictionary", "dictionary_bytes"), ratio, words("Codec", "codec"), words("Encodings", "encodings"), words("Stored as", "physical_type")];
  return {
    title: "Column chunks", noun: "column chunk", procedure: "chunks", order: "file_path, row_group, column_index", size: "stored_bytes", cached: ofWhole,
    label: ofGroup ? "column_name" : vortex ? "substring_index(file_path, '/', -1)" : groupLabel(oneFile),
    fields: [
      ...(oneFile || vortex ? [] : [name("File", "file_path")]), ...bounds, words("Bounds", "bounds"), index,
      ...(vortex ? [] : ofParquet), number("Values", "stored_values"), number("Offset", "file_offset"),
    ],
    identity: ["file_path", "row_group", "column_name"],
    open: (row) => ({ ...place, file: text(row, "file_path"), column: text(row, "column_name"), ...(!vortex && { row_group: text(row, "row_group") }) }),
  };
}

function pages(zones: boolean): List {
  const rows = [number("First row", "first_row"), number("Rows", "stored_rows"), ...bounds];
  const common = { procedure: "pages", order: "row_group, page", size: "stored_bytes", cached: "0", identity: [] };
  if (zones) return { ...common, title: "Zones", noun: "zone", label: "'Zone ' || page", fields: rows, weightless: true };
  return {
    ...common, title: "Pages", noun: "page", label: "if(page_type = 'DICTIONARY_PAGE', 'Dictionary', 'Page ' || page)",
    fields: [words("Type", "page_type"), words("Encoding", "encoding"), ...rows, number("Values", "stored_values"), ratio, number("Offset", "file_offset")],
  };
}

function tree(place: Place): List {
  return {
    title: "Layout tree", noun: "layout", procedure: "tree", label: "role", order: "node", size: "stored_bytes", cached: "0", identity: [], nested: true,
    fields: [words("Layout", "layout"), number("Rows", "stored_rows"), number("Offset", "file_offset"), ...(place.column === undefined ? [] : [{ ...words("Encodings", "encodings"), wraps: true }])],
  };
}

/** The lists of a place, with the most telling first. */
export function listsAt(place: Place, overview: Overview): List[] {
  const all = overview.files;
  const [oneFile, vortex] = [count(all, "files") === 1, all.formats === "vortex"];
  if (place.column !== undefined) {
    if (place.row_group !== undefined) return [pages(false)];
    return vortex && oneFile ? [tree(place), pages(true), chunks(place, true, true)] : [chunks(place, oneFile, vortex)];
  }
  if (place.row_group !== undefined) return [chunks(place, true, false)];
  const outside = [...(count(all, "partitions") > 1 ? [partitions()] : []), ...(oneFile ? [] : [files(place, overview)])];
  if (count(all, "inspectable") === 0) return outside;
  const inside = [columns(place, vortex), ...(!vortex ? [rowGroups(place, oneFile)] : oneFile ? [tree(place)] : [])];
  return overview.sections ? [...inside, ...outside] : [...outside, ...inside];
}

export function needsFooters(list: List): boolean {
  return list.procedure !== "files";
}
