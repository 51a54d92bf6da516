import { button, element, fill, setAttribute } from "../ui/dom";
import { formatCount, formatShare, oneLine } from "../ui/format";
import type { Bar } from "./bars";
import { Chart } from "./chart";
import type { ProfileActions } from "./figures";
import { pictureOf } from "./picture";
import { Depth, type Profile } from "./profile";

/** A column that the user has opened: a large histogram, the most frequent values, and every figure in full. */
export class Details {
  readonly element: HTMLElement;
  private readonly chart: Chart;
  private readonly axis = element("div", { class: "profile-caption" });
  private readonly spread: HTMLElement;
  private readonly top = element("ol", { class: "top-values" });
  private readonly frequent = element("section", {}, element("h3", {}, "Most frequent"), this.top);
  private readonly facts = element("dl");
  private readonly note = element("p", { class: "hint" });
  private listed: Bar[] | undefined;

  constructor(label: string, private readonly actions: ProfileActions) {
    this.chart = new Chart(`${label}, enlarged`, actions.filter);
    const hint = actions.filter && element("p", { class: "hint" }, "Click a bar, or drag across several, to filter.");
    this.spread = element("section", {}, element("h3", {}, "Histogram"), this.chart.element, this.axis, hint);
    this.element = element("div", { class: "profile-details" }, this.spread, this.frequent, element("section", {}, element("h3", {}, "Figures"), this.facts, this.note));
  }

  show(profile: Profile | null, depth: Depth): void {
    const picture = profile && pictureOf(profile, depth);
    const coming = depth > Depth.footer && !profile?.error;
    this.spread.hidden = picture ? picture.layout !== "histogram" : !coming || profile?.histogram === null;
    this.chart.draw(picture);
    const ranges = picture?.bars.flatMap(({ interval }) => interval ?? []) ?? [];
    setAttribute(this.axis, "data-left", ranges[0]?.low ?? "");
    setAttribute(this.axis, "data-right", ranges.length > 1 ? (ranges.at(-1)?.high ?? "") : "");
    // The bars of NULL, NaN and the infinities lie beyond the axis's ends.
    const onAxis = picture?.bars.map(({ kind }) => kind === "range") ?? [];
    const beyond = ranges.length > 0 ? [onAxis.indexOf(true), onAxis.toReversed().indexOf(true)] : [];
    this.axis.style.paddingInline = beyond.map((bars) => `${(100 * bars) / onAxis.length}%`).join(" ");

    const { top, rows = 0 } = profile ?? {};
    this.frequent.hidden = !top;
    if (top !== this.listed) fill(this.top, ...(top ?? []).map((bar) => element("li", {}, this.topValue(bar, rows, top?.[0]?.count ?? 1))));
    this.listed = top;
    fill(this.facts, ...(profile ? factsOf(profile) : []).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
    fill(this.note, depth === Depth.footer && "The rest waits until the columns may be read.");
  }

  private topValue({ label, count, condition }: Bar, rows: number, most: number): HTMLElement {
    const { filter } = this.actions;
    const parts = [element("span", { class: "value" }, oneLine(label)), " ", element("span", {}, formatCount(count)), " ", element("small", {}, formatShare(count, rows))];
    const made = filter && condition ? button({ title: label }, () => filter(condition), ...parts) : element("div", { title: label }, ...parts);
    made.style.setProperty("--share", String(count / most));
    return made;
  }
}

function factsOf({ rows, nulls, distinct, range, finite, mean, histogram }: Profile): [string, string][] {
  const count = (value: number | undefined): string | undefined => (value === undefined ? undefined : formatCount(value));
  const odd = (histogram ?? []).filter(({ kind, count }) => kind === "odd" && count > 0);
  const which = finite && finite !== range ? " (finite)" : "";
  const facts: [string, string | null | undefined][] = [
    ["Rows", count(rows)],
    ["NULL", count(nulls)],
    ...odd.map((bar): [string, string] => [bar.label, formatCount(bar.count)]),
    ["Distinct", count(distinct)],
    [`Least${which}`, (finite ?? range)?.min],
    [`Greatest${which}`, (finite ?? range)?.max],
    [`Mean${which}`, mean],
  ];
  return facts.flatMap(([name, value]) => (typeof value === "string" ? [[name, value === "" ? '""' : value]] : []));
}
