import type { Detail, Point } from "../engine/types";
import { readVersion, type Version } from "../engine/version";
import { button, byId, element, icon, iconButton, setText } from "../ui/dom";
import { showConfirmation, showError, showNote, showWhile } from "../ui/notices";
import { type MenuItem, showMenu } from "../ui/popover";
import type { Branches } from "./branches";
import type { Catalog } from "./catalog";
import { pickTime, readableTime } from "./time-picker";

const clockHints: Record<string, string> = {
  "in-commit timestamp": "The time is written in the commit, and survives copying the table",
  "file time": "The time is when the commit's file was last modified",
  "commit info": "The time is the writer's own, since the files' times are those of a copy",
  provider: "The time is as the table's provider states it",
};

const numberedVersions = { inputMode: "numeric", pattern: "\\s*[0-9]{1,15}\\s*", title: "A version's number" };
const namedVersions = { inputMode: "text", pattern: ".*\\S.*", title: "A version's id, a branch or a tag" };

/** Says which version of the chosen table is on show, and moves to another. */
export class VersionBar {
  private readonly element = byId("versions", HTMLElement);
  private readonly controls = element("div", { class: "travel" });
  private readonly summary = element("p", { class: "gap" });
  private readonly previous = iconButton("previous", "Previous version", () => this.step(-1));
  private readonly next = iconButton("next", "Next version", () => this.step(1));
  private readonly field = element("input", { id: "version", required: true, autocomplete: "off", spellcheck: "false" });
  private readonly of = element("span", { class: "hint" });
  private readonly time = element("time");
  private readonly clock = element("span", { class: "hint" });
  private readonly names = button({ class: "button quiet", title: "Branches and tags" }, (self) => void this.pickName(self).catch(showError), icon("branch"), "Branches and tags");
  private readonly latest = button({ class: "button small" }, () => this.returnToLatest(), "Back to latest");
  private readonly refresh = button({ class: "button quiet", title: "Take in new commits" }, () => void this.takeInCommits().catch(showError), icon("refresh"), "Refresh");
  private readonly changes: HTMLElement;
  /** The move under way. Further steps count from where it leads. */
  private moving: { table: string; point: Point; controller: AbortController } | null = null;

  /** Steps through a branching table wait for its history, and so for one another. */
  private stepping = Promise.resolve();

  constructor(private readonly catalog: Catalog, onChanges: (version: Version) => void) {
    const form = element("form", {}, element("label", { for: "version" }, "Version"), this.previous, this.field, this.next, this.of);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.moveTo({ version: readVersion(this.field.value.trim()) });
    });
    this.field.addEventListener("focus", () => this.field.select());
    this.field.addEventListener("blur", () => this.update());
    const when = button({ class: "button quiet when", title: "Go to the version of a time" }, (self) => {
      pickTime(readableTime(this.time.dateTime), self.getBoundingClientRect(), (time) => void this.moveTo({ time }));
    }, icon("clock"), this.time, this.clock);
    this.changes = button({ class: "button quiet", title: "The rows that this version changed" }, () => onChanges(catalog.shown?.detail?.version ?? 0), icon("history"), "What changed");
    this.element.append(this.controls, this.summary, this.refresh);
    this.controls.append(form, when, this.names, this.latest, element("span", { class: "gap" }), this.changes);
  }

  /** Where the tab in front names its own versions, the bar only says which is the latest. */
  show(travels: boolean): void {
    this.element.hidden = !this.catalog.chosen?.versioned;
    this.controls.hidden = !travels || this.catalog.oneVersion || isUnwritten(this.catalog.chosen?.detail);
    this.summary.hidden = !this.controls.hidden;
    this.update();
  }

  /** Resolves to whether the table got there. If not, a message says why. */
  async moveTo(point: Point): Promise<boolean> {
    const table = this.catalog.chosen?.name;
    if (table === undefined) return false;
    this.moving?.controller.abort();
    const moving = (this.moving = { table, point, controller: new AbortController() });
    try {
      await showWhile("Reading the log…", (signal) => this.catalog.travel(table, point, AbortSignal.any([signal, moving.controller.signal])));
      return true;
    } catch (error) {
      showError(error);
      return false;
    } finally {
      if (this.moving === moving) this.moving = null;
      this.update();
    }
  }

  private update(): void {
    const { chosen, shown } = this.catalog;
    if (!chosen?.versioned) return;
    const [latest, detail] = [chosen.detail, shown?.detail];
    const past = detail?.version !== latest?.version;
    this.element.classList.toggle("past", past && !this.controls.hidden);
    setText(this.summary, summarize(latest, this.catalog.oneVersion));
    if (!this.moving) this.field.value = String(detail?.version ?? "");
    this.field.size = String(latest?.version).length + 1;
    const branching = chosen.branching ?? false;
    Object.assign(this.field, branching ? namedVersions : numberedVersions);
    setText(this.of, latest ? (past ? (branching ? "not the latest" : `of ${latest.version}`) : "latest") : "the latest cannot be read");
    this.names.hidden = !branching;
    // A disabled button would drop the focus of someone who steps with the keyboard.
    this.previous.ariaDisabled = String(!detail?.version);
    this.next.ariaDisabled = String(!past);
    this.time.dateTime = detail?.time ?? "";
    setText(this.time, detail?.time ? readableTime(detail.time) : "Go to a time");
    setText(this.clock, detail?.time ? `by ${detail.clock}` : "");
    this.clock.title = clockHints[detail?.clock ?? ""] ?? "";
    this.latest.hidden = !past || !latest;
    this.changes.hidden = !detail;
    this.refresh.hidden = this.catalog.oneVersion || !this.catalog.isLive(chosen.name);
  }

  private step(by: number): void {
    const { chosen, shown } = this.catalog;
    if (!chosen || !shown?.detail) return;
    if (chosen.branching) {
      this.stepping = this.stepping.then(() => this.stepAlongBranch(chosen.name, by)).catch(showError);
      return;
    }
    const pending = this.moving?.table === chosen.name ? this.moving.point : shown.detail;
    const version = Number(("version" in pending ? pending : shown.detail).version) + by;
    if (version < 0 || version > Number(chosen.detail?.version ?? Infinity)) return;
    this.field.value = String(version);
    void this.moveTo({ version });
  }

  private async stepAlongBranch(table: string, by: number): Promise<void> {
    const branches = await this.branchesOf(table);
    const { chosen, shown } = this.catalog;
    const from = shown?.detail?.version;
    if (chosen?.name !== table || from === undefined || (by > 0 && from === chosen.detail?.version)) return;
    const version = by < 0 ? branches.before(from) : branches.after(from);
    if (version === undefined) showNote(`The table has no version ${by < 0 ? "before" : "after"} this one`);
    else await this.moveTo({ version });
  }

  private async pickName(anchor: HTMLElement): Promise<void> {
    const table = this.catalog.chosen?.name;
    if (table === undefined) return;
    const branches = await this.branchesOf(table);
    const items = (sort: "branch" | "tag"): MenuItem[] =>
      branches.named(sort).map(({ name, version }) => ({ icon: sort, label: `${name} (${sort})`, run: () => void this.moveTo({ version }) }));
    if (this.catalog.chosen?.name === table) showMenu("Branches and tags", anchor.getBoundingClientRect(), items("branch"), items("tag"));
  }

  private branchesOf(table: string): Promise<Branches> {
    return showWhile("Reading the log…", (signal) => this.catalog.branches(table, signal));
  }

  private returnToLatest(): void {
    this.next.focus();
    void this.moveTo({ version: this.catalog.chosen?.detail?.version ?? 0 });
  }

  private async takeInCommits(): Promise<void> {
    const { chosen } = this.catalog;
    if (!chosen) return;
    const { detail } = await showWhile("Looking for new commits…", (signal) => this.catalog.refresh(chosen.name, signal));
    if (detail) showConfirmation(detail.version === chosen.detail?.version ? "No new commits" : `The latest version is now ${detail.version}`);
  }
}

function isUnwritten(latest: Detail | undefined): boolean {
  return latest !== undefined && latest.version === undefined;
}

function summarize(latest: Detail | undefined, oneVersion: boolean): string {
  if (!latest) return "The latest version cannot be read";
  if (isUnwritten(latest)) return "The table has no commits yet";
  const version = `${latest.version}${latest.time && `, of ${readableTime(latest.time)}`}`;
  return oneVersion ? `Version ${version}. This guest link has no history or changes.` : `The latest version is ${version}`;
}
