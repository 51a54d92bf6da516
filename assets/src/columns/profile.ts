import { isComparable, isNumber } from "../engine/families";
import type { Cells } from "../engine/rows";
import type { Column, Family } from "../engine/types";
import { asError } from "../errors";
import { quoteName } from "../view/quote";
import { type Bar, type Bin, countedAs, rangeBins, valueBin } from "./bars";
import type { Range } from "./cuts";
import { cutNumbers } from "./number-cuts";
import { cutTimes } from "./time-cuts";

/** How much is wanted of a column. Each depth takes in those before it. */
export const Depth = { footer: 0, chart: 1, figures: 2, details: 3 } as const;
export type Depth = (typeof Depth)[keyof typeof Depth];

/** The rows that are profiled. */
export interface Scope {
  from: string;
  conditions: string[];
  /** Whether footers or a log may state figures of just these rows. */
  stated: boolean;
}

/** Runs statements. Cells are cut at `maxCellBytes`. */
export interface Asker {
  rows(sql: string, limit: number): Promise<{ rows: Cells[]; total: number }>;
  glance(sql: string): Promise<Cells | null>;
}

/** One statement's worth of work. Steps of a lesser depth go first. */
export interface Step {
  profile: Profile;
  depth: Depth;
  run(asker: Asker): Promise<void>;
}

/** A longer value would make a filter, and so a link, unwieldy. */
export const maxCellBytes = 2000;
const topCount = 10;
/** Grouping holds every distinct value. Past so many rows, a column is first probed for whether it has too many. */
const groupedUnasked = { chart: 1_000_000, figures: 10_000_000 };
const probe = { rows: 100_000, distinct: 20_000 };

const times: Family[] = ["date", "time", "timestamp"];
const oddFloats = ["-Infinity", "Infinity", "NaN"];
const encoder = new TextEncoder();

/** What is known of one column in some rows, and the statements that find the rest. A figure is undefined until it is known. */
export class Profile {
  /** Grows with each change. */
  revision = 0;
  rows: number | undefined;
  nulls: number | undefined;
  /** Null if there are no values. */
  range: Range | null | undefined;
  /** The same without NaN and the infinities. */
  finite: Range | null | undefined;
  /** Null if the column is charted by its top values. */
  histogram: Bar[] | null | undefined;
  top: Bar[] | undefined;
  distinct: number | undefined;
  /** The distinct values among the first rows. */
  distinctAtLeast: number | undefined;
  mean: string | null | undefined;
  error: Error | null = null;
  /** The same column in another version. Their histograms share their edges. */
  peer: Profile | null = null;
  /** The user has asked for the distinct values, however many they are. */
  insisted = false;
  private glanced = false;
  private readonly name: string;

  constructor(readonly column: Column, private readonly scope: Scope) {
    this.name = quoteName(column.name);
    if (!isNumber(column) && !times.includes(column.family)) this.histogram = null;
  }

  /** Whether there are values, and the engine can tell equal ones. */
  get groupable(): boolean {
    return this.column.sortable && this.values !== 0;
  }

  get values(): number | undefined {
    return this.rows === undefined || this.nulls === undefined ? undefined : this.rows - this.nulls;
  }

  /** Whether the distinct values are too many to count unless the user insists. */
  tooManyFor(depth: Depth): boolean {
    return this.distinct === undefined && this.isLargeFor(depth) && (this.distinctAtLeast ?? 0) > probe.distinct;
  }

  next(depth: Depth): Step | null {
    if (this.error) return null;
    if (this.scope.stated && !this.glanced) return this.step(Depth.footer, "glance");
    if (depth === Depth.footer) return null;
    const chart = this.nextOfChart(depth);
    if (chart || depth === Depth.chart) return chart;
    const figures = this.nextOfSummary(isComparable(this.column), Depth.figures) ?? this.nextOfValues(depth, Depth.figures);
    if (figures || depth === Depth.figures) return figures;
    return isNumber(this.column) && this.mean === undefined ? this.step(Depth.details, "findMean") : null;
  }

  private step(depth: Depth, work: "glance" | "count" | "summarize" | "findFinite" | "countBins" | "probeValues" | "groupValues" | "findMean"): Step {
    return { profile: this, depth, run: (asker) => this[work](asker) };
  }

  private nextOfChart(depth: Depth): Step | null {
    if (this.histogram === undefined) {
      const peer = this.peer?.error ? null : this.peer;
      return this.nextOfSummary(true, Depth.chart) ?? peer?.nextOfSummary(true, Depth.chart) ?? this.step(Depth.chart, "countBins");
    }
    return this.nextOfSummary(false, Depth.chart) ?? (this.histogram === null && isComparable(this.column) ? this.nextOfValues(depth, Depth.chart) : null);
  }

  private nextOfSummary(ranged: boolean, rank: Depth): Step | null {
    if (ranged && this.range === undefined) return this.step(rank, "summarize");
    if (this.rows === undefined) return this.step(rank, "count");
    return ranged && this.finite === undefined ? this.step(rank, "findFinite") : null;
  }

  private nextOfValues(depth: Depth, rank: Depth): Step | null {
    if (!this.groupable || this.top || this.tooManyFor(depth)) return null;
    return this.step(rank, this.isLargeFor(depth) && this.distinctAtLeast === undefined ? "probeValues" : "groupValues");
  }

  private isLargeFor(depth: Depth): boolean {
    return !this.insisted && (this.values ?? 0) > (depth === Depth.chart ? groupedUnasked.chart : groupedUnasked.figures);
  }

  private select(items: string, ...more: string[]): string {
    const conditions = [...this.scope.conditions, ...more].map((condition) => `(${condition})`);
    return `SELECT ${items} FROM ${this.scope.from}${conditions.length > 0 ? ` WHERE ${conditions.join(" AND ")}` : ""}`;
  }

  private async row(asker: Asker, items: string, ...more: string[]): Promise<Cells> {
    return (await asker.rows(this.select(items, ...more), 1)).rows[0] ?? [];
  }

  private get counts(): string {
    return `count(*), count(${this.name})`;
  }

  private get bounds(): string {
    return `min(${this.name}), max(${this.name})`;
  }

  /** Without NaN and the infinities. */
  private get finiteOnly(): string[] {
    return this.column.family === "float" ? [`${this.name} > '-Infinity'`, `${this.name} < 'Infinity'`] : [];
  }

  private learnCounts([rows, values]: Cells): void {
    this.rows = Number(rows);
    this.nulls = Number(rows) - Number(values);
    if (this.values === 0) [this.distinct, this.range, this.finite] = [0, null, null];
  }

  private learnBounds(row: Cells): void {
    this.range = rangeOf(row);
    if (this.column.family !== "float" || !row.some((bound) => oddFloats.includes(bound ?? ""))) this.finite = this.range;
  }

  /** Writers often state counts but no exact bounds, so the two are asked for apart. */
  private async glance(asker: Asker): Promise<void> {
    const counts = await asker.glance(this.select(this.counts));
    if (counts) this.learnCounts(counts);
    const bounds = isComparable(this.column) && this.range === undefined && (await asker.glance(this.select(this.bounds)));
    if (bounds) this.learnBounds(bounds);
    this.glanced = true;
  }

  private async count(asker: Asker): Promise<void> {
    this.learnCounts(await this.row(asker, this.counts));
  }

  private async summarize(asker: Asker): Promise<void> {
    const row = await this.row(asker, `${this.counts}, ${this.bounds}`);
    this.learnCounts(row);
    this.learnBounds(row.slice(2));
  }

  private async findFinite(asker: Asker): Promise<void> {
    this.finite = rangeOf(await this.row(asker, this.bounds, ...this.finiteOnly));
  }

  private async countBins(asker: Asker): Promise<void> {
    const bins = this.bins();
    const conditions = [...new Set(bins?.flatMap((bin) => countedAs(this.column, bin)))];
    const row = conditions.length > 0 ? await this.row(asker, conditions.map((condition) => `count_if(${condition})`).join(", ")) : [];
    const countOf = ([all, less]: [string, string]): number => Number(row[conditions.indexOf(all)]) - Number(row[conditions.indexOf(less)]);
    this.histogram = bins?.map((bin) => ({ ...bin, count: countOf(countedAs(this.column, bin)) })) ?? null;
  }

  private bins(): Bin[] | null {
    const sides = [this, ...(this.peer ? [this.peer] : [])];
    const bounds = sides.flatMap(({ finite }) => (finite ? [finite.min, finite.max] : []));
    const cuts = bounds.length === 0 ? undefined : isNumber(this.column) ? cutNumbers(this.column, bounds) : cutTimes(this.column, bounds);
    if (cuts === null) return null;
    const odd = sides.some(({ range, finite }) => range !== finite) ? oddFloats.map((value) => valueBin(value, "odd")) : [];
    return [...odd.slice(0, 1), ...(cuts ? rangeBins(cuts) : []), ...odd.slice(1)];
  }

  private async probeValues(asker: Asker): Promise<void> {
    const first = `${this.select(`${this.name} AS value`, `${this.name} IS NOT NULL`)} LIMIT ${probe.rows}`;
    this.distinctAtLeast = Number((await asker.rows(`SELECT count(DISTINCT value) FROM (${first})`, 1)).rows[0]?.[0]);
  }

  private async groupValues(asker: Asker): Promise<void> {
    const { column, name } = this;
    const size = column.family === "string" ? `length(CAST(value AS binary))` : "NULL";
    const groups = `${this.select(`${name} AS value, count(*) AS n`, `${name} IS NOT NULL`)} GROUP BY 1`;
    const { rows, total } = await asker.rows(`SELECT value, n, ${size} FROM (${groups}) ORDER BY n DESC, value`, topCount);
    this.distinct = total;
    this.top = rows.map(([value, count, bytes]) => {
      const bin = valueBin(value ?? "");
      return { ...bin, count: Number(count), condition: isComparable(column) && readsBack(value ?? "", bytes) ? bin.condition : null };
    });
  }

  /** The mean of decimals that fill their type overflows, and is then left out. */
  private async findMean(asker: Asker): Promise<void> {
    try {
      this.mean = (await this.row(asker, `avg(${this.name})`, ...this.finiteOnly))[0] ?? null;
    } catch (error) {
      if (this.column.family !== "decimal" || !/overflow/.test(asError(error).message)) throw error;
      this.mean = null;
    }
  }
}

function rangeOf([min, max]: Cells): Range | null {
  return typeof min === "string" && typeof max === "string" ? { min, max } : null;
}

/** A text that was cut, or that spells out bytes which are not UTF-8, would match other rows than its value's. */
function readsBack(text: string, stringBytes: string | null | undefined): boolean {
  if (typeof stringBytes !== "string") return !text.endsWith("…");
  return Number(stringBytes) <= maxCellBytes && encoder.encode(text).length === Number(stringBytes);
}
