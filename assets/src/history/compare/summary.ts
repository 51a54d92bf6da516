import { count, type Row } from "../../engine/rows";
import { element } from "../../ui/dom";
import { formatCount, plural } from "../../ui/format";
import { showDifference, spoken } from "../parts";
import { kinds, type Request } from "./request";

/** The rows of compare_summary and compare_columns. */
export interface Summary {
  totals: Row;
  columns: Row[];
}

/** The attributes of a link to the same comparison, narrowed otherwise. */
export type Narrow = (change: string, column?: string) => Record<string, string>;

/** The class and the sign that the Changes view gives each kind. */
export const looks: Record<string, [string, string]> = { added: ["inserted", "+"], changed: ["updated", "Δ"], removed: ["deleted", "−"] };

export function differences({ totals }: Summary): number {
  return kinds.reduce((sum, kind) => sum + count(totals, kind), 0);
}

export function cards({ totals }: Summary, request: Request, narrow: Narrow): HTMLElement {
  const total = (kind: string): HTMLElement => {
    const [rows, [look, sign] = ["", "="], chosen] = [count(totals, kind), looks[kind], request.change === kind];
    const link = rows > 0 && look !== "" ? { class: look, ...narrow(chosen ? "" : kind) } : {};
    return element("li", {}, element("a", { ...link, "aria-current": chosen && "true" }, element("strong", {}, formatCount(rows)), element("span", {}, element("b", { "aria-hidden": "true" }, sign), ` ${kind}`)));
  };
  const changed = count(totals, "changed");
  const byColumn = Object.entries(JSON.parse(totals.changed_by_column ?? "{}") as Record<string, number>).sort(([, a], [, b]) => b - a);
  const tally = ([name, rows]: [string, number]): HTMLElement => {
    const [chosen, share] = [request.column === name, element("span")];
    share.style.width = `${(100 * rows) / changed}%`;
    const parts = [element("bdi", { class: "tally-name" }, name), element("span", { class: "share" }, share), element("span", { class: "tally-count" }, formatCount(rows))];
    return element("li", {}, element("a", { ...narrow("", chosen ? "" : name), "aria-current": chosen && "true" }, ...parts));
  };
  const title = element("h3", {}, "Columns that changed ", element("span", { class: "hint" }, `in ${plural(changed, "row")}`));
  return element(
    "div",
    { class: "cards" },
    element("section", { class: "card wide" }, element("h3", {}, "Rows"), element("ul", { class: "totals" }, ...[...kinds, "unchanged"].map(total))),
    byColumn.length > 0 && element("section", { class: "card" }, title, element("ul", { class: "tallies" }, ...byColumn.map(tally))),
  );
}

/** Says how the rows were matched, wherever that is not simply by a unique key. */
export function keyRemarks(summary: Summary, request: Request, narrow: Narrow): HTMLElement[] {
  const { totals } = summary;
  const inEach = (measure: string): string =>
    (["old", "new"] as const).filter((side) => count(totals, `${side}_${measure}`) > 0).map((side) => `${plural(count(totals, `${side}_${measure}`), "row")} of ${request[side]}`).join(" and ");
  const remark = (title: string, ...rest: (string | HTMLElement | false)[]): HTMLElement => element("p", { class: "callout", role: "note" }, element("strong", {}, title), " ", ...rest);
  const [repeated, missing] = [inEach("duplicate_key_rows"), inEach("null_key_rows")];
  return [
    request.key.length === 0 && remark("No key.", "Rows are matched by all their values, so a changed row is one removed and one added."),
    repeated !== "" && remark(
      "The key is not unique.",
      `Repeated keys are on ${repeated}. Such a row matches only an equal one, and otherwise counts as added or removed. `,
      differences(summary) > 0 && element("a", { class: "link underlined", ...narrow("duplicate") }, "Show those that differ"),
    ),
    missing !== "" && remark("Some keys have a NULL:", `${missing}. NULL matches NULL.`),
  ].filter((each) => each !== false);
}

const mostUnfolded = 6;

export function columnDifferences({ columns }: Summary, request: Request): HTMLElement | false {
  const entries = columns.filter((column) => column.old_type !== column.new_type).map((column) => {
    const { column_name: name, old_type: before = null, new_type: after = null } = column;
    const entry = (what: string, how: HTMLElement, note: string): HTMLElement =>
      element("li", {}, element("span", { class: "soft" }, what), element("strong", {}, element("bdi", {}, name)), how, element("span", { class: "hint" }, note));
    if (after === null) return entry("Removed", element("del", {}, spoken("removed:"), before), `only in ${request.old}, so not compared`);
    if (before === null) return entry("Added", element("ins", {}, spoken("added:"), after), `only in ${request.new}, so not compared`);
    return entry("Another type", showDifference(before, after), `compared as ${column.compared_as ?? ""}`);
  });
  if (entries.length === 0) return false;
  const list = element("ul", { class: "alterations" }, ...entries);
  const folded = entries.length > mostUnfolded && element("details", { class: "folded" }, element("summary", {}, plural(entries.length, "difference")), list);
  return element("section", {}, element("h3", {}, "Columns that differ"), folded || list);
}
