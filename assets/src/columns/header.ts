import type { ChartSlot } from "../grid/header-charts";
import { element, oncePerFrame, setAttribute } from "../ui/dom";
import { formatShare, oneLine } from "../ui/format";
import { Chart } from "./chart";
import { type Context, keepRows, shownSide } from "./context";
import type { Range } from "./cuts";
import { type Picture, pictureOf } from "./picture";
import { Depth, type Profile } from "./profile";
import { Profiler } from "./profiler";
import { Study } from "./study";
import { distinctText } from "./wording";

/** Longer than the gaps that scrolling and typing leave. */
const lullMs = 300;

interface Drawing {
  element: HTMLElement;
  chart: Chart;
  caption: HTMLElement;
  revision: number;
}

/** The charts in the header of the Data tab's grid. */
export class Header {
  private study: Study | null = null;
  private slots: readonly ChartSlot[] = [];
  private drawings = new Map<Profile, Drawing>();
  private readonly profiler: Profiler;

  constructor(private readonly context: Context) {
    this.profiler = new Profiler(context.engine.spareTime, { lullMs }, oncePerFrame(() => this.paint(this.slots)));
  }

  /** Takes in the table and the filters. Unless `active`, all work stops. */
  follow(active: boolean): void {
    const side = active ? shownSide(this.context) : null;
    const study = side && Study.of(side, null);
    if (study === this.study) return;
    this.study = study;
    this.paint(this.slots);
  }

  paint(slots: readonly ChartSlot[]): void {
    const old = this.drawings;
    this.slots = slots;
    this.drawings = new Map();
    for (const { column, slot } of slots) {
      const [profile] = this.study?.profiles(column.name) ?? [];
      if (!profile) {
        if (slot.firstChild) slot.replaceChildren();
        continue;
      }
      const drawing = old.get(profile) ?? this.makeDrawing(profile);
      this.drawings.set(profile, drawing);
      if (drawing.revision !== profile.revision) draw(drawing, profile);
      if (slot.firstChild !== drawing.element) slot.replaceChildren(drawing.element);
    }
    const profiles = [...this.drawings.keys()];
    if (profiles.length !== old.size || profiles.some((profile) => !old.has(profile))) this.profiler.wish(profiles.map((profile) => ({ profile, depth: Depth.chart })));
  }

  private makeDrawing({ column }: Profile): Drawing {
    const chart = new Chart(null, (condition) => keepRows(this.context, column, condition));
    const caption = element("div", { class: "profile-caption", "aria-hidden": "true" });
    return { element: element("div", { class: "header-profile" }, chart.element, caption), chart, caption, revision: -1 };
  }
}

function draw(drawing: Drawing, profile: Profile): void {
  const picture = pictureOf(profile, Depth.chart);
  const failure = picture ? undefined : profile.error?.message;
  drawing.revision = profile.revision;
  drawing.chart.draw(picture);
  // The style sheet shows these, so that the header's text stays its name and type.
  const [left = "", right = ""] = picture ? captionOf(profile, picture) : failure ? ["no chart"] : [];
  setAttribute(drawing.caption, "data-left", oneLine(left));
  setAttribute(drawing.caption, "data-right", oneLine(right));
  setAttribute(drawing.caption, "title", failure ?? [left, right].filter(Boolean).join(" to "));
}

/** There is room for timestamps' days or for their times, but not for both. */
function axisEnds({ min, max }: Range): string[] {
  if (min === max) return [min];
  const [[firstDay = "", firstTime = ""], [lastDay = "", lastTime = ""]] = [min.split("T"), max.split("T")];
  return firstDay === lastDay ? [firstTime, lastTime] : [firstDay, lastDay];
}

function captionOf(profile: Profile, { layout, rows }: Picture): string[] {
  const { finite, nulls = 0 } = profile;
  if (rows === 0) return ["no rows"];
  if (layout === "histogram") return finite ? axisEnds(finite) : ["not finite"];
  const distinct = nulls < rows && profile.column.family !== "nested" ? distinctText(profile, profile.tooManyFor(Depth.chart)) : undefined;
  return [distinct === undefined ? `${formatShare(nulls, rows)} NULL` : `${distinct} distinct`];
}
