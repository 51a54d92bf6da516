// These word counts and costs. Cell values arrive as text, and are never taken for numbers here.

/** Whole numbers do without Intl, whose first use takes as long as the rest of the page's start. */
export function formatCount(count: number): string {
  return Number.isSafeInteger(count) ? String(count).replace(/\B(?=(\d{3})+$)/g, ",") : count.toLocaleString("en-US");
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  let size = bytes / 1000;
  for (const unit of ["kB", "MB", "GB"]) {
    if (size < 999.5) return `${size.toFixed(size < 99.95 ? 1 : 0)} ${unit}`;
    size /= 1000;
  }
  return `${size.toFixed(1)} TB`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1) return "<1 ms";
  if (milliseconds < 999.5) return `${milliseconds.toFixed(0)} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** Only none is 0%, and only all is 100%. Bytes that were read twice can make more. */
export function formatShare(part: number, whole: number): string {
  if (part <= 0 || whole <= 0) return "0%";
  if (part === whole) return "100%";
  const percent = (100 * part) / whole;
  return percent < 0.1 ? "<0.1%" : percent > 99.9 && part < whole ? ">99.9%" : `${percent.toFixed(1)}%`;
}

/** Ends a list that shows only the first `most` of what a search has found. */
export function listNote(found: number, most: number, none: string): string {
  return found === 0 ? none : found > most ? `${formatCount(found - most)} more. Type to narrow the list.` : "";
}

export function oneLine(text: string): string {
  return text.replace(/\r?\n/g, "↵");
}
