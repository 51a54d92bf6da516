import { plural } from "../ui/format";
import { type Bar, nullBin, totalOf } from "./bars";
import type { Depth, Profile } from "./profile";

/** What a column's chart shows. Its bars add up to `rows`. */
export interface Picture {
  /** A histogram's bars differ in height, and a strip's in width. */
  layout: "histogram" | "strip";
  bars: Bar[];
  rows: number;
  /** The count of a bar of full height. */
  tallest: number;
}

/** Null until all of it is known. */
export function pictureOf(profile: Profile, depth: Depth): Picture | null {
  const { rows, nulls, values, histogram, peer } = profile;
  if (rows === undefined || nulls === undefined || values === undefined || histogram === undefined) return null;
  const nullBar = { ...nullBin, count: nulls };
  if (!histogram?.length) {
    const bars = valueBars(profile, values, depth);
    return bars && { layout: "strip", bars: [...bars, nullBar].filter(({ count }) => count > 0), rows, tallest: rows };
  }
  // Two versions get the same bars, so that they line up.
  const others = peer?.histogram ? [...peer.histogram.map(({ count }) => count), peer.nulls] : [];
  const bars = [...histogram, nullBar].filter(({ kind, count }, index) => kind === "range" || count > 0 || (others[index] ?? 0) > 0);
  return { layout: "histogram", bars, rows, tallest: Math.max(...bars.map(({ count }) => count)) };
}

function valueBars(profile: Profile, values: number, depth: Depth): Bar[] | null {
  const { top, distinct = 0 } = profile;
  const present: Bar = { kind: "rest", label: "not NULL", condition: { operator: "notnull", values: [] }, count: values };
  if (profile.column.family === "nested" || !profile.groupable || profile.tooManyFor(depth)) return [present];
  if (!top) return null;
  // Where no value comes twice, none is on top.
  if (distinct === values && distinct > top.length) return [{ ...present, label: "all different" }];
  return [...top, { kind: "rest", label: plural(distinct - top.length, "other value"), condition: null, count: values - totalOf(top) }];
}
