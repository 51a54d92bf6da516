import { isNumber } from "../engine/families";
import type { Column } from "../engine/types";
import { button, element, fill, icon, setText } from "../ui/dom";
import { moveFocusWithArrows, showPopover } from "../ui/popover";
import { aggregates, type ChartSpec, columnAt, fitsX, isKey, kinds, mostSeries, placesOf, splitOf } from "./spec";

/** The choices above a chart. They offer only what the result's columns allow. */
export class ChartControls {
  private readonly kinds = (Object.keys(kinds) as ChartSpec["kind"][]).map((kind) => ({ kind, choice: button({}, () => this.chooseKind(kind), kinds[kind]) }));
  private readonly x = element("select", { name: "x" });
  private readonly yNames = element("span");
  private readonly ys = button({ class: "button chart-columns", name: "y", "aria-haspopup": "dialog" }, () => this.showYs(), this.yNames, icon("chevron"));
  private readonly aggregate = element("select", { name: "summary" });
  private readonly split = element("select", { name: "split" });
  readonly element = element(
    "div",
    { class: "chart-controls", role: "group", "aria-label": "Chart", hidden: true },
    element("div", { class: "segments worded", role: "group", "aria-label": "Kind of chart" }, ...this.kinds.map(({ choice }) => choice)),
    labelled("X", this.x),
    labelled("Y", this.ys),
    labelled("Show", this.aggregate),
    labelled("Split by", this.split),
  );
  private shown: { spec: ChartSpec; columns: readonly Column[] } | null = null;

  constructor(private readonly onChange: (spec: ChartSpec) => void) {
    this.x.addEventListener("change", () => this.change({ x: Number(this.x.value) }));
    this.aggregate.addEventListener("change", () => this.change({ aggregate: this.aggregate.value as ChartSpec["aggregate"] }));
    this.split.addEventListener("change", () => this.change({ split: this.split.value === "" ? null : Number(this.split.value) }));
  }

  show(spec: ChartSpec, columns: readonly Column[]): void {
    this.shown = { spec, columns };
    const named = (wanted: (column: Column) => boolean): [string, string][] => placesOf(columns, wanted).map((place) => [String(place), columnAt(columns, place).name]);
    for (const { kind, choice } of this.kinds) {
      choice.ariaPressed = String(kind === spec.kind);
      choice.disabled = !columns.some((column) => fitsX(kind, column));
    }
    offer(this.x, named((column) => fitsX(spec.kind, column)), String(spec.x));
    offer(this.aggregate, Object.entries(aggregates).filter(([id]) => id === "count" || columns.some(isNumber)), spec.aggregate);
    offer(this.split, [["", "Nothing"], ...named(isKey)], String(splitOf(spec) ?? ""));
    const counts = spec.aggregate === "count";
    setText(this.yNames, counts ? "Rows" : spec.ys.map((y) => columnAt(columns, y).name).join(", "));
    this.ys.ariaLabel = `Y: ${this.yNames.textContent}`;
    this.ys.disabled = counts;
    this.split.disabled = !counts && spec.ys.length > 1;
  }

  private change(change: Partial<ChartSpec>): void {
    if (!this.shown) return;
    const spec = { ...this.shown.spec, ...change };
    this.onChange(spec.ys.length > 0 ? spec : { ...spec, ys: placesOf(this.shown.columns, isNumber).slice(0, 1) });
  }

  private chooseKind(kind: ChartSpec["kind"]): void {
    if (!this.shown) return;
    const { spec, columns } = this.shown;
    const fitting = placesOf(columns, (column) => fitsX(kind, column));
    const x = fitting.includes(spec.x) ? spec.x : (fitting.find((place) => !spec.ys.includes(place)) ?? fitting[0] ?? spec.x);
    this.change({ kind, x, ...(kind === "scatter" && spec.aggregate !== "count" && { aggregate: "none" }) });
  }

  private showYs(): void {
    if (!this.shown) return;
    const { spec, columns } = this.shown;
    const boxes = placesOf(columns, isNumber).map((place) => ({ place, box: element("input", { type: "checkbox", checked: spec.ys.includes(place) }) }));
    const items = boxes.map(({ place, box }) => element("label", { class: "menu-item" }, box, element("span", {}, columnAt(columns, place).name)));
    const dialog = element("div", { class: "menu picker-list chart-ys", role: "dialog", "aria-label": "Columns on the Y axis" }, ...items);
    const limit = (): number[] => {
      const ys = boxes.filter(({ box }) => box.checked).map(({ place }) => place);
      for (const { box } of boxes) box.disabled = !box.checked && ys.length >= mostSeries;
      return ys;
    };
    dialog.addEventListener("change", () => {
      const ys = limit();
      // With none ticked, the chart stays until the next one is.
      if (ys.length > 0) this.change({ ys });
    });
    limit();
    moveFocusWithArrows(dialog);
    showPopover(dialog, this.ys.getBoundingClientRect());
  }
}

function labelled(label: string, control: HTMLElement): HTMLElement {
  return element("label", {}, element("span", { class: "hint" }, label), control);
}

function offer(select: HTMLSelectElement, options: [value: string, label: string][], chosen: string): void {
  fill(select, ...options.map(([value, label]) => element("option", { value, selected: value === chosen }, label)));
}
