import type { TableInfo } from "../engine/types";
import { readVersion, type Version } from "../engine/version";
import type { Catalog } from "../tables/catalog";
import { button, element, fill, icon, iconButton } from "../ui/dom";
import { showError, showWhile } from "../ui/notices";
import { showPopover } from "../ui/popover";

export function versionName({ detail }: TableInfo): string {
  return `version ${detail?.version ?? ""}`;
}

/** Chooses the version that the profiles are compared with. Each table keeps its own choice. */
export class Comparison {
  readonly element = element("div", { class: "comparison" });
  private readonly chosen = new WeakMap<object, TableInfo>();
  private readonly opener = button({ class: "button quiet" }, (self) => void this.ask(self).catch(showError), icon("history"), "Compare versions");
  private drawn: TableInfo | null | undefined;

  constructor(private readonly catalog: Catalog, private readonly onChange: () => void) {}

  get other(): TableInfo | null {
    const { key } = this;
    return (key && this.possible ? this.chosen.get(key) : null) ?? null;
  }

  get possible(): boolean {
    return this.catalog.shown?.detail?.version !== undefined && !this.catalog.oneVersion;
  }

  /** It lasts as long as the table is open. */
  private get key(): object | undefined {
    return this.catalog.provenance(this.catalog.chosen?.name ?? "");
  }

  refresh(): void {
    const { other } = this;
    this.element.hidden = !this.possible;
    if (other === this.drawn) return;
    this.drawn = other;
    const focused = this.element.contains(document.activeElement);
    const change = other && button({ class: "chip-label" }, (self) => void this.ask(self).catch(showError), `Compared with ${versionName(other)}`);
    fill(this.element, change ? element("span", { class: "chip" }, change, iconButton("close", "Stop comparing", () => this.choose(this.key, null))) : this.opener);
    if (focused) (change ?? this.opener).focus();
  }

  async ask(anchor: HTMLElement = this.element): Promise<void> {
    const { catalog, key } = this;
    const { chosen, shown } = catalog;
    if (!chosen || !shown) return;
    const start = this.other?.detail?.version ?? (await this.suggest(chosen, shown));
    const field = element("input", { required: true, autocomplete: "off", spellcheck: "false", "aria-label": "Other version", value: start ?? "" });
    if (!chosen.branching) Object.assign(field, { inputMode: "numeric", pattern: "\\s*[0-9]{1,15}\\s*" });
    const hint = element("p", { class: "hint" }, chosen.branching ? "A version's id, a branch or a tag." : `A version's number. The latest is ${chosen.detail?.version ?? "unreadable"}.`);
    const title = element("h2", {}, `Compare ${versionName(shown)} with`);
    const form = element("form", { class: "profile-question", role: "dialog", "aria-label": "Compare versions" }, title, field, hint, element("button", { class: "button primary" }, "Compare"));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      close();
      const version = readVersion(field.value.trim());
      showWhile("Reading the log…", (signal) => catalog.describe(chosen, version, signal)).then((other) => this.choose(key, other), showError);
    });
    const close = showPopover(form, anchor.getBoundingClientRect());
    field.select();
  }

  /** From the past, the latest version; from the latest, the one before. */
  private async suggest(latest: TableInfo, shown: TableInfo): Promise<Version | undefined> {
    const version = shown.detail?.version ?? 0;
    if (version !== latest.detail?.version) return latest.detail?.version;
    if (!latest.branching) return Math.max(0, Number(version) - 1);
    return (await showWhile("Reading the log…", (signal) => this.catalog.branches(latest.name, signal))).before(version);
  }

  private choose(key: object | undefined, other: TableInfo | null): void {
    if (key && other) this.chosen.set(key, other);
    else if (key) this.chosen.delete(key);
    this.onChange();
  }
}
