export type Rows = (string | null)[][];

export interface Run {
  milliseconds: number;
  rows: Rows;
  bytesRead?: number;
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

/** Polls until `look` finds something. */
export async function until<T>(look: () => T | undefined | null | false): Promise<T> {
  for (;;) {
    const found = look();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}
