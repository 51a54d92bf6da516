import { button, element, fill, iconButton, searchField } from "../ui/dom";
import { formatCount } from "../ui/format";
import { moveFocusWithArrows, showPopover } from "../ui/popover";
import type { Library } from "./library";
import type { StoredQuery } from "./shelf";

const previewCharacters = 300;

const kinds = {
  history: { label: "Query history", search: "Search the history", empty: "Statements that you run are listed here." },
  saved: { label: "Saved queries", search: "Search saved queries", empty: "Press Save to keep a query here under a name." },
};

/** Lists the history or the saved queries. They are read at each opening, so those of other pages are among them. */
export function showLibrary(library: Library, kind: keyof typeof kinds, anchor: DOMRect, open: (query: StoredQuery) => void): void {
  const { label, search: searchLabel, empty } = kinds[kind];
  const shelf = library[kind];
  // Made here, since the first use of Intl would slow the page's start.
  const when = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  const search = searchField(searchLabel);
  const list = element("ul", { class: "picker-list" });
  const count = element("span", { class: "hint", role: "status" });
  const clear = button({ class: "button small quiet" }, () => remove(shelf.all, "Cleared the query history."), "Clear history");

  const remove = (items: typeof shelf.all, message: string): void => {
    library.remove(shelf, items, message);
    search.focus();
    refresh();
  };
  const entry = (query: (typeof shelf.all)[number]): HTMLElement => {
    const choose = (): void => {
      close();
      open(query);
    };
    const values = Object.entries(query.parameters).map(([name, value]) => `:${name} = ${value}`);
    return element(
      "li",
      {},
      button(
        { class: "library-entry" },
        choose,
        query.name !== "" && element("strong", {}, query.name),
        element("code", {}, query.sql.slice(0, previewCharacters)),
        element("span", { class: "hint" }, [when.format(query.time), ...values].join(" · ")),
      ),
      iconButton("close", query.name ? `Delete ${query.name}` : "Remove from the history", () => remove([query], query.name ? `Deleted the saved query ${query.name}.` : "Removed a statement from the history.")),
    );
  };
  const refresh = (): void => {
    const all = kind === "saved" ? shelf.all.sort((a, b) => a.name.localeCompare(b.name)) : shelf.all.reverse();
    const words = search.value.toLowerCase().split(/\s+/);
    const found = all.filter(({ name, sql }) => words.every((word) => `${name} ${sql}`.toLowerCase().includes(word)));
    fill(list, ...found.map(entry));
    count.textContent = all.length === 0 ? empty : `${formatCount(found.length)} of ${formatCount(all.length)}, kept ${shelf.lasting ? "in this browser" : "until you leave this page"}`;
    clear.hidden = kind === "saved" || all.length === 0;
  };

  search.addEventListener("input", refresh);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    list.querySelector("button")?.click();
  });
  const dialog = element("div", { class: "picker library", role: "dialog", "aria-label": label }, search, list, element("footer", {}, count, clear));
  moveFocusWithArrows(dialog);
  refresh();
  const close = showPopover(dialog, anchor);
}
