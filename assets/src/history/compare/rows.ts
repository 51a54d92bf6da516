import { isNumber } from "../../engine/families";
import type { Row } from "../../engine/rows";
import type { Cursor, WorkOptions } from "../../engine/types";
import { element } from "../../ui/dom";
import { plural } from "../../ui/format";
import { longestValue, pageRows, scroller, showDifference, showValue } from "../parts";
import { looks } from "./summary";

/** More would make a page slow to draw. Those that changed come first. */
const mostColumns = 60;

/** One page of compare_rows. `columns` are the rows of compare_columns. */
export async function rowsSheet(cursor: Cursor, columns: Row[], page: number, label: string, work: WorkOptions): Promise<HTMLElement[]> {
  const marks = (await cursor.rows(page * pageRows, pageRows, { ...work, columns: [0, 1, 2] })).rows.map(([kind, changed, repeated]) => ({
    kind: kind ?? "", changed: new Set(JSON.parse(changed ?? "[]") as string[]), repeated: repeated === "true",
  }));
  const rank = (column: Row): number => (column.role === "key" ? 0 : marks.some(({ changed }) => changed.has(column.column_name ?? "")) ? 1 : column.role === "compared" ? 2 : 3);
  const shown = columns.map((column) => ({ column, rank: rank(column) })).sort((a, b) => a.rank - b.rank).slice(0, mostColumns).map(({ column }) => column);

  const places = new Map(cursor.columns.map(({ name }, index) => [name, index]));
  const outputs = [...new Set(shown.flatMap((column) => [column.old_output ?? [], column.new_output ?? []].flat()))];
  const { rows } = await cursor.rows(page * pageRows, pageRows, { ...work, columns: outputs.map((name) => places.get(name) ?? 0), maxCellBytes: longestValue });

  const numbers = new Set(cursor.columns.filter(isNumber).map(({ name }) => name));
  const alignment = (column: Row): string | false => numbers.has(column.new_output ?? column.old_output ?? "") && "number";
  const heading = (column: Row): HTMLElement => {
    const type = column.new_type ?? column.old_type ?? "";
    const note = { key: "key", only_old: "old only", only_new: "new only" }[column.role ?? ""];
    return element("th", { scope: "col", class: alignment(column) }, element("bdi", {}, column.column_name), element("span", { class: "type", title: type }, note ? `${note} · ${type}` : type));
  };
  const line = ({ kind, changed, repeated }: (typeof marks)[number], index: number): HTMLElement => {
    const valueOf = (output: string): string | null => rows[index]?.[outputs.indexOf(output)] ?? null;
    const cell = ({ column_name: name, old_output: before, new_output: after }: Row): HTMLElement | null => {
      if (before && after && changed.has(name ?? "")) return showDifference(valueOf(before), valueOf(after));
      const output = kind === "removed" ? before : kind === "added" ? after : (after ?? before);
      return output ? showValue(valueOf(output)) : null;
    };
    const [look = "", sign = ""] = looks[kind] ?? [];
    const what = element("span", { class: `kind ${look}` }, element("b", { "aria-hidden": "true" }, sign), kind.replace(/^./, (first) => first.toUpperCase()));
    const head = element("th", { scope: "row" }, what, repeated && " ", repeated && element("span", { class: "badge caution" }, "duplicate key"));
    return element("tr", {}, head, ...shown.map((column) => element("td", { class: alignment(column) }, cell(column))));
  };
  const head = element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Change"), ...shown.map(heading)));
  const sheet = scroller(label, element("table", { class: "sheet changes" }, head, element("tbody", {}, ...marks.map(line))));
  const left = columns.length - shown.length;
  return left > 0 ? [sheet, element("p", { class: "hint" }, `Open as query and Export also have the ${plural(left, "other column")}.`)] : [sheet];
}
