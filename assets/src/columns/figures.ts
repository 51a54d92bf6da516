import { isComparable } from "../engine/families";
import { button, element, fill } from "../ui/dom";
import { formatCount, formatShare, oneLine, plural } from "../ui/format";
import type { Condition } from "./bars";
import { Chart } from "./chart";
import { type Picture, pictureOf } from "./picture";
import { Depth, type Profile } from "./profile";
import { distinctText } from "./wording";

export interface ProfileActions {
  /** Null where the grid's version has no such column. */
  filter: ((condition: Condition) => void) | null;
  /** Takes up the work again after a change to the profile. */
  resume: () => void;
}

type Parts = (HTMLElement | string | false)[];

const none = "–";
/** More than a legend has room for. */
const legendCharacters = 200;

/** A row's cells for one version of a column: its chart, NULL share, distinct count and range. */
export class Figures {
  readonly cells: HTMLElement[];
  private readonly chart: Chart;
  private readonly chartCell = element("td", { class: "spread" });
  /** It repeats the bars' own labels, which screen readers have. */
  private readonly legend = element("p", { class: "legend", "aria-hidden": "true" });
  private readonly nulls = element("td", { class: "nulls", "data-label": "NULL" });
  private readonly distinct = element("td", { class: "distinct", "data-label": "Distinct" });
  private readonly range = element("td", { class: "range" });

  constructor(label: string, private readonly actions: ProfileActions) {
    this.chart = new Chart(label, actions.filter);
    this.cells = [this.chartCell, this.nulls, this.distinct, this.range];
  }

  /** `depth` is how far the profile is being taken, which tells a figure that is on its way from one that is not. */
  show(profile: Profile | null, depth: Depth): void {
    const coming = profile !== null && depth > Depth.footer && !profile.error;
    const picture = profile && pictureOf(profile, depth);
    this.chart.draw(picture);
    if (profile?.error) fill(this.chartCell, this.failure(profile, profile.error));
    else if (picture?.rows === 0) fill(this.chartCell, element("span", { class: "hint" }, "No rows"));
    else if (!picture && !coming) fill(this.chartCell, profile && element("span", { class: "hint" }, "Not read"));
    // Putting it back would take the focus from it.
    else if (!this.chart.element.parentNode) fill(this.chartCell, this.chart.element, this.legend);
    fill(this.legend, ...legendOf(picture));

    const put = (cell: HTMLElement, parts: Parts | null | undefined): void => {
      cell.classList.toggle("waiting", !parts && coming);
      fill(cell, ...(parts ?? []));
    };
    put(this.nulls, profile && nullParts(profile));
    put(this.distinct, profile && this.distinctParts(profile, depth));
    put(this.range, profile && rangeParts(profile, coming));
  }

  /** Marks the figures that differ from another version's, once both are known. */
  contrast(other: Figures): void {
    for (const name of ["nulls", "distinct", "range"] as const) {
      [...this[name].children].forEach((own, index) => {
        const theirs = other[name].children[index];
        const differs = theirs?.tagName === own.tagName && own.textContent !== theirs.textContent && ![own, theirs].some(({ textContent }) => textContent.startsWith("≥"));
        for (const figure of [own, theirs]) figure?.classList.toggle("differs", differs);
      });
    }
  }

  private failure(profile: Profile, { message }: Error): HTMLElement {
    const retry = (): void => {
      profile.error = null;
      this.resume(profile);
    };
    return element("p", { class: "profile-failure" }, message, " ", button({ class: "link" }, retry, "Try again"));
  }

  private distinctParts(profile: Profile, depth: Depth): Parts | null {
    const tooMany = profile.tooManyFor(depth);
    const text = distinctText(profile, tooMany);
    if (text === undefined) return profile.groupable ? null : [none];
    const insist = (): void => {
      profile.insisted = true;
      this.resume(profile);
    };
    const unique = profile.distinct === profile.values && (profile.values ?? 0) > 1;
    return [element("span", {}, text), unique && element("small", {}, "all different"), tooMany && button({ class: "link", title: "Counting so many takes time and memory" }, insist, "Count all")];
  }

  private resume(profile: Profile): void {
    profile.revision++;
    this.actions.resume();
  }
}

function legendOf(picture: Picture | null): Parts {
  if (picture?.layout !== "strip") return [];
  return picture.bars.flatMap(({ kind, label, count }) => [element("span", { class: kind }, oneLine(label.slice(0, legendCharacters))), element("small", {}, formatShare(count, picture.rows))]);
}

function nullParts({ nulls, rows }: Profile): Parts | null {
  if (nulls === undefined || rows === undefined) return null;
  if (rows === 0) return [none];
  return [element("span", { class: nulls === 0 && "zero" }, formatShare(nulls, rows)), nulls > 0 && element("small", { title: `of ${formatCount(rows)}` }, plural(nulls, "row"))];
}

/** NaN and the infinities would hide the range of all other values, so they are named apart. */
function rangeParts({ column, range, finite, histogram }: Profile, coming: boolean): Parts | null {
  if (range === null || !isComparable(column)) return [none];
  if (range === undefined || (finite === undefined && coming)) return null;
  const { min, max } = finite ?? range;
  const bound = (label: string, text: string): HTMLElement => element("span", { class: "bound", "data-label": label, title: text }, text === "" ? '""' : oneLine(text));
  const odd = finite ? (histogram ?? []).filter(({ kind, count }) => kind === "odd" && count > 0) : [];
  return [bound("min", min), bound("max", max), odd.length > 0 && element("small", {}, `also ${odd.map(({ label }) => label).join(", ")}`)];
}
