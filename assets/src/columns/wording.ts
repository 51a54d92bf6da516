import { formatCount, formatShare, plural } from "../ui/format";
import type { Bar } from "./bars";
import type { Profile } from "./profile";

export function countAndShare({ count }: Bar, rows: number): string {
  return `${plural(count, "row")}, ${formatShare(count, rows)}`;
}

/** Undefined until it is known, or known to be too large to count. */
export function distinctText({ distinct, distinctAtLeast }: Profile, tooMany: boolean): string | undefined {
  if (distinct !== undefined) return formatCount(distinct);
  return tooMany ? `≥ ${formatCount(distinctAtLeast ?? 0)}` : undefined;
}
