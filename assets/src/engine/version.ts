/** A table's version. One too long for a number, such as a snapshot id, is its digits. Equal versions are always identical. */
export type Version = number | string;

/** How a point in a history is sent to the engine, in the order of explore/points.go. */
export const PointKind = { number: 0, time: 1, text: 2 } as const;

/** Leaves any other text, such as a branch's name, as it is. explore/replies.go draws the same line. */
export function readVersion(text: string): Version {
  return /^\d{1,15}$/.test(text) ? Number(text) : text;
}
