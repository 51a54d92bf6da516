import { count, type Row } from "../engine/rows";
import type { Stats } from "../engine/types";
import { element } from "../ui/dom";
import { formatBytes, formatCount, formatShare, plural } from "../ui/format";
import type { Footprint } from "./last-query";
import { strip } from "./picture";

/** What is known of some files as a whole. */
export interface Overview {
  /** The row of `filesSql`. */
  files: Row;
  /** The rows of layout_sections. Null until the footers have been read. */
  sections: Row[] | null;
}

export function filesSql(call: string, reads: boolean): string {
  const known = (column: string): string => `CASE WHEN count(${column}) = count(*) THEN coalesce(sum(${column}), 0) END AS ${column}`;
  return `SELECT count(*) AS files, count(DISTINCT partition) AS partitions, concat_ws(', ', sort_array(collect_set(format))) AS formats, min(file_path) AS first_file,
    count_if(format IN ('parquet', 'vortex')) AS inspectable, ${["size_bytes", "stored_rows", "deleted_rows", "row_groups"].map(known).join(", ")}
    ${reads ? ", count_if(needed) AS needed, count_if(needed AND read_bytes = 0) AS cached, sum(read_bytes) AS read_bytes, max(read_map) AS read_map" : ""} FROM ${call}`;
}

const formatNames: Record<string, string> = { parquet: "Parquet", vortex: "Vortex", csv: "CSV", json: "JSON", arrow: "Arrow", xlsx: "Excel" };

export function formatsOf({ files }: Overview): string {
  return (files.formats ?? "").split(", ").map((format) => formatNames[format] ?? format).join(" and ");
}

export function describeFiles(overview: Overview): string {
  const { files } = overview;
  const stated = (name: string, spell: (n: number) => string): string[] => (count(files, name) > 0 ? [spell(count(files, name))] : []);
  return [
    plural(count(files, "files"), `${formatsOf(overview)} file`),
    ...stated("partitions", (n) => plural(n, "partition")),
    ...(files.formats === "parquet" ? stated("row_groups", (n) => plural(n, "row group")) : []),
    ...stated("stored_rows", (n) => plural(n, "stored row")),
    ...(files.deleted_rows === null ? ["some may be deleted"] : stated("deleted_rows", (n) => `${formatCount(n)} of them deleted`)),
    ...stated("size_bytes", formatBytes),
  ].join(" · ");
}

const sectionNames: Record<string, string> = { data: "Data", indexes: "Indexes", bloom_filters: "Bloom filters", footers: "Footers", other: "Other" };

export function sectionsCard(sections: Row[]): HTMLElement {
  const total = sections.reduce((sum, row) => sum + count(row, "stored_bytes"), 0);
  const swatch = (row: Row): HTMLElement => element("span", { class: `swatch of-${row.section ?? ""}` });
  const parts = sections.filter((row) => count(row, "stored_bytes") > 0).map((row) => {
    const part = swatch(row);
    part.style.flexGrow = String(count(row, "stored_bytes") / total);
    return part;
  });
  const entry = (row: Row): HTMLElement => {
    const bytes = count(row, "stored_bytes");
    return element("li", { title: `${plural(bytes, "byte")}, ${formatShare(bytes, total)}` }, swatch(row), sectionNames[row.section ?? ""], " ", element("strong", {}, bytes > 0 ? formatBytes(bytes) : "none"));
  };
  const writers = sections.find((row) => row.writers)?.writers;
  return element(
    "section",
    { class: "card" },
    element("h3", {}, "What the bytes are"),
    element("div", { class: "stack", "aria-hidden": "true" }, ...parts),
    element("ul", { class: "legend" }, ...sections.map(entry)),
    writers && element("p", { class: "hint clamped", title: writers }, `Written by ${writers}`),
  );
}

export function readsCard(overview: Overview, footprint: Footprint | null): HTMLElement {
  const { files } = overview;
  const card = element("section", { class: "card wide last-query" }, element("h3", {}, "Your last query"));
  if (!footprint) {
    card.append(element("p", { class: "soft" }, "Look at some rows in Data, or run a query in SQL. What that reads is then drawn here."));
    return card;
  }
  card.append(element("code", { class: "clamped", title: footprint.sql }, footprint.sql), element("p", {}, ...describeReads(overview, footprint.stats)));
  if (count(files, "files") === 1 && count(files, "read_bytes") > 0) {
    card.append(strip(files.read_map), element("p", { class: "hint ends", "aria-hidden": "true" }, element("span", {}, "Start of the file"), element("span", {}, "End")));
  }
  return card;
}

function describeReads({ files, sections }: Overview, stats: Stats): (HTMLElement | string)[] {
  const [read, size, needed] = [count(files, "read_bytes"), count(files, "size_bytes"), count(files, "needed")];
  const strong = (text: string): HTMLElement => element("strong", {}, text);
  if (read === 0 && needed === 0) return stats.fromMetadata ? [strong("Metadata alone answered it."), " It read no data."] : [strong("It needed nothing from here.")];

  const data = sections?.find((row) => row.section === "data");
  const [wanted, cached, noun] = data ? [count(data, "chunks_needed"), count(data, "chunks_cached"), "column chunk"] : [needed, count(files, "cached"), "file"];
  if (read === 0) return [strong("The cache answered."), ` It needed ${plural(wanted, noun)}, and read nothing again.`];
  const share = size > 0 ? ` of ${formatBytes(size)} (${formatShare(read, size)})` : "";
  const from = count(files, "files") > 1 ? `, and needed data from ${formatCount(needed)} of ${plural(count(files, "files"), "file")}` : "";
  return [strong(`It read ${formatBytes(read)}`), `${share}${from}.`, cached > 0 ? ` The cache answered for ${formatCount(cached)} of its ${plural(wanted, noun)}.` : ""];
}
