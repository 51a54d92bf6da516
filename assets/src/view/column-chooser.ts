import type { Column } from "../engine/types";
import { button, element, fill, searchField, setText } from "../ui/dom";
import { formatCount, listNote } from "../ui/format";
import { moveFocusWithArrows, showPopover } from "../ui/popover";
import { choiceOf, chosenNames, type ColumnChoice } from "./column-choice";
import { matchingColumns } from "./column-picker";

const maxListed = 100;

/** Lets the user tick the columns to show. */
export function chooseColumns(choice: ColumnChoice, columns: readonly Column[], anchor: DOMRect, onApply: (choice: ColumnChoice) => void): void {
  const shown = chosenNames(choice, columns);
  const search = searchField("Find a column");
  const list = element("div", { class: "picker-list" });
  const count = element("span", { class: "hint", role: "status" });
  const apply = element("button", { type: "submit", class: "button primary small" }, "Apply");

  const tick = (some: readonly Column[], on: boolean): void => {
    for (const { name } of some) {
      if (on) shown.add(name);
      else shown.delete(name);
    }
    setText(count, `${formatCount(shown.size)} of ${formatCount(columns.length)}`);
    apply.disabled = shown.size === 0;
  };
  const item = (column: Column): HTMLElement => {
    const box = element("input", { type: "checkbox", checked: shown.has(column.name) });
    box.addEventListener("change", () => tick([column], box.checked));
    return element("label", { class: "menu-item" }, box, element("span", {}, column.name), element("span", { class: "type" }, column.type));
  };
  const refresh = (): void => {
    const found = matchingColumns(columns, search.value);
    const note = listNote(found.length, maxListed, "No column matches.");
    fill(list, ...found.slice(0, maxListed).map(item), note && element("p", { class: "hint" }, note));
  };
  const tickFound = (label: string, on: boolean): HTMLElement =>
    button({ class: "button quiet small" }, () => {
      tick(matchingColumns(columns, search.value), on);
      refresh();
    }, label);
  tick([], true);
  refresh();
  search.addEventListener("input", refresh);

  const footer = element("footer", {}, tickFound("All", true), tickFound("None", false), count, apply);
  const form = element("form", { class: "picker column-chooser", role: "dialog", "aria-label": "Columns to show" }, search, list, footer);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    close();
    onApply(choiceOf(columns, shown));
  });
  moveFocusWithArrows(form);
  const close = showPopover(form, anchor);
}
