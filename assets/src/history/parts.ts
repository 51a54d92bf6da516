// The parts that the page's own views have in common with those of web/views, and share a stylesheet with.
import { button, element } from "../ui/dom";
import { formatCount } from "../ui/format";

export const pageRows = 50;
/** In bytes. The engine ends a longer value with "…". */
export const longestValue = 10_000;
const briefValue = 80;

/** Lets the keyboard reach a table that is wider than the view. */
export function scroller(label: string, table: HTMLElement): HTMLElement {
  return element("div", { class: "scroller", role: "region", "aria-label": label, tabindex: 0 }, table);
}

export function spoken(text: string): HTMLElement {
  return element("span", { class: "spoken" }, text);
}

/** A long value is folded, and shows from `start` on until it is unfolded. */
export function showValue(text: string | null, start = 0): HTMLElement {
  if (!text) return element("i", { class: "no-value" }, text === null ? "NULL" : "empty");
  const visible = (part: string): string => part.toWellFormed().replace(/\r?\n|\r/g, "↵");
  if (text.length <= briefValue) return element("bdi", { class: "value" }, visible(text));
  const brief = (start > 0 ? "…" : "") + visible(text.slice(start, start + briefValue)) + (start + briefValue < text.length ? "…" : "");
  return element("details", { class: "long" }, element("summary", {}, element("bdi", {}, brief)), element("bdi", {}, text));
}

export function showDifference(before: string | null, after: string | null): HTMLElement {
  let same = 0;
  while (before && after && same < before.length && before[same] === after[same]) same++;
  const start = same < briefValue / 2 ? 0 : same - briefValue / 4;
  const arrow = element("span", { class: "arrow", "aria-hidden": "true" }, "→");
  return element("div", { class: "difference" }, spoken("was"), element("del", {}, showValue(before, start)), arrow, spoken("now"), element("ins", {}, showValue(after, start)));
}

/** Pages count from 0. `onTurn` also gets a selector for the control that was used, which the next pager has too. */
export function pager(label: string, page: number, total: number, onTurn: (page: number, control: string) => void): HTMLElement {
  const pages = Math.ceil(total / pageRows);
  const step = (text: string, to: number): HTMLElement => {
    const possible = to >= 0 && to < pages;
    return button({ class: "button small", "data-step": text, "aria-disabled": !possible && "true" }, () => {
      if (possible) onTurn(to, `[data-step=${text}]`);
    }, text);
  };
  const field = element("input", { type: "number", min: 1, max: pages, value: page + 1, required: true });
  const form = element("form", {}, element("label", {}, "Page ", field, ` of ${formatCount(pages)}`));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    onTurn(field.valueAsNumber - 1, "input");
  });
  const place = `${formatCount(page * pageRows + 1)}–${formatCount(Math.min(total, (page + 1) * pageRows))} of ${formatCount(total)}`;
  return element("nav", { class: "pages", "aria-label": label }, element("span", { class: "hint" }, place), step("Previous", page - 1), form, step("Next", page + 1));
}
