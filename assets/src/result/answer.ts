import { askForRoom } from "../engine/easing";
import type { Column, Cursor, Engine, Progress, QueryOptions, RowsOptions, Stats, WorkOptions } from "../engine/types";
import { asError, isAbort } from "../errors";
import { lastQuery } from "../layout/last-query";
import { isExplain } from "../view/quote";
import { BlockCache, blockRows, type Cell } from "./blocks";
import { userWork } from "./user-work";

/** More than the widest column can show. */
export const cellBytes = 256;
const planLineBytes = 2048;
/** Dragging the scrollbar passes thousands of blocks. This spaces out the requests for them. */
const requestGapMs = 40;

/** Rows and columns, each from the first up to but not including the end. */
export interface Area {
  firstRow: number;
  endRow: number;
  firstColumn: number;
  endColumn: number;
}

/** A statement that takes a query to write, as a pivot's does, or a choice of where it runs. */
export type Draft = (work: WorkOptions & { signal: AbortSignal }) => Promise<string>;

interface Request {
  block: number;
  limit: number;
  columns: number[];
  /** It reaches past the rows known to exist, so it may take as long as a whole scan. */
  openEnded: boolean;
  since: number;
  controller: AbortController;
}

const slowRowsMs = 500;

/** One statement's result: its cursor, the cells fetched so far, and the work under way. */
export class Answer {
  /** Empty until a draft is written. */
  sql: string;
  /** Null until the statement is planned. */
  columns: Column[] | null = null;
  notices: readonly string[] = [];
  total: number | null = null;
  /** Rows known to exist. It grows while they are counted. */
  known = 0;
  /** Whether the first rows have come, or the news that there are none. */
  started = false;
  stats: Stats | null = null;
  /** How far the long work under way has got, from 0 to 1. */
  fraction: number | null = null;
  error: Error | null = null;
  cancelled = false;
  /** On Spark a count is one more job over all the rows, so it waits for this. Until then, rows come block by block. */
  countWanted = false;

  private cursor: Cursor | null = null;
  private readonly cache = new BlockCache();
  private readonly requests = new Set<Request>();
  /** The planning, and later the count. */
  private task: AbortController | null = null;
  private area: Area | null = null;
  /** How many leading columns are wanted besides the area's. */
  private pinned = 0;
  /** After a failure or a cancel, the same cells are not asked for again unprompted. */
  private halted = false;
  private gap: number | undefined;
  private closed = false;

  constructor(
    private readonly engine: Engine,
    private readonly statement: string | Draft,
    private readonly options: QueryOptions,
    private readonly listener: () => void,
  ) {
    this.sql = typeof statement === "string" ? statement : "";
    this.plan();
    userWork.report(this, true);
  }

  get preview(): boolean {
    return this.options.preview ?? false;
  }

  get usedSpark(): boolean {
    return (this.stats?.ranOn ?? "local") !== "local";
  }

  /** Whether there may be more rows, and the count waits to be asked for. */
  get uncounted(): boolean {
    return this.started && this.total === null && this.usedSpark && !this.countWanted;
  }

  countAll(): void {
    if (!this.uncounted || !this.cursor) return;
    this.countWanted = true;
    this.count(this.cursor);
    this.onChange();
  }

  get busy(): boolean {
    return this.task !== null || this.requests.size > 0;
  }

  /** One column's cells in the block that holds `row`. Long ones are cut. */
  block(row: number, column: number): Cell[] | undefined {
    return this.cache.get(Math.floor(row / blockRows), column);
  }

  /** Undefined while it has not loaded. */
  cell(row: number, column: number): Cell | undefined {
    return this.block(row, column)?.[row % blockRows];
  }

  async wholeCell(row: number, column: number, signal?: AbortSignal, maxCellBytes = 0): Promise<Cell> {
    const cached = this.cell(row, column);
    if (cached !== undefined && !cached?.endsWith("…")) return cached;
    if (!this.cursor) throw new Error("The result has no rows yet.");
    const { rows } = await this.cursor.rows(row, 1, { columns: [column], maxCellBytes, signal });
    return rows[0]?.[0] ?? null;
  }

  /** Long cells are cut, as in the grid. */
  cutRow(row: number, columns: number[], signal: AbortSignal): Promise<Cell[]> {
    return this.wholeRow(row, { columns, maxCellBytes: cellBytes, signal });
  }

  async wholeRow(row: number, options?: RowsOptions): Promise<Cell[]> {
    const [cells] = (await this.cursor?.rows(row, 1, options))?.rows ?? [];
    if (!cells) throw new Error("The result has no such row.");
    return cells;
  }

  /** A cursor that outlives the answer, and that the caller closes. Unless `asShown`, it also has the rows that a preview lacks. */
  async share(signal: AbortSignal, asShown = false): Promise<Cursor> {
    if (this.cursor && !this.closed && (asShown || !this.preview)) return this.cursor.retain();
    return this.engine.query(await this.written({ signal }), { parameters: this.options.parameters, signal });
  }

  /** Fetches what is missing from `area` and from the first `pinned` columns beside it, and drops requests for anything else. */
  need(area: Area, pinned: number): void {
    const old = this.area;
    const moved = old !== null && (old.firstRow !== area.firstRow || old.firstColumn !== area.firstColumn);
    if (moved && (this.started || this.error)) this.halted = false;
    this.area = area;
    this.pinned = pinned;
    // Rows that are slow to come need the workers, which must then not rest.
    if (moved && [...this.requests].every(({ since }) => performance.now() - since < slowRowsMs)) askForRoom();
    for (const request of this.requests) {
      if (!request.openEnded && this.started && !overlaps(request, area, pinned)) this.drop(request);
    }
    this.requestMissing();
  }

  cancel(): void {
    if (!this.busy) return;
    this.stopWork();
    this.cancelled = true;
    this.onChange();
  }

  /** Takes the work up again after a cancel or a failure. */
  resume(): void {
    this.cancelled = false;
    this.halted = false;
    this.error = null;
    if (!this.cursor) this.plan();
    else if (this.started) this.count(this.cursor);
    this.requestMissing();
    this.onChange();
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.stopWork();
    this.cursor?.close();
    userWork.report(this, false);
  }

  private onChange(): void {
    userWork.report(this, this.busy);
    this.listener();
  }

  private async written(work: Parameters<Draft>[0]): Promise<string> {
    return this.sql || typeof this.statement === "string" ? this.sql : this.statement(work);
  }

  private plan(): void {
    this.runTask(async (signal) => {
      // The rows and costs that a draft reports are not this answer's.
      const onProgress = ({ fraction }: Progress): void => {
        if (signal.aborted) return;
        this.fraction = fraction;
        this.onChange();
      };
      this.sql ||= await this.written({ signal, onProgress });
      const cursor = await this.engine.query(this.sql, { ...this.options, signal });
      if (signal.aborted) {
        cursor.close();
        return;
      }
      this.cursor = cursor;
      this.columns = isExplain(this.sql) ? cursor.columns.map((column) => ({ ...column, preformatted: true })) : cursor.columns;
      this.notices = cursor.notices;
      this.learnTotal(cursor.total);
    });
  }

  private count(cursor: Cursor): void {
    if (this.total !== null || this.task || this.uncounted) return;
    this.runTask(async (signal) => {
      const { total, stats } = await cursor.count({ signal, onProgress: this.progressUntil(signal) });
      this.learnTotal(total);
      this.stats = stats;
    });
  }

  private runTask(work: (signal: AbortSignal) => Promise<void>): void {
    const task = new AbortController();
    this.task = task;
    void this.attempt(work(task.signal), task.signal, () => {
      if (this.task === task) this.task = null;
    });
  }

  private requestMissing(): void {
    const { area, cursor } = this;
    if (!area || !cursor || this.halted || this.closed || this.gap !== undefined) return;
    const before = this.requests.size;
    const inSight = [...range(0, Math.min(this.pinned, area.firstColumn)), ...range(area.firstColumn, area.endColumn)];
    // The first block is asked for even when no row is known yet: that starts the work.
    if (!this.started && !this.busy && (this.total === null || this.total === 0)) {
      this.request(cursor, 0, blockRows, inSight);
    }
    if (area.firstRow > this.known) this.countAll();
    if (this.uncounted && !this.busy && area.endRow >= this.known) this.request(cursor, Math.floor(this.known / blockRows), blockRows, inSight);
    const endRow = Math.min(area.endRow, this.known);
    for (let block = Math.floor(area.firstRow / blockRows); block * blockRows < endRow; block++) {
      const wanted = Math.min(blockRows, endRow - block * blockRows);
      const coming = [...this.requests].filter((each) => each.block === block && each.limit >= wanted && !each.openEnded);
      const columns = inSight.filter(
        (column) => (this.cache.get(block, column)?.length ?? 0) < wanted && !coming.some((each) => each.columns.includes(column)),
      );
      if (columns.length > 0) this.request(cursor, block, Math.min(blockRows, this.known - block * blockRows), columns);
    }
    if (this.requests.size === before) return;
    this.gap = window.setTimeout(() => {
      this.gap = undefined;
      this.requestMissing();
    }, requestGapMs);
    this.onChange();
  }

  private request(cursor: Cursor, block: number, limit: number, columns: number[]): void {
    const offset = block * blockRows;
    const openEnded = this.total === null && offset + limit > this.known;
    const request = { block, limit, columns, openEnded, since: performance.now(), controller: new AbortController() };
    const { signal } = request.controller;
    const maxCellBytes = this.columns?.[0]?.preformatted ? planLineBytes : cellBytes;
    const load = async (): Promise<void> => {
      const { rows, total, stats } = await cursor.rows(offset, limit, { columns, maxCellBytes, signal, onProgress: this.progressUntil(signal) });
      if (signal.aborted) return;
      columns.forEach((column, index) => this.cache.put(block, column, rows.map((row) => row[index] ?? null)));
      this.known = Math.max(this.known, offset + rows.length);
      this.learnTotal(total ?? (rows.length < limit ? offset + rows.length : null));
      this.stats = stats;
      this.started = true;
      // A cancel leaves nothing undone once the total is known and rows flow again.
      if (this.total !== null) this.cancelled = false;
      if (!this.cancelled && !this.error) this.count(cursor);
    };
    this.requests.add(request);
    void this.attempt(load(), signal, () => this.requests.delete(request));
  }

  private async attempt(work: Promise<void>, signal: AbortSignal, finish: () => void): Promise<void> {
    try {
      await work;
    } catch (error) {
      if (!signal.aborted) {
        this.stopWork();
        if (isAbort(error)) this.cancelled = true;
        else this.error = asError(error);
      }
    }
    finish();
    if (!this.closed && this.cursor && this.stats) lastQuery.note(this.sql, this.cursor, this.stats);
    if (!this.busy) this.fraction = null;
    if (!this.closed) this.onChange();
  }

  private progressUntil(signal: AbortSignal): (progress: Progress) => void {
    return ({ fraction, rowsSoFar, stats }) => {
      if (signal.aborted) return;
      this.fraction = fraction;
      this.stats = stats;
      if (this.total === null) this.known = Math.max(this.known, rowsSoFar);
      this.onChange();
    };
  }

  private learnTotal(total: number | null): void {
    if (total === null) return;
    this.total = total;
    this.known = total;
  }

  private drop(request: Request): void {
    this.requests.delete(request);
    request.controller.abort();
  }

  private stopWork(): void {
    this.halted = true;
    this.fraction = null;
    this.task?.abort();
    this.task = null;
    for (const request of this.requests) this.drop(request);
  }
}

function overlaps({ block, columns }: Request, area: Area, pinned: number): boolean {
  return (
    block * blockRows < area.endRow &&
    (block + 1) * blockRows > area.firstRow &&
    columns.some((column) => column < pinned || (column >= area.firstColumn && column < area.endColumn))
  );
}

export function range(first: number, end: number): number[] {
  return Array.from({ length: end - first }, (_, index) => first + index);
}
