import type { Column } from "../engine/types";
import { plural } from "../ui/format";
import type { Mark, Marks } from "./marks";
import { type ChartSpec, columnAt, hasCategories, isMoment, measureNames, splitOf } from "./spec";

/** Numbers only place a point. What is read of it is the engine's text. */
export interface Point {
  x: number;
  y: number;
  xText: string;
  yText: string;
}

/** A chart, ready to draw. */
export interface Figure {
  kind: ChartSpec["kind"];
  title: string;
  x: Column;
  yTitle: string;
  /** If there are any, a point's `x` is a place among them. */
  categories: string[] | null;
  series: { name: string; points: Point[] }[];
  /** What it covers, and what it leaves out. */
  caption: string;
  partial: boolean;
}

export function figureOf({ marks, coverage, partial = false, unplaced = 0 }: Marks, spec: ChartSpec, columns: readonly Column[]): Figure {
  const x = columnAt(columns, spec.x);
  const split = splitOf(spec);
  const measures = measureNames(spec, columns);
  const slots = hasCategories(spec, columns) ? new Slots() : null;
  const series = new Map<Mark["split"] | number, Figure["series"][number]>();
  for (const mark of marks) {
    const key = split === null ? mark.measure : mark.split;
    const own = series.get(key) ?? { name: split === null ? (measures[mark.measure] ?? "") : labelOf(mark.split), points: [] };
    series.set(key, own);
    const point = { x: slots?.placeFor(mark.x, own) ?? positionOf(mark.x, x), y: Number(mark.y ?? NaN), xText: labelOf(mark.x), yText: labelOf(mark.y) };
    if (Number.isFinite(point.x) && Number.isFinite(point.y)) own.points.push(point);
    else unplaced++;
  }
  for (const { points } of series.values()) points.sort((a, b) => a.x - b.x);
  const yTitle = measures.join(", ");
  return {
    kind: spec.kind,
    title: `${yTitle} by ${x.name}${split === null ? "" : ` and ${columnAt(columns, split).name}`}`,
    x,
    yTitle,
    categories: slots?.labels ?? null,
    series: [...series.values()],
    caption: coverage + (unplaced > 0 ? ` Left out for a NULL, NaN or infinite value: ${plural(unplaced, spec.kind === "bar" ? "bar" : "point")}.` : ""),
    partial: partial || unplaced > 0,
  };
}

/** The places along an axis of categories. Series share a value's place, and a value that one series has twice gets another. */
class Slots {
  readonly labels: string[] = [];
  private readonly latest = new Map<string | null, { place: number; takers: Set<object> }>();

  placeFor(value: string | null, series: object): number {
    let slot = this.latest.get(value);
    if (!slot || slot.takers.has(series)) {
      slot = { place: this.labels.push(labelOf(value)) - 1, takers: new Set() };
      this.latest.set(value, slot);
    }
    slot.takers.add(series);
    return slot.place;
  }
}

function labelOf(text: string | null): string {
  return text === null ? "NULL" : text || '""';
}

/** A date or timestamp lies at its milliseconds since 1970. */
function positionOf(text: string | null, column: Column): number {
  if (text === null || !isMoment(column)) return Number(text ?? NaN);
  const [, year, month, day, hours = 0, minutes = 0, seconds = 0] = /^([+-]?\d+)-(\d+)-(\d+)(?:T(\d+):(\d+):([\d.]+))?/.exec(text) ?? [];
  // Date.UTC would take the years 0 to 99 for those of the twentieth century.
  return new Date(0).setUTCFullYear(Number(year), Number(month) - 1, Number(day)) + ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
}
