/** The engine as the page sees it. Every cell is text; no value passes through a number or a Date. */
export interface Engine {
  /** Settles once the engine can take requests. Other methods wait for it themselves. */
  readonly ready: Promise<void>;
  /** Opens one table. It resolves as soon as first rows can be shown; see `TableInfo.loading`. */
  open(source: TableSource, signal?: AbortSignal): Promise<TableInfo>;
  /** Opens the files of several open tables as one new table. The originals stay open. */
  combine(tables: string[], name: string): Promise<TableInfo>;
  close(table: string): Promise<void>;
  /** Reports a table again whenever more of its footers have loaded, and when that ends. */
  onTableChange(listener: (table: TableInfo) => void): void;
  /** Plans a statement. No data is read until rows or the count are asked for. */
  query(sql: string, options?: QueryOptions): Promise<Cursor>;
  diagnostics(): Promise<Diagnostics>;
}

export interface TableSource {
  /** The file's or folder's name. The table is named after it, less the extension, and made unique. */
  name: string;
  /** A folder skips hidden and foreign files and reads Hive partitions. Otherwise there is one file. */
  folder: boolean;
  files: SourceFile[];
}

/** `path` is relative to the folder, with forward slashes. For a single file it is the file's name. */
export type SourceFile =
  | { path: string; file: File | (() => Promise<File>) }
  | { path: string; url: string; size: number };

export interface TableInfo {
  name: string;
  columns: Column[];
  files: number;
  /** While `loading`, `rows`, `bytes` and `columns` cover only the files loaded so far. */
  filesLoaded: number;
  rows: number;
  bytes: number;
  loading: boolean;
  skipped: { path: string; reason: string }[];
  /** Set when a later footer failed or conflicted. Queries of this table then fail with it. */
  error?: string;
}

export interface Column {
  name: string;
  /** As SQL spells it: `bigint`, `decimal(15,2)`, `array<string>`. A flat type can follow `CAST(x AS`. */
  type: string;
  family: Family;
  sortable: boolean;
}

/** `nested` cells are JSON text: lists, structs, maps and variants. */
export type Family =
  | "boolean" | "integer" | "decimal" | "float" | "string" | "binary"
  | "date" | "time" | "timestamp" | "nested" | "other";

export interface QueryOptions {
  /** Use only the files loaded so far rather than wait for all footers. Never for an answer. */
  preview?: boolean;
  signal?: AbortSignal;
}

export interface Cursor {
  readonly columns: Column[];
  /** Known at once when footers state it; otherwise null until `count` ends. */
  readonly total: number | null;
  /** Fewer than `limit` rows mean that the result ends there. Calls may overlap. */
  rows(offset: number, limit: number, options?: RowsOptions): Promise<Rows>;
  count(options?: WorkOptions): Promise<{ total: number; stats: Stats }>;
  /** Frees what the result holds and cancels its work. */
  close(): void;
}

/** Aborting rejects the call with an `AbortError` and leaves the cursor usable. */
export interface WorkOptions {
  signal?: AbortSignal;
  /** Called about ten times a second during long work. */
  onProgress?: (progress: Progress) => void;
}

export interface RowsOptions extends WorkOptions {
  /** Indexes of the columns to decode, in the order wanted. Default: all. */
  columns?: number[];
  /** Cuts longer cells to about this many bytes and ends them with "…". Default: no cut. */
  maxCellBytes?: number;
}

export interface Rows {
  rows: (string | null)[][];
  /** Set when the engine knows it by now. */
  total: number | null;
  stats: Stats;
}

export interface Progress {
  /** Of the current pass, from 0 to 1. */
  fraction: number;
  /** Rows that the result is known to have so far. All of them can be asked for. */
  rowsSoFar: number;
  stats: Stats;
}

/** What a cursor has cost since it was opened. */
export interface Stats {
  rows: number;
  bytesRead: number;
  bytesTotal: number;
  filesRead: number;
  filesSkipped: number;
  rowGroupsRead: number;
  rowGroupsSkipped: number;
  /** No data page was needed, from a file or from the cache. */
  fromMetadata: boolean;
  /** Time spent working; idle time between calls is left out. */
  elapsedMs: number;
}

export interface Diagnostics {
  /** Workers besides the coordinator. */
  workers: number;
  /** How often the engine was started again after losing an instance. */
  restarts: number;
  /** WebAssembly memory, summed over all instances. It never shrinks, so it is also the peak. */
  memoryBytes: number;
}

/** A failure in the data or the query. `message` is complete and fit to show. */
export class EngineError extends Error {
  override readonly name = "EngineError";

  constructor(
    message: string,
    /** For SQL errors: the place in the statement. `start` and `end` are UTF-16 offsets. */
    readonly place?: { line: number; column: number; start: number; end: number },
  ) {
    super(message);
  }
}
