import type { Column } from "../engine/types";
import { button, element, icon, setAttribute } from "../ui/dom";
import { formatCount } from "../ui/format";
import type { Condition } from "./bars";
import { Details } from "./details";
import { Figures, type ProfileActions } from "./figures";
import { Depth } from "./profile";
import type { Wish } from "./profiler";
import type { Study } from "./study";

/** A column by its name, in the version on show and in the one that it is compared with. */
export interface Listed {
  name: string;
  /** Its place in the version on show. */
  index: number | null;
  shown: Column | undefined;
  other: Column | undefined;
}

/** What all entries of a list share. */
export interface ListControl {
  /** What the two versions are called, while they are compared. */
  versions: [shown: string, other: string] | null;
  /** The names of the columns whose details are open. */
  opened: Set<string>;
  stated(listed: Listed): HTMLElement | null;
  choose(name: string): void;
  filter(column: Column, condition: Condition): void;
  resume(): void;
}

interface Line {
  side: 0 | 1;
  label: string;
  actions: ProfileActions;
  row: HTMLElement;
  figures?: Figures;
  details?: { row: HTMLElement; view: Details };
}

const cellsInRow = 7;

/** Lets a nested type wrap between its members. */
function breakable(type: string): (string | HTMLElement)[] {
  return type.split(/(?<=<|,(?!\d))/).flatMap((part, index) => (index > 0 ? [element("wbr"), part] : part));
}

/** One column's rows in the Columns tab. Its figures are built when it first comes into sight. */
export class Entry {
  readonly element = element("tbody");
  private readonly opener: HTMLElement;
  private readonly lines: Line[] = [];
  /** What it was last painted from. */
  private state: unknown[] = [];

  constructor(private readonly listed: Listed, private readonly control: ListControl) {
    const { name, index, shown, other } = listed;
    const { versions } = control;
    const number = index === null ? "" : formatCount(index + 1);
    this.opener = button({ class: "opener", "aria-label": `${number} Details of ${name}`.trim(), "aria-expanded": String(this.open) }, this.toggle, icon("chevron"), number);
    const title = shown ? button({ class: "link", title: "Show in Data" }, () => control.choose(name), name) : element("span", { class: "name" }, name);
    const alone = versions && !(shown && other) && element("span", { class: "badge caution" }, `only in ${versions[shown ? 0 : 1]}`);
    [shown, other].forEach((column, side) => {
      if (!column) return;
      const first = this.lines.length === 0;
      const version = versions?.[side];
      const type = element("td", { class: shown && other && shown.type !== other.type ? "type differs" : "type" }, ...breakable(column.type));
      const naming = first ? element("td", { class: "naming" }, title, alone) : element("td", { class: "naming version" }, `in ${version ?? ""}`);
      const row = element("tr", { class: side === 1 && "other" }, element("td", { class: "place" }, first && this.opener), naming, type);
      const filter = shown?.family === column.family ? (condition: Condition): void => control.filter(shown, condition) : null;
      this.lines.push({ side: side === 0 ? 0 : 1, label: `Values of ${name}${version ? ` in ${version}` : ""}`, actions: { filter, resume: () => control.resume() }, row });
      this.element.append(row);
    });
    const stated = control.stated(listed);
    if (stated) this.lines[0]?.row.append(element("td", { class: "rules-cell" }, stated));
  }

  get painted(): boolean {
    return this.state.length > 0;
  }

  private get open(): boolean {
    return this.control.opened.has(this.listed.name);
  }

  wishes(study: Study, mayScan: boolean): Wish[] {
    return study.profiles(this.listed.name).flatMap((profile) => (profile ? { profile, depth: this.depth(mayScan) } : []));
  }

  paint(study: Study | null, mayScan: boolean): void {
    const profiles = study?.profiles(this.listed.name) ?? [null, null];
    const depth = this.depth(mayScan);
    const state = [depth, this.open, ...profiles, ...profiles.map((profile) => profile?.revision)];
    if (state.every((part, index) => part === this.state[index])) return;
    this.state = state;
    for (const line of this.lines) {
      if (!line.figures) {
        line.figures = new Figures(line.label, line.actions);
        line.row.querySelector(".type")?.after(...line.figures.cells);
      }
      line.figures.show(profiles[line.side], depth);
      this.placeDetails(line)?.show(profiles[line.side], depth);
    }
    const [shown, other] = this.lines;
    if (other?.figures) shown?.figures?.contrast(other.figures);
    this.element.ariaBusy = String(profiles.some((profile) => profile?.next(depth)));
  }

  private depth(mayScan: boolean): Depth {
    return !mayScan ? Depth.footer : this.open ? Depth.details : Depth.figures;
  }

  private placeDetails(line: Line): Details | undefined {
    if (!this.open) {
      line.details?.row.remove();
      delete line.details;
    } else if (!line.details) {
      const view = new Details(line.label, line.actions);
      const version = this.control.versions?.[line.side];
      const heading = version && element("p", { class: "version" }, `In ${version}`);
      line.details = { view, row: element("tr", { class: line.side === 1 ? "opened other" : "opened" }, element("td", { colspan: cellsInRow }, heading, view.element)) };
      this.element.append(line.details.row);
    }
    return line.details?.view;
  }

  private readonly toggle = (): void => {
    this.control.opened[this.open ? "delete" : "add"](this.listed.name);
    setAttribute(this.opener, "aria-expanded", this.open);
    this.control.resume();
  };
}
