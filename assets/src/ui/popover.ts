import { button, element, icon } from "./dom";

const margin = 8;

/** Shows `content` below `anchor` until Escape, a click outside, or the returned function. */
export function showPopover(content: HTMLElement, anchor: DOMRect): () => void {
  const opener = document.activeElement;
  content.classList.add("popover");
  content.popover = "auto";
  document.body.append(content);
  content.showPopover();

  const left = Math.min(anchor.left, innerWidth - content.offsetWidth - margin);
  const fitsBelow = anchor.bottom + content.offsetHeight + 2 * margin <= innerHeight;
  const top = fitsBelow ? anchor.bottom + margin / 2 : anchor.top - content.offsetHeight - margin / 2;
  content.style.left = `${Math.max(margin, left)}px`;
  content.style.top = `${Math.max(margin, top)}px`;

  content.addEventListener("beforetoggle", () => {
    if (content.contains(document.activeElement) && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  });
  content.addEventListener("toggle", (event) => {
    if (event.newState === "closed") content.remove();
  });
  (content.querySelector<HTMLElement>("input:not([hidden])") ?? content.querySelector<HTMLElement>("select, button, [tabindex]"))?.focus();
  return () => {
    content.hidePopover();
    content.remove();
  };
}

export interface MenuItem {
  icon: string;
  label: string;
  run: () => void;
  /** Makes it a switch, which leaves the menu open. */
  checked?: boolean;
}

/** Shows sections of items with a rule between them. Items that are `false` are left out. */
export function showMenu(label: string, anchor: DOMRect, ...sections: (MenuItem | false)[][]): void {
  const menu = element("div", { class: "menu", role: "menu", "aria-label": label });
  for (const section of sections) {
    const items = section.filter((item) => item !== false);
    if (items.length > 0 && menu.hasChildNodes()) menu.append(element("hr"));
    for (const item of items) {
      const isSwitch = item.checked !== undefined;
      const choose = (self: HTMLElement): void => {
        if (isSwitch) self.ariaChecked = String(self.ariaChecked !== "true");
        else close();
        item.run();
      };
      menu.append(button({ role: isSwitch ? "menuitemcheckbox" : "menuitem", "aria-checked": item.checked?.toString(), class: "menu-item" }, choose, icon(item.icon), element("span", {}, item.label)));
    }
  }
  if (!menu.hasChildNodes()) return;
  moveFocusWithArrows(menu);
  const close = showPopover(menu, anchor);
}

export function moveFocusWithArrows(list: HTMLElement): void {
  list.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    const stops = [...list.querySelectorAll<HTMLElement>("input, button")];
    const next = stops.findIndex((stop) => stop === document.activeElement) + (event.key === "ArrowDown" ? 1 : -1);
    stops.at(next % stops.length)?.focus();
  });
}
