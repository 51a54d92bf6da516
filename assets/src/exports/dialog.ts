import { button, element, icon } from "../ui/dom";
import { moveFocusWithArrows, showPopover } from "../ui/popover";
import { type Exportable, exportRows, type Format } from "./export";
import { formulaGuard } from "./guard";

const formats: Format[] = [
  { id: "csv", label: "CSV", extension: "csv", hint: "text, for any program", text: true },
  { id: "xlsx", label: "Excel", extension: "xlsx", hint: "typed cells" },
  { id: "jsonl", label: "JSON Lines", extension: "jsonl", hint: "an object for each row", text: true },
  { id: "parquet", label: "Parquet", extension: "parquet", hint: "keeps types, small" },
  { id: "vortex", label: "Vortex", extension: "vortex", hint: "keeps types, quick to read" },
  { id: "arrow", label: "Arrow", extension: "arrows", hint: "keeps types, an IPC stream" },
];

export function exportButton(look: string, rows: () => Exportable | null): HTMLElement {
  const open = (self: HTMLElement): void => {
    const found = rows();
    if (found) showFormats(found, self.getBoundingClientRect());
  };
  return button({ class: `button ${look}`, title: "Download all the rows", "aria-haspopup": "dialog" }, open, icon("drop"), "Export");
}

function showFormats(rows: Exportable, anchor: DOMRect): void {
  const items = formats.map((format) => {
    const choose = (): void => {
      close();
      void exportRows(rows, format);
    };
    return button({ class: "menu-item", "data-format": format.id }, choose, element("span", {}, format.label), " ", element("span", { class: "hint" }, format.hint));
  });
  const guard = element("input", { type: "checkbox", role: "switch", checked: formulaGuard.on });
  guard.addEventListener("change", () => formulaGuard.set(guard.checked));
  const dialog = element(
    "div",
    { class: "menu export-dialog", role: "dialog", "aria-label": "Export" },
    element("h2", {}, "Export all rows as"),
    ...items,
    element("hr"),
    element("label", {}, guard, formulaGuard.label, element("span", { class: "hint" }, "In CSV and copied cells, text that starts with = + - or @ gets an apostrophe before it.")),
  );
  moveFocusWithArrows(dialog);
  const close = showPopover(dialog, anchor);
  items[0]?.focus();
}
