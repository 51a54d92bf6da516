import { type AsyncBuffer, asyncBufferFromBlob, type FileMetaData, parquetMetadataAsync, parquetReadObjects, type SchemaElement } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { droppedFile, firstScreen, type Rows, showInTable, type Showing } from "./common";

export { catchDrop } from "./common";

/** Everything that lets hyparquet read less. */
const thrifty = { compressors, useOffsetIndex: true, usePageIndex: true, useBloomFilters: true };

export async function showFirstRows(columns: string[]): Promise<Showing> {
  const file: AsyncBuffer = asyncBufferFromBlob(await droppedFile());
  const start = performance.now();
  const metadata = await parquetMetadataAsync(file);
  const records = await parquetReadObjects({ file, metadata, columns, rowEnd: firstScreen, ...thrifty });
  const rows = asText(records, columns, metadata);
  showInTable(rows);
  return { milliseconds: performance.now() - start, rows, columns, loading: 0 };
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
