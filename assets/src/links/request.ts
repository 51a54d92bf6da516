import { pick, type Picker } from "../files/pickers";
import { button, element, fill, icon, iconButton } from "../ui/dom";
import { hostOf } from "../urls/address";
import type { UrlOpener } from "../urls/opener";

/** What a link lacks, and what the user can do about it. */
export interface Request {
  title: string;
  text: string;
  picker?: Picker;
  /** The URL to load once the user agrees, or null if the user has to enter it. */
  url?: string | null;
  /** Gets what is missing in a way of its own. */
  action?: { label: string; run: () => void };
  /** An open table that might serve instead. */
  substitute?: string | undefined;
}

/** Asks for a link's file, folder, profile or URL, on the landing page or above the table. */
export class RequestBanner {
  private readonly slots = [...document.querySelectorAll<HTMLElement>(".link-request")];
  private shown = "";

  constructor(private readonly urls: UrlOpener, private readonly onSubstitute: (table: string) => void, private readonly onDismiss: () => void) {}

  show(request: Request | null): void {
    // Redrawing would take the focus from its buttons.
    if (JSON.stringify(request) === this.shown) return;
    this.shown = JSON.stringify(request);
    for (const slot of this.slots) {
      slot.hidden = !request;
      fill(slot, ...(request ? this.content(request) : []));
    }
  }

  private content({ title, text, picker, url, action, substitute }: Request): Node[] {
    const actions = element(
      "div",
      { class: "actions" },
      action && button({ class: "button primary small" }, action.run, action.label),
      picker && button({ class: "button primary small" }, () => pick(picker), "Choose…"),
      url && button({ class: "button primary small" }, () => this.urls.open(url), element("span", {}, `Load from ${hostOf(url)}`)),
      url === null && button({ class: "button primary small" }, (self) => this.urls.ask(self), "Enter the URL…"),
      substitute !== undefined && button({ class: "button small" }, () => this.onSubstitute(substitute), element("span", {}, `Use ${substitute} instead`)),
    );
    return [icon("link"), element("div", {}, element("h2", {}, title), element("p", {}, text)), actions, iconButton("close", "Dismiss the link", this.onDismiss)];
  }
}
