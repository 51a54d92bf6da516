const [second, minute, hour, day] = [1000, 60_000, 3_600_000, 86_400_000];
const month = 30.44 * day;

const evenSteps = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 15, 30].map((count) => count * second),
  ...[1, 2, 5, 15, 30].map((count) => count * minute),
  ...[1, 3, 6, 12].map((count) => count * hour),
  ...[1, 2, 7, 14].map((count) => count * day),
];
const monthSteps = [1, 2, 3, 6, ...[1, 10, 100, 1000, 10_000, 100_000].flatMap((years) => [12 * years, 24 * years, 60 * years])];

/** Round moments in UTC between two others, by their labels. Chart.js would need a date library for this, and use the browser's zone. */
export function timeTicks(least: number, greatest: number, most: number, wholeDays: boolean): Map<number, string> {
  const gap = Math.max((greatest - least) / most, wholeDays ? day : 1);
  const step = evenSteps.find((each) => each >= gap);
  const ticks = new Map<number, string>();
  if (step !== undefined) {
    // "-01-31T12:00:00.000Z" is cut from its end, since a year may have more than four digits.
    const cut = step >= day ? -14 : step >= minute ? -8 : step >= second ? -5 : -1;
    for (let time = Math.ceil(least / step) * step; time <= greatest; time += step) ticks.set(time, label(time, cut));
    return ticks;
  }
  const months = monthSteps.find((each) => each * month >= gap) ?? Infinity;
  const start = new Date(least);
  for (let count = Math.floor((start.getUTCFullYear() * 12 + start.getUTCMonth()) / months) * months; ticks.size <= most; count += months) {
    const time = new Date(0).setUTCFullYear(0, count, 1);
    if (!(time <= greatest)) break;
    if (time >= least) ticks.set(time, label(time, months >= 12 ? -20 : -17));
  }
  return ticks;
}

function label(time: number, cut: number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? "" : date.toISOString().slice(0, cut).replace("T", " ");
}
