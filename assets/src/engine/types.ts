import type { Broadcast } from "../broadcast";
import type { SpareTime } from "./spare-time";
import type { Version } from "./version";
import type { Reading, ReadOptions } from "../tables/reading";

/** The engine as the page sees it. Every cell is text; no value passes through a number or a Date. */
export interface Engine {
  /** Settles once the engine can take requests. Other methods wait for it themselves. */
  readonly ready: Promise<void>;
  /** Sent when a table has come, gone or moved to another version. */
  readonly tableChanges: Broadcast;
  readonly views: Views;
  /** Runs statements that nobody waits for. */
  readonly spareTime: SpareTime;
  /** Opens one table. It resolves as soon as first rows can be shown; see `TableInfo.loading`. */
  open(source: TableSource, signal?: AbortSignal): Promise<TableInfo>;
  /** Makes a shared table known to SQL without reading it, and resolves to its name. `refresh` describes it. */
  offer(source: SharedSource): Promise<string>;
  /** Opens the files of several open tables as one new table. The originals stay open. */
  combine(tables: string[], name: string): Promise<TableInfo>;
  /** Gives an open table other files, under the same name and options. If they cannot be read, the table has that `error`. */
  replace(table: string, sources: PlainSource[]): Promise<TableInfo>;
  /** Describes a table with versions as it was. The table itself stays at its latest. */
  tableAt(table: string, point: Point, signal?: AbortSignal): Promise<TableInfo>;
  /** Takes in the commits made since a table was opened. It also opens one of Spark's. */
  refresh(table: string, signal?: AbortSignal): Promise<TableInfo>;
  /** Reads a table's text files anew, with these options alone. */
  readAs(table: string, options: ReadOptions): Promise<TableInfo>;
  close(table: string): Promise<void>;
  /** Reports a table again whenever more of its footers have loaded, and when that ends. */
  onTableChange(listener: (table: TableInfo) => void): void;
  /** Tells when the full build is being downloaded, with a promise that resolves at the end, however that is. */
  onDownload(listener: (ended: Promise<void>) => void): void;
  /** Plans a statement. No data is read until rows or the count are asked for. */
  query(sql: string, options?: QueryOptions): Promise<Cursor>;
  /** Only plans a statement. The result is null if that takes the full build and it may not be downloaded. */
  columnsOf(sql: string, mayDownload: boolean, signal: AbortSignal): Promise<Column[] | null>;
  diagnostics(): Promise<Diagnostics>;
}

export interface Views {
  readonly changes: Broadcast;
  readonly all: ViewDefinition[];
  /** Told, once, of each change that the user makes: by CREATE VIEW, DROP VIEW or `edit`. */
  onEdit: (change: ViewChange) => void;
  get(name: string): ViewDefinition | undefined;
  /** It checks nothing, since a view's tables may not be open yet. */
  apply(change: ViewChange): void;
  /** Applies a change that the user has asked for. */
  edit(change: ViewChange): void;
}

export interface ViewDefinition {
  name: string;
  query: string;
  /** Empty unless the view renames its query's columns. */
  columns: string[];
  temporary: boolean;
}

/** A view that was replaced is in both lists. */
export interface ViewChange {
  removed: ViewDefinition[];
  added: ViewDefinition[];
}

/** A version, branch or tag; or a time in milliseconds since 1970. */
export type Point = { version: Version } | { time: number };

/** With `as`, the table gets exactly that name, which must be free. */
export type TableSource = (PlainSource | LoggedSource) & { as?: string };

export interface PlainSource {
  /** The file's or folder's name. The table is named after it, less the extension, and made unique. */
  name: string;
  /** A folder skips hidden and foreign files and reads Hive partitions. Otherwise there is one file. */
  folder: boolean;
  files: SourceFile[];
  options?: ReadOptions;
}

/** `path` is relative to the folder, with forward slashes. For a single file it is the file's name. */
export type SourceFile =
  | { path: string; file: File | (() => Promise<File>) }
  | ({ path: string; size: number } & AtUrl);

export interface AtUrl {
  url: string;
  /** Whether reading it is a download, by the browser or by the server. */
  remote?: boolean;
  /** Set if the URL is the file's own, and not the server's relay. */
  version?: WebVersion;
}

/** What tells that the file at a URL has changed. CORS may hide either. */
export interface WebVersion {
  etag: string | null;
  modified: string | null;
}

/** A folder in which a log names the data files, so that it is never listed whole. */
export interface LoggedSource {
  name: string;
  logged: LoggedFolder;
}

/** A table that the server resolves and relays. */
export interface SharedSource {
  /** As share.schema.table. If that is taken, the table's name is the catalog's, a dot, and this. */
  name: string;
  /** May be empty. */
  catalog: string;
  /** Where the server answers for it. It ends in a slash. */
  url: string;
}

export interface LoggedFolder {
  /** Whether it shows files that came after it was opened. */
  readonly live: boolean;
  /** Whether the server downloads what is read of it. */
  readonly remote?: boolean;
  /** Answers one question for each path, in order. */
  ask(question: Question, paths: string[]): Promise<Answer[]>;
}

export interface Answers {
  /** The names of the files directly inside a folder. */
  list: string[];
  /** In milliseconds since 1970. */
  modified: number;
  locate: FileLocation;
}

export type Question = keyof Answers;
export type Answer = Answers[Question] | Refusal;

/** Where a file's bytes are. */
export type FileLocation = { size: number } & ({ file: File } | AtUrl | { bytes: Uint8Array });

/** The cause alone; the engine adds the name. */
export interface Refusal {
  error: string;
  missing?: boolean;
}

export interface TableInfo {
  name: string;
  columns: Column[];
  files: number;
  /** While `loading`, `rows`, `bytes` and `columns` cover only the files loaded so far. */
  filesLoaded: number;
  /** It is -1 if a table's log does not state it. */
  rows: number;
  bytes: number;
  loading: boolean;
  skipped: { path: string; reason: string }[];
  /** Set when a later footer failed or conflicted. Queries of this table then fail with it. */
  error?: string;
  /** Sentences that must be shown with the table. */
  notices: string[];
  reading?: Reading;
  versioned: boolean;
  /** Its versions are ids, in no order, and may have names. */
  branching?: boolean;
  /** Of a workbook's or a zip's first table. Each of the others opens with a slash and its key after the source's name. */
  others?: string[];
  /** Of a versioned table, unless it has an `error`. Earlier versions may then still be read. */
  detail?: Detail;
  /** Of a view. Its columns are unknown until it is `planned`, and its rows may differ from one `revision` to the next. */
  view?: { query: string; temporary: boolean; planned: boolean; revision: number };
}

/** What one version states about a table. */
export interface Detail {
  /** There is none before the first commit. */
  version?: Version;
  /** As RFC 3339 in UTC, by the clock named. It is empty if a provider does not say. */
  time: string;
  clock: string;
  description: string;
  partitions: string[];
  clustering: string[];
  features: string[];
  constraints: Property[];
  properties: Property[];
  /** In the order of the table's columns. A text is empty if the column has no such thing. */
  columns: { comment: string; default: string; generated: string; identity: string; notNull: boolean }[];
}

export interface Property {
  name: string;
  value: string;
}

export interface Column {
  name: string;
  /** As SQL spells it: `bigint`, `decimal(15,2)`, `array<string>`. A flat type can follow `CAST(x AS`. */
  type: string;
  family: Family;
  sortable: boolean;
  /** Its cells are the lines of a plan, which are laid out with spaces and make sense only whole. */
  preformatted?: boolean;
}

/** `nested` cells are JSON text: lists, structs, maps and variants. */
export type Family =
  | "boolean" | "integer" | "decimal" | "float" | "string" | "binary"
  | "date" | "time" | "timestamp" | "nested" | "other";

/** `{ type, text }` stands for `CAST(text AS type)`. */
export type Parameter = null | string | boolean | number | bigint | Date | { type: string; text: string };
export type Parameters = Readonly<Record<string, Parameter>>;

export interface QueryOptions {
  parameters?: Parameters | undefined;
  /** Allows CREATE VIEW and DROP VIEW. Only for a statement that the user has just asked to run. */
  mayChangeViews?: boolean | undefined;
  /** Use only the files loaded so far rather than wait for all footers. Never for an answer. */
  preview?: boolean;
  signal?: AbortSignal;
}

export interface Cursor {
  readonly columns: Column[];
  /** Sentences that must be shown with the rows, such as which clock chose a version. */
  readonly notices: string[];
  /** Known at once when footers state it; otherwise null until `count` ends. */
  readonly total: number | null;
  /** Fewer than `limit` rows mean that the result ends there. Calls may overlap. */
  rows(offset: number, limit: number, options?: RowsOptions): Promise<Rows>;
  count(options?: WorkOptions): Promise<{ total: number; stats: Stats }>;
  /** Hands rows to `take` piece by piece, each once the last was taken. `guarded` counts the values that were given an apostrophe. */
  stream(take: (bytes: Uint8Array<ArrayBuffer>) => Promise<void> | void, options: StreamOptions): Promise<{ written: number; guarded: number }>;
  /** What the result has read so far, as the layout procedures take it. Null if it is closed, or the engine has been restarted since. */
  reads(): Promise<string | null>;
  /** Keeps the result open for one more call of `close`. */
  retain(): Cursor;
  /** Frees what the result holds and cancels its work. */
  close(): void;
}

export interface StreamOptions extends WorkOptions {
  offset?: number;
  limit?: number;
  /** In ascending order. */
  columns?: number[];
  /** One of package textwrite's. Without it, the pieces are batches for the export module. */
  format?: string;
  header?: boolean;
  guard?: boolean;
  /** Told how many rows have been taken. */
  onRows?: (rows: number) => void;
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
  /** What is read of a shared table is either downloaded from its provider or saved by the server's cache. */
  bytesDownloaded: number;
  bytesSaved: number;
  /** Written to temporary files, for want of memory. */
  bytesSpilled: number;
  filesRead: number;
  filesSkipped: number;
  rowGroupsRead: number;
  rowGroupsSkipped: number;
  /** With "both", Spark sent rows and this device finished the work. The lean build leaves it out. */
  ranOn?: "local" | "spark" | "both";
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
  /** The engine starts lean, and becomes the full build once a statement needs that. */
  build: "lean" | "full";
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
