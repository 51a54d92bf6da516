import { asyncBufferFromBlob, asyncBufferFromUrl, type FileMetaData, parquetMetadataAsync, parquetReadObjects, type SchemaElement } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { droppedFile, firstScreen, type Rows, showInTable, type Showing } from "./common";

export { catchDrop } from "./common";

/** Everything that lets hyparquet read less. */
const thrifty = { compressors, useOffsetIndex: true, usePageIndex: true, useBloomFilters: true };

export async function showFirstRows(columns: string[]): Promise<Showing> {
  const file = asyncBufferFromBlob(await droppedFile());
  const start = performance.now();
  const metadata = await parquetMetadataAsync(file);
  const records = await parquetReadObjects({ file, metadata, columns, rowEnd: firstScreen, ...thrifty });
  const rows = asText(records, columns, metadata);
  showInTable(rows);
  return { milliseconds: performance.now() - start, rows, columns, loading: 0 };
}

export async function readFiltered(url: string, read: { columns: string[]; column: string; between: [number, number] }): Promise<Rows> {
  const { columns, column, between: [$gte, $lte] } = read;
  const file = await asyncBufferFromUrl({ url, requestInit: { cache: "no-store" } });
  const metadata = await parquetMetadataAsync(file);
  return asText(await parquetReadObjects({ file, metadata, columns, filter: { [column]: { $gte, $lte } }, ...thrifty }), columns, metadata);
}

function asText(records: Record<string, unknown>[], columns: string[], { schema }: FileMetaData): Rows {
  const elements = new Map(schema.map((element) => [element.name, element]));
  return records.map((record) => columns.map((name) => cellText(record[name], elements.get(name))));
}

function cellText(value: unknown, element: SchemaElement | undefined): string | null {
  if (value === null || value === undefined) return null;
  if (value instanceof Date) return element?.type === "INT32" ? value.toISOString().slice(0, 10) : value.toISOString().replace(/\.?0*Z$/, "");
  return typeof value === "number" ? value.toFixed(element?.scale ?? 0) : (value as string | bigint | boolean).toString();
}
