/** The least and the greatest value, as the engine writes them. */
export interface Range {
  min: string;
  max: string;
}

/** Where a histogram's bars begin and end. */
export interface Cuts extends Range {
  /** Round values above `min` and up to `max`, ascending. Each begins a bar. */
  edges: string[];
  /** The type has no value between two edges, so each bar stands for one. */
  single: boolean;
}

export const maxBars = 24n;

export function floorDivide(a: bigint, b: bigint): bigint {
  return a / b - (a % b < 0n ? 1n : 0n);
}

export function barsNeeded(low: bigint, high: bigint, step: bigint): bigint {
  return floorDivide(high, step) - floorDivide(low, step) + 1n;
}

/** The least of 1, 2, 5, 10, 20... times `unit` that needs no more than `maxBars`. */
export function roundStep(low: bigint, high: bigint, unit = 1n): bigint {
  for (let power = unit; ; power *= 10n) {
    const step = [power, 2n * power, 5n * power].find((each) => barsNeeded(low, high, each) <= maxBars);
    if (step !== undefined) return step;
  }
}

/** The multiples of `step` above `low`, up to and including `high`. */
export function multiples(low: bigint, high: bigint, step: bigint): bigint[] {
  const first = floorDivide(low, step) + 1n;
  return Array.from({ length: Number(barsNeeded(low, high, step)) - 1 }, (_, index) => (first + BigInt(index)) * step);
}

/** The first and the last of some texts, and their places on an axis. */
export function extent(texts: string[], placeOf: (text: string) => bigint): Range & { low: bigint; high: bigint } {
  const sorted = texts.toSorted((a, b) => Math.sign(Number(placeOf(a) - placeOf(b))));
  const [min = "", max = ""] = [sorted[0], sorted.at(-1)];
  return { min, max, low: placeOf(min), high: placeOf(max) };
}
