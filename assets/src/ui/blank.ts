import { element } from "./dom";

/** Fills a panel that has nothing else to show. */
export function blank(title: string, hint?: string, ...more: (HTMLElement | false | null | undefined)[]): HTMLElement {
  return element("div", { class: "blank" }, element("p", {}, title), hint && element("span", { class: "hint" }, hint), ...more);
}
