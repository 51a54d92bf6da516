import type { Outcome } from "../editor/outcome";
import { PaneWork } from "../editor/pane-work";
import type { Pane } from "../editor/result-modes";
import { firstRows } from "../engine/rows";
import type { Column, Engine } from "../engine/types";
import { withoutPlace } from "../errors";
import { blank } from "../ui/blank";
import { button, element, fill, icon } from "../ui/dom";
import { formatCount } from "../ui/format";
import { showError } from "../ui/notices";
import { ChartControls } from "./controls";
import { draw, type Drawing, type Look, lookOf } from "./draw";
import { saveImage } from "./image";
import { fetchMarks, type Source } from "./marks";
import { type Figure, figureOf } from "./series";
import { carryOver, type ChartSpec, mostCategories, suggestSpec } from "./spec";

/** How many values a screen reader is given in place of the picture. */
const listedPoints = 200;

/** A chart of what the grid shows, with its filters and groups. */
export class ChartPane implements Pane {
  private readonly controls = new ChartControls((spec) => this.plot(spec));
  private readonly work = new PaneWork(() => this.replace(blank("Cancelled", undefined, button({ class: "button small" }, () => this.plot(), "Draw again"))));
  private readonly save = button({ class: "button quiet", disabled: true }, () => this.saveImage(), icon("drop"), "Save image");
  private readonly body = element("div", { class: "chart-body" });
  private readonly caption = element("p", { class: "chart-caption", role: "status" });
  readonly element = element("div", { class: "pane chart" }, element("div", { class: "pane-bar" }, this.controls.element, this.save), this.body, element("div", { class: "chart-foot" }, this.caption, this.work.element));
  private chosen: { spec: ChartSpec; columns: readonly Column[] } | null = null;
  /** A chart that the user has not changed is suggested anew for each result. */
  private customised = false;
  private drawn: { figure: Figure; drawing: Drawing; look: Look; watching: AbortController } | null = null;
  /** Tells one result from the next. */
  private key: string | null = null;

  constructor(private readonly engine: Engine, private readonly outcome: Outcome) {}

  refresh(): void {
    const { source } = this;
    const key = JSON.stringify([source?.sql, source?.parameters, this.outcome.explorer?.revision]);
    if (key === this.key) return;
    this.key = key;
    this.plot();
  }

  stop(): void {
    this.work.cancel();
    if (!this.drawn) this.key = null;
  }

  close(): void {
    this.work.drop();
    this.replace("");
  }

  private get source(): Source | null {
    const { explorer } = this.outcome;
    const result = explorer?.result;
    return result ? { ...result, share: (signal) => explorer.share(signal) } : null;
  }

  /** Draws the chart that the user has just asked for, or else the one that suits the result. */
  private plot(asked?: ChartSpec): void {
    const { source, chosen } = this;
    this.customised ||= asked !== undefined;
    if (!source) {
      this.work.drop();
      this.controls.element.hidden = true;
      this.replace(blank("No result to chart yet", "The chart appears once a query has run."));
      return;
    }
    const { columns } = source;
    const make = async (signal: AbortSignal): Promise<Figure | null> => {
      const kept = asked ?? (chosen && this.customised ? carryOver(chosen.spec, chosen.columns, columns) : null);
      const spec = kept ?? suggestSpec(columns, (await firstRows(source.share(signal), mostCategories + 1, { signal, columns: [0] })).length <= mostCategories);
      signal.throwIfAborted();
      this.customised &&= kept !== null;
      this.controls.element.hidden = !spec;
      if (!spec) return null;
      this.chosen = { spec, columns };
      this.controls.show(spec, columns);
      return figureOf(await fetchMarks(this.engine, source, spec, signal), spec, columns);
    };
    this.replace("");
    this.work.start("Drawing…", make, (figure) => this.show(figure), (error) => this.replace(element("div", { class: "pane-failure", role: "alert" }, blank("This chart cannot be drawn", withoutPlace(error)))));
  }

  private replace(content: HTMLElement | string, figure?: Figure): void {
    this.drawn?.watching.abort();
    this.drawn?.drawing.destroy();
    this.drawn = null;
    this.save.disabled = true;
    this.caption.textContent = figure?.caption ?? "";
    this.caption.classList.toggle("partial", figure?.partial ?? false);
    fill(this.body, content);
  }

  private show(figure: Figure | null): void {
    if (!figure) {
      this.replace(blank("Nothing to chart", "A chart needs a column of text, numbers, dates or times."));
      return;
    }
    if (figure.series.every(({ points }) => points.length === 0)) {
      this.replace(blank("No values to chart"), figure);
      return;
    }
    const canvas = element("canvas", { role: "figure", "aria-label": `${figure.title}, as a ${figure.kind} chart` }, valueTable(figure));
    const frame = element("div", { class: "chart-frame" }, canvas);
    this.replace(frame, figure);
    const look = lookOf(frame);
    this.drawn = { figure, look, drawing: draw(canvas, figure, look), watching: onThemeChange(() => this.redraw(figure)) };
    this.save.disabled = false;
  }

  /** Out of sight it has no colours to read, and is drawn at its next showing. */
  private redraw(figure: Figure): void {
    if (this.element.isConnected) this.show(figure);
    else this.key = null;
  }

  private saveImage(): void {
    if (this.drawn) saveImage(this.drawn.drawing, this.drawn.figure, this.drawn.look).catch(showError);
  }
}

function valueTable({ x, yTitle, series }: Figure): HTMLElement {
  const all = series.flatMap(({ name, points }) => points.map(({ xText, yText }) => [name, xText, yText]));
  const row = (tag: "th" | "td", cells: string[]): HTMLElement => element("tr", {}, ...cells.map((text) => element(tag, {}, text)));
  return element(
    "table",
    {},
    all.length > listedPoints && element("caption", {}, `The first ${listedPoints} of ${formatCount(all.length)} values`),
    element("thead", {}, row("th", ["Series", x.name, yTitle])),
    element("tbody", {}, ...all.slice(0, listedPoints).map((cells) => row("td", cells))),
  );
}

function onThemeChange(listener: () => void): AbortController {
  const controller = new AbortController();
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  controller.signal.addEventListener("abort", () => observer.disconnect());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", listener, { signal: controller.signal });
  return controller;
}
