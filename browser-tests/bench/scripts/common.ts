export type Rows = (string | null)[][];

export interface Run {
  milliseconds: number;
  rows: Rows;
  bytesRead?: number;
}

/** A run that ends with the first rows in the document. `loading` is from the start of navigation until the page could take a file. */
export interface Showing extends Run {
  columns: string[];
  loading: number;
}

export const firstScreen = 50;

/** A single table is called t. */
export function tableName({ name }: File, files: File[]): string {
  return files.length === 1 ? "t" : name.replace(".parquet", "");
}

let dropped: File[] | undefined;

/** Keeps the next drop from the page, so that the clock can start just before the file is opened. */
export function catchDrop(): void {
  dropped = undefined;
  const caught = new AbortController();
  for (const type of ["dragenter", "dragover", "drop"] as const) {
    const listener = (event: DragEvent): void => {
      event.preventDefault();
      event.stopImmediatePropagation();
      if (type !== "drop") return;
      dropped = [...(event.dataTransfer?.files ?? [])];
      caught.abort();
    };
    addEventListener(type, listener, { capture: true, signal: caught.signal });
  }
}

export function droppedFiles(): Promise<File[]> {
  return until(() => dropped);
}

export async function droppedFile(): Promise<File> {
  const [file] = await droppedFiles();
  if (!file) throw new Error("no file was dropped");
  return file;
}

/** Polls until `look` finds something. */
export async function until<T>(look: () => T | undefined | null | false): Promise<T> {
  for (;;) {
    const found = look();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/** What a page without a grid does with rows: it puts them in a bare table, and has that laid out. */
export function showInTable(rows: Rows): void {
  const table = document.createElement("table");
  table.style.whiteSpace = "nowrap";
  for (const cells of rows) {
    const line = table.insertRow();
    for (const cell of cells) line.insertCell().textContent = cell;
  }
  document.body.replaceChildren(table);
  table.getBoundingClientRect();
}
