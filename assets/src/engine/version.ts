/** A table's version. One too long for a number, such as a snapshot id, is its digits. Equal versions are always identical. */
export type Version = number | string;

/** Leaves any other text, such as a branch's name, as it is. explore/replies.go draws the same line. */
export function readVersion(text: string): Version {
  return /^\d{1,15}$/.test(text) ? Number(text) : text;
}
