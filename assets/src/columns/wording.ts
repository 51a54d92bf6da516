import { formatCount, plural } from "../ui/format";
import type { Bar } from "./bars";
import type { Profile } from "./profile";

/** Only none is 0%, and only all is 100%. */
export function formatShare(count: number, of: number): string {
  if (count === 0 || count === of) return count === 0 ? "0%" : "100%";
  const share = (100 * count) / of;
  return share < 0.1 ? "<0.1%" : share > 99.9 ? ">99.9%" : `${share.toFixed(1)}%`;
}

export function countAndShare({ count }: Bar, rows: number): string {
  return `${plural(count, "row")}, ${formatShare(count, rows)}`;
}

/** Undefined until it is known, or known to be too large to count. */
export function distinctText({ distinct, distinctAtLeast }: Profile, tooMany: boolean): string | undefined {
  if (distinct !== undefined) return formatCount(distinct);
  return tooMany ? `≥ ${formatCount(distinctAtLeast ?? 0)}` : undefined;
}

/** For one line of a chart or a list. */
export function oneLine(text: string): string {
  return text.replace(/\r?\n/g, "↵");
}
