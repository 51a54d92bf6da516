import type { Column } from "../engine/types";
import { barsNeeded, type Cuts, extent, floorDivide, maxBars, multiples, roundStep } from "./cuts";

const second = 1_000_000_000n;
const minute = 60n * second;
const hour = 60n * minute;
const day = 24n * hour;
const clockSteps = [
  ...[1n, 2n, 5n, 10n, 15n, 30n].map((count) => count * second),
  ...[1n, 2n, 5n, 10n, 15n, 30n].map((count) => count * minute),
  ...[1n, 2n, 3n, 6n, 12n].map((count) => count * hour),
  ...[1n, 2n, 7n].map((count) => count * day),
];
const monthSteps = [1n, 3n, 6n];

// The calendar repeats every 400 years, which brings any year within the reach of a Date.
const cycleDays = 146_097n;
const dayMs = 86_400_000;
/** Places count nanoseconds from a Monday, so that weeks begin on one. This is its day, counted from 1970. */
const firstMonday = 4n;

const momentForm = /^(?:([+-]?\d+)-(\d\d)-(\d\d))?T?(?:(\d+):(\d\d):(\d\d)(?:\.(\d{1,9}))?)?Z?$/;

/** Cuts a range of dates, times or timestamps at round moments. Null if a bound is none that a clock could show. */
export function cutTimes(column: Column, bounds: string[]): Cuts | null {
  if (!bounds.every((text) => momentForm.test(text))) return null;
  const { min, max, low, high } = extent(bounds, placeOf);
  if (column.family === "time" && high >= day) return null;
  const unit = column.family === "date" ? day : 10n ** BigInt(9 - Number(/\((\d)\)/.exec(column.type)?.[1] ?? 6));
  const small = roundStep(low, high, unit);
  const step = small < second ? small : clockSteps.find((each) => each >= unit && barsNeeded(low, high, each) <= maxBars);
  const edges = step === undefined ? monthEdges(low, high) : multiples(low, high, step);
  return { min, max, single: step === unit, edges: edges.map((edge) => spell(column, edge, min.endsWith("Z"))) };
}

function monthEdges(low: bigint, high: bigint): bigint[] {
  const [first, last] = [dateAt(low).months, dateAt(high).months];
  const step = monthSteps.find((each) => barsNeeded(first, last, each) <= maxBars) ?? roundStep(first, last, 12n);
  return multiples(first, last, step).map(monthStart);
}

/** `months` count from the start of year 0. */
function monthStart(months: bigint): bigint {
  const cycles = floorDivide(months, 4800n) - 5n;
  const days = BigInt(Date.UTC(0, Number(months - cycles * 4800n) - 1900 * 12) / dayMs);
  return (days + cycles * cycleDays - firstMonday) * day;
}

function dateAt(place: bigint): { months: bigint; dayOfMonth: number } {
  const days = floorDivide(place, day) + firstMonday;
  const cycles = floorDivide(days, cycleDays);
  const date = new Date(Number(days - cycles * cycleDays) * dayMs);
  return { months: BigInt(date.getUTCFullYear() * 12 + date.getUTCMonth()) + cycles * 4800n, dayOfMonth: date.getUTCDate() };
}

function placeOf(text: string): bigint {
  const [, year, month = "1", dayOfMonth = "1", hours = "0", minutes = "0", seconds = "0", fraction = ""] = momentForm.exec(text) ?? [];
  const midnight = year === undefined ? 0n : monthStart(BigInt(year) * 12n + BigInt(month) - 1n) + (BigInt(dayOfMonth) - 1n) * day;
  return midnight + BigInt(hours) * hour + BigInt(minutes) * minute + BigInt(seconds) * second + BigInt(fraction.padEnd(9, "0"));
}

function spell({ family }: Column, place: bigint, utc: boolean): string {
  const pad = (value: bigint | number, width = 2): string => String(value).padStart(width, "0");
  const clock = place - floorDivide(place, day) * day;
  const fraction = `.${pad(clock % second, 9)}`.replace(/\.?0*$/, "");
  const time = `${pad(clock / hour)}:${pad((clock / minute) % 60n)}:${pad((clock / second) % 60n)}${fraction}`;
  if (family === "time") return time;
  const { months, dayOfMonth } = dateAt(place);
  const year = floorDivide(months, 12n);
  const date = `${year < 0n ? `-${pad(-year, 4)}` : (year > 9999n ? "+" : "") + pad(year, 4)}-${pad(months - year * 12n + 1n)}-${pad(dayOfMonth)}`;
  return family === "date" ? date : `${date}T${time}${utc ? "Z" : ""}`;
}
