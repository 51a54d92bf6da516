export const blockRows = 128;

/** About 32 MB of text. Visible cells are used on every paint, so they are never the ones to go. */
const maxCharacters = 16 << 20;
const charactersPerEmptyCell = 16;

export type Cell = string | null;

/** Cells by column and block of rows. The least recently used give way. */
export class BlockCache {
  private readonly blocks = new Map<string, { cells: Cell[]; weight: number }>();
  private weight = 0;

  get(block: number, column: number): Cell[] | undefined {
    const key = keyOf(block, column);
    const entry = this.blocks.get(key);
    if (!entry) return undefined;
    this.blocks.delete(key);
    this.blocks.set(key, entry);
    return entry.cells;
  }

  /** A block can be short while its result grows. The longer version wins. */
  put(block: number, column: number, cells: Cell[]): void {
    const key = keyOf(block, column);
    const old = this.blocks.get(key);
    if (old && old.cells.length >= cells.length) return;
    const weight = cells.reduce((sum, cell) => sum + charactersPerEmptyCell + (cell?.length ?? 0), 0);
    this.blocks.delete(key);
    this.blocks.set(key, { cells, weight });
    this.weight += weight - (old?.weight ?? 0);
    for (const [oldest, entry] of this.blocks) {
      if (this.weight <= maxCharacters) break;
      this.blocks.delete(oldest);
      this.weight -= entry.weight;
    }
  }
}

function keyOf(block: number, column: number): string {
  return `${block}:${column}`;
}
