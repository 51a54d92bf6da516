import type { Cursor } from "../engine/types";
import { type Answer, type Area, range } from "../result/answer";
import { copy } from "../ui/clipboard";
import { formatBytes, plural } from "../ui/format";
import { showWhile } from "../ui/notices";
import type { MenuItem } from "../ui/popover";
import { describeGuarded, formulaGuard } from "./guard";

/** The browser hands the clipboard its text on the page's own thread. */
const mostBytes = 32_000_000;

function isOneCell({ firstRow, endRow, firstColumn, endColumn }: Area): boolean {
  return endRow - firstRow === 1 && endColumn - firstColumn === 1;
}

/** The default is what a spreadsheet pastes as cells. The header is row -1. */
export function copyArea(answer: Answer, area: Area, format = isOneCell(area) ? "value" : "tsv", header = area.firstRow < 0): void {
  const offset = Math.max(0, area.firstRow);
  const columns = range(area.firstColumn, area.endColumn);
  const request = { offset, limit: Math.min(area.endRow - offset, Number.MAX_SAFE_INTEGER), columns, format: header && format === "value" ? "tsv" : format, header };
  let confirmation = "Copied";
  const read = async (cursor: Cursor, signal: AbortSignal): Promise<string> => {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    let [text, size] = ["", 0];
    const take = (bytes: Uint8Array): void => {
      if ((size += bytes.length) > mostBytes) throw new Error(`Nothing was copied: the selection is more than ${formatBytes(mostBytes)} of text. Use Export for it.`);
      text += decoder.decode(bytes, { stream: true });
    };
    const { written, guarded } = await cursor.stream(take, { ...request, guard: formulaGuard.on, signal });
    if (!isOneCell(area)) confirmation += ` ${plural(written, "row")} of ${plural(columns.length, "column")}`;
    if (guarded > 0) confirmation += `. ${describeGuarded(guarded)}`;
    return written === 0 ? text.replace(/\n$/, "") : text;
  };
  const work = async (signal: AbortSignal): Promise<string> => {
    const cursor = await answer.share(signal, true);
    return read(cursor, signal).finally(() => cursor.close());
  };
  copy(showWhile("Copying…", work), () => confirmation);
}

export function copyItems(answer: Answer, area: Area): MenuItem[] {
  const item = (label: string, format?: string, header?: boolean): MenuItem => ({ icon: "copy", label, run: () => copyArea(answer, area, format, header) });
  const guard = { icon: "check", label: formulaGuard.label, checked: formulaGuard.on, run: () => formulaGuard.set(!formulaGuard.on) };
  if (isOneCell(area)) return [item("Copy the value"), guard];
  return [
    item("Copy as TSV", "tsv", false),
    item("Copy as TSV, with names", "tsv", true),
    item("Copy as CSV", "csv", true),
    item("Copy as JSON", "json"),
    item("Copy as Markdown", "markdown"),
    guard,
  ];
}
