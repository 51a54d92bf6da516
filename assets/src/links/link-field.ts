import { isMac } from "../commands/keys";
import { button, element, icon, setText } from "../ui/dom";

/** A link that can be copied by hand too: pages on plain http have no clipboard. */
export class LinkField {
  readonly element: HTMLElement;
  private readonly field: HTMLInputElement;
  private readonly outcome = element("p", { class: "hint", role: "status" });

  constructor(label: string) {
    this.field = element("input", { readonly: true, "aria-label": label, spellcheck: "false" });
    this.field.addEventListener("focus", () => this.select());
    const again = button({ class: "button" }, () => void this.copy(), icon("copy"), "Copy");
    this.element = element("div", { class: "link-field" }, this.field, again, this.outcome);
  }

  focus(): void {
    this.field.focus();
    this.select();
  }

  showAndCopy(url: string): void {
    this.field.value = url;
    if (document.activeElement === this.field) this.select();
    void this.copy();
  }

  private select(): void {
    this.field.setSelectionRange(0, this.field.value.length, "backward");
    this.field.scrollLeft = 0;
  }

  private async copy(): Promise<void> {
    setText(this.outcome, "");
    try {
      await navigator.clipboard.writeText(this.field.value);
      setText(this.outcome, "Copied to the clipboard.");
    } catch {
      setText(this.outcome, `The browser does not let this page copy. Select the link and press ${isMac ? "⌘" : "Ctrl+"}C.`);
    }
  }
}
