import type { Column } from "../engine/types";
import { button, element, fill, searchField } from "../ui/dom";
import { listNote } from "../ui/format";
import { moveFocusWithArrows, showPopover } from "../ui/popover";

const maxListed = 100;

export function matchingColumns(columns: readonly Column[], text: string): Column[] {
  const sought = text.trim().toLowerCase();
  return columns.filter(({ name }) => name.toLowerCase().includes(sought));
}

/** Lets the user choose a column from a searchable list. Enter takes the best match. */
export function pickColumn(label: string, columns: readonly Column[], anchor: DOMRect, onPick: (column: Column) => void): void {
  const search = searchField("Find a column", `${label}…`);
  const list = element("div", { class: "picker-list" });
  const item = (column: Column): HTMLElement => {
    const pick = (): void => {
      close();
      onPick(column);
    };
    return button({ class: "menu-item" }, pick, element("span", {}, column.name), element("span", { class: "type" }, column.type));
  };
  const refresh = (): void => {
    const sought = search.value.trim().toLowerCase();
    const rank = ({ name }: Column): number => Number(name.toLowerCase() !== sought) + Number(!name.toLowerCase().startsWith(sought));
    const found = matchingColumns(columns, sought).sort((a, b) => rank(a) - rank(b));
    const note = listNote(found.length, maxListed, "No column matches.");
    fill(list, ...found.slice(0, maxListed).map(item), note && element("p", { class: "hint" }, note));
  };
  refresh();
  search.addEventListener("input", refresh);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    list.querySelector("button")?.click();
  });
  const picker = element("div", { class: "picker", role: "dialog", "aria-label": label }, search, list);
  moveFocusWithArrows(picker);
  const close = showPopover(picker, anchor);
}
