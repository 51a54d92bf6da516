import { element } from "../ui/dom";
import { showError } from "../ui/notices";
import { showPopover } from "../ui/popover";

/** Asks for a name. `verb` words the button for the name typed so far. */
export function askName(label: string, offered: string, anchor: DOMRect, verb: (name: string) => string, take: (name: string) => void): void {
  const field = element("input", { value: offered, required: true, pattern: ".*\\S.*", maxlength: 100, spellcheck: "false", autocomplete: "off" });
  const accept = element("button", { type: "submit", class: "button primary" }, verb(offered));
  const form = element("form", {}, element("label", {}, element("span", { class: "hint" }, label), field), accept);
  field.addEventListener("input", () => (accept.textContent = verb(field.value.trim())));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    close();
    try {
      take(field.value.trim());
    } catch (error) {
      showError(error);
    }
  });
  const close = showPopover(element("div", { class: "name-prompt", role: "dialog", "aria-label": label }, form), anchor);
  field.select();
}
