export interface Place {
  /** The header is row -1. */
  row: number;
  column: number;
}

/** Where a key moves the active cell. The caller clamps it; Infinity means the last. */
export function placeAfterKey(event: KeyboardEvent, { row, column }: Place, pageRows: number, pageColumns: number): Place | null {
  if (event.altKey) return event.key.startsWith("Page") ? { row, column: column + (event.key === "PageUp" ? -pageColumns : pageColumns) } : null;
  const far = event.ctrlKey || event.metaKey;
  switch (event.key) {
    case "ArrowUp":
      return { row: far ? 0 : row - 1, column };
    case "ArrowDown":
      return { row: far ? Infinity : row + 1, column };
    case "ArrowLeft":
      return { row, column: far ? 0 : column - 1 };
    case "ArrowRight":
      return { row, column: far ? Infinity : column + 1 };
    case "PageUp":
      return { row: Math.max(0, row - pageRows), column };
    case "PageDown":
      return { row: row + pageRows, column };
    case "Home":
      return { row: far ? 0 : row, column: 0 };
    case "End":
      return { row: far ? Infinity : row, column: Infinity };
    default:
      return null;
  }
}
