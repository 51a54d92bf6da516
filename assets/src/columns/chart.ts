import { element, fill, setAttribute } from "../ui/dom";
import { oneLine } from "../ui/format";
import { type Bar, type Condition, joinBars } from "./bars";
import type { Picture } from "./picture";
import { hideTip, showTip } from "./tooltip";
import { countAndShare } from "./wording";

let chartsMade = 0;

/** A row of bars. A click on one filters by it, and a drag across a histogram's by their whole range. */
export class Chart {
  readonly element = element("div", { class: "profile-chart waiting" });
  private readonly id = `profile-bar-${++chartsMade}`;
  private picture: Picture | null = null;
  private drawn = "";
  private nodes: HTMLElement[] = [];
  /** The bar under the pointer or the keys, and where a range began. */
  private active = 0;
  private anchor = 0;
  private dragging = false;

  /**
   * With a label, the chart is a list box that takes the keys. Without, it holds no text and is left out for screen readers.
   * `onPick` is null for a chart that cannot filter.
   */
  constructor(private readonly label: string | null, private readonly onPick: ((condition: Condition) => void) | null) {
    if (label === null) this.element.ariaHidden = "true";
    else Object.assign(this.element, { role: "listbox", tabIndex: 0, ariaLabel: label, ariaOrientation: "horizontal", ariaMultiSelectable: "true", ariaBusy: "true" });
    this.followPointer();
    this.element.addEventListener("keydown", this.onKey);
    this.element.addEventListener("focus", () => {
      if (this.element.matches(":focus-visible")) this.mark();
    });
    this.element.addEventListener("blur", this.unmark);
  }

  /** Null shows that it is on its way. */
  draw(picture: Picture | null): void {
    const drawn = picture ? JSON.stringify(picture) : "";
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    this.picture = picture;
    this.unmark();
    this.active = this.anchor = 0;
    this.element.className = `profile-chart ${picture?.layout ?? "waiting"}`;
    if (this.label !== null) this.element.ariaBusy = String(!picture);
    this.nodes = picture?.bars.map((bar, index) => this.barNode(bar, index, picture)) ?? [];
    fill(this.element, ...this.nodes);
    if (this.element.matches(":focus-visible")) this.mark();
  }

  private barNode(bar: Bar, index: number, { rows, tallest }: Picture): HTMLElement {
    const node = element("div", { class: `bar ${bar.kind}${this.filters(bar) ? " filters" : ""}${bar.count === 0 ? " none" : ""}` });
    node.style.setProperty("--share", String(bar.count / Math.max(1, tallest)));
    if (this.label === null) return node;
    return Object.assign(node, { id: `${this.id}-${index}`, role: "option", ariaSelected: "false", ariaLabel: `${bar.label}: ${countAndShare(bar, rows)}` });
  }

  private filters({ condition, count }: Bar): boolean {
    return this.onPick !== null && condition !== null && count > 0;
  }

  private followPointer(): void {
    const { element: chart } = this;
    chart.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.moveTo(this.indexAt(event.clientX), false);
      this.dragging = this.picture !== null;
      chart.setPointerCapture(event.pointerId);
    });
    chart.addEventListener("pointermove", (event) => this.moveTo(this.indexAt(event.clientX), this.dragging));
    chart.addEventListener("pointerup", ({ clientY }) => {
      const { top, bottom, height } = chart.getBoundingClientRect();
      // Letting go far above or below calls it off.
      if (this.dragging && clientY > top - 3 * height && clientY < bottom + 3 * height) this.pick();
      this.unmark();
    });
    for (const type of ["pointercancel", "pointerleave"]) chart.addEventListener(type, this.unmark);
  }

  private indexAt(x: number): number {
    return Math.max(0, this.nodes.findLastIndex((node) => node.getBoundingClientRect().left <= x));
  }

  private readonly onKey = (event: KeyboardEvent): void => {
    const last = this.nodes.length - 1;
    const to = { ArrowLeft: this.active - 1, ArrowRight: this.active + 1, Home: 0, End: last }[event.key];
    if (event.key === "Enter" || event.key === " ") this.pick();
    else if (event.key === "Escape") this.unmark();
    else if (to === undefined || event.altKey) return;
    else this.moveTo(Math.max(0, Math.min(to, last)), event.shiftKey);
    event.preventDefault();
  };

  private moveTo(index: number, extend: boolean): void {
    this.active = index;
    if (!extend || this.picture?.layout !== "histogram") this.anchor = index;
    this.mark();
  }

  /** The bars from the anchor to the active one that a filter would keep. */
  private get chosen(): Bar[] {
    const bars = this.picture?.bars.slice(Math.min(this.anchor, this.active), Math.max(this.anchor, this.active) + 1) ?? [];
    return bars.some(({ interval }) => interval) ? bars.filter(({ interval }) => interval) : (this.picture?.bars.slice(this.active, this.active + 1) ?? []);
  }

  private mark(): void {
    const { picture, chosen } = this;
    const [bar, node] = [joinBars(chosen), this.nodes[this.active]];
    if (!picture || !bar || !node) return;
    this.select(chosen, node.id || null);
    const { left, width } = node.getBoundingClientRect();
    const unfit = this.onPick && bar.kind === "value" && !bar.condition ? ["No filter can spell this value"] : [];
    showTip(this.element, left + width / 2, oneLine(bar.label), countAndShare(bar, picture.rows), ...unfit);
  }

  private readonly unmark = (): void => {
    this.dragging = false;
    this.anchor = this.active;
    this.select([], null);
    hideTip(this.element);
  };

  private select(bars: Bar[], activeId: string | null): void {
    this.nodes.forEach((node, index) => {
      const selected = bars.some((bar) => bar === this.picture?.bars[index]);
      node.classList.toggle("chosen", selected);
      if (this.label !== null) setAttribute(node, "aria-selected", selected);
    });
    setAttribute(this.element, "aria-activedescendant", activeId);
  }

  private pick(): void {
    const bar = joinBars(this.chosen);
    if (bar?.condition && this.filters(bar)) this.onPick?.(bar.condition);
  }
}
