import { Interrupted } from "../engine/cursor";
import type { Cursor, Progress } from "../engine/types";
import { asError, isAbort } from "../errors";
import { button, element, setAttribute, setText } from "../ui/dom";
import { formatBytes, plural } from "../ui/format";
import { showConfirmation, showError, showUntil, showWarning } from "../ui/notices";
import { Draft } from "./draft";
import { encode } from "./encoder";
import { describeGuarded, formulaGuard } from "./guard";

/** Rows to export. */
export interface Exportable {
  /** The file's name, less the extension. */
  name: string;
  /** The export closes the cursor. */
  open: (signal: AbortSignal) => Promise<Cursor>;
}

export interface Format {
  id: string;
  label: string;
  extension: string;
  hint: string;
  /** The engine writes it. The others need the export module. */
  text?: boolean;
}

/** Downloads all the rows, behind a notice with progress and Cancel. */
export async function exportRows(rows: Exportable, format: Format): Promise<void> {
  const name = `${rows.name}.${format.extension}`;
  const controller = new AbortController();
  const { signal } = controller;
  let draft = new Draft();
  const bar = element("progress", { max: 1, "aria-label": "Export progress" });
  const amount = element("span", { class: "hint", "aria-hidden": "true" });
  const work = element("div", { class: "export-work" }, bar, amount, button({ class: "button small" }, () => controller.abort(), "Cancel"));
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal });

  let written = 0;
  const run = async (cursor: Cursor): Promise<string[]> => {
    const onProgress = ({ fraction }: Progress): void => {
      if (!cursor.total) setAttribute(bar, "value", fraction || null);
    };
    const onRows = (count: number): void => {
      written = count;
      if (cursor.total) setAttribute(bar, "value", count / cursor.total);
      setText(amount, plural(count, "row") + (draft.size > 0 ? `, ${formatBytes(draft.size)}` : ""));
    };
    const options = { signal, onProgress, onRows };
    if (!format.text) return encode(cursor, format.id, options, draft.write);
    const { guarded } = await cursor.stream(draft.write, { ...options, format: format.id, guard: formulaGuard.on });
    return guarded > 0 ? [describeGuarded(guarded)] : [];
  };
  // The page changes to the full engine only once, so one more start is enough.
  const runAgain = (cursor: Cursor, error: unknown): Promise<string[]> => {
    if (!(error instanceof Interrupted)) throw error;
    draft.discard();
    draft = new Draft();
    return run(cursor);
  };
  const whole = async (): Promise<string[]> => {
    const cursor = await rows.open(signal);
    const notices = await run(cursor)
      .catch((error: unknown) => runAgain(cursor, error))
      .finally(() => cursor.close());
    await draft.save(name);
    return notices;
  };
  try {
    const notices = await showUntil(`Exporting ${name}`, whole(), work);
    const summary = `Exported ${plural(written, "row")} to ${name} (${formatBytes(draft.size)}).`;
    if (notices.length > 0) showWarning(summary, ...notices);
    else showConfirmation(summary);
  } catch (error) {
    draft.discard();
    if (!isAbort(error)) showError(new Error(`${name} was not exported: ${asError(error).message}`));
  } finally {
    controller.abort();
  }
}
