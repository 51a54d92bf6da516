import type { Catalog } from "../tables/catalog";
import { button, byId, element, fill, icon, iconButton, oncePerFrame, searchField, setAttribute } from "../ui/dom";
import { listNote } from "../ui/format";
import { showError } from "../ui/notices";
import { moveFocusWithArrows } from "../ui/popover";
import type { Profile, Profiles, SharedTable } from "./profiles";

const maxWithoutFilter = 8;
const maxListed = 100;

/** Shows each profile in the sidebar, below the open tables. */
export function showProfileList(profiles: Profiles, catalog: Catalog): void {
  const list = byId("profiles", HTMLElement);
  const sections = new Map<Profile, ProfileSection>();
  const refresh = oncePerFrame(() => {
    for (const [profile, section] of sections) {
      if (profiles.all.includes(profile)) continue;
      section.element.remove();
      sections.delete(profile);
    }
    for (const profile of profiles.all) {
      const section = sections.get(profile) ?? new ProfileSection(profile, profiles);
      if (!sections.has(profile)) list.append(section.element);
      sections.set(profile, section);
      section.refresh(catalog.chosen?.name);
    }
    document.body.toggleAttribute("data-profiles", list.hasChildNodes());
  });
  profiles.changes.listen(refresh);
  catalog.changes.listen(refresh);
}

class ProfileSection {
  readonly element: HTMLElement;
  private readonly body = element("div", { class: "profile-body", tabindex: -1 });
  private readonly list = element("ul");
  private readonly filter: HTMLInputElement;
  private entries = new Map<string, HTMLElement>();
  /** What the body was drawn for. Drawing it again would drop the focus, and a click under way. */
  private drawn: SharedTable[] | Error | null | undefined;
  private current: string | undefined;

  constructor(private readonly profile: Profile, private readonly profiles: Profiles) {
    const { name, dropped } = profile;
    const forget = dropped && iconButton("close", `Forget the profile ${name}`, () => void profiles.forget(profile).catch(showError));
    const title = dropped ? `${name}: in the server's memory, for this browser session only` : name;
    const head = element("header", {}, icon("share"), element("h3", { title }, name), forget);
    this.element = element("section", { class: "profile", "aria-label": `Profile ${name}` }, head, this.body);
    this.filter = searchField(`Find a table of ${name}`, "Find a table");
    this.filter.addEventListener("input", () => this.drawTables());
    this.filter.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.list.querySelector("button")?.click();
    });
    moveFocusWithArrows(this.body);
  }

  refresh(current: string | undefined): void {
    const state = this.profile.error ?? this.profile.tables;
    if (state !== this.drawn) this.draw(state);
    this.drawn = state;
    this.current = current;
    this.markCurrent();
  }

  private draw(state: SharedTable[] | Error | null): void {
    if (state === null) {
      fill(this.body, element("p", { class: "hint listing", role: "status" }, element("span", { class: "spinner" }), "Listing its tables…"));
    } else if (state instanceof Error) {
      const retry = button({ class: "button small" }, () => {
        // The button is about to go.
        this.body.focus();
        void this.profiles.list(this.profile);
      }, "Try again");
      fill(this.body, element("div", { class: "profile-failure" }, element("p", { role: "alert" }, state.message), retry));
    } else {
      fill(this.body, state.length > maxWithoutFilter && this.filter, this.list);
      this.drawTables();
    }
  }

  private drawTables(): void {
    const sought = this.filter.value.trim().toLowerCase();
    const found = (this.profile.tables ?? []).filter(({ path }) => path.toLowerCase().includes(sought));
    this.entries = new Map(found.slice(0, maxListed).map((table) => [table.name, this.entry(table)]));
    const none = sought === "" ? "The provider shares no tables." : "No table matches.";
    const note = listNote(found.length, maxListed, none);
    fill(this.list, ...Array.from(this.entries.values(), (entry) => element("li", {}, entry)), note && element("li", { class: "hint" }, note));
    this.markCurrent();
  }

  private entry(table: SharedTable): HTMLElement {
    const dot = table.path.lastIndexOf(".");
    const show = (): void => void this.profiles.show(table).catch(showError);
    const parts = [element("span", { class: "name" }, table.path.slice(dot + 1)), " ", element("span", { class: "hint" }, table.path.slice(0, Math.max(0, dot)))];
    return button({ class: "shared-entry", title: table.name }, show, ...parts);
  }

  private markCurrent(): void {
    for (const [name, entry] of this.entries) setAttribute(entry, "aria-current", name === this.current || null);
  }
}
