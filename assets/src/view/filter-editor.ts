import type { Column, Family } from "../engine/types";
import { asError } from "../errors";
import { element, setText } from "../ui/dom";
import { showPopover } from "../ui/popover";
import { type Filter, operatorsFor } from "./filter";
import { filterSql, type View, withFilter } from "./view";

const examples: Partial<Record<Family, string>> = {
  date: "2024-01-31",
  time: "12:30:00",
  timestamp: "2024-01-31 12:30:00",
  binary: "Hex digits",
};

/** Edits `old`, or makes a new filter, and shows its SQL while the user types. */
export function editFilter(view: View, column: Column, anchor: DOMRect, onApply: (view: View) => void, old?: Filter): void {
  const offered = operatorsFor(column);
  const operators = old && !offered.includes(old.operator) ? [old.operator, ...offered] : offered;
  const choice = element("select", { "aria-label": "Condition" }, ...operators.map(({ label }) => element("option", {}, label)));
  const field = (label: string): HTMLInputElement =>
    element("input", { "aria-label": label, placeholder: examples[column.family] ?? label, autocomplete: "off", spellcheck: "false" });
  const [first, second] = [field("Value"), field("Upper bound")];
  const list = element("textarea", { "aria-label": "Values", placeholder: "One value on each line", rows: 4, spellcheck: "false" });
  const preview = element("output");
  const apply = element("button", { type: "submit", class: "button primary" }, "Apply");
  if (old) {
    choice.selectedIndex = operators.indexOf(old.operator);
    [first.value = "", second.value = ""] = old.values;
    list.value = old.values.join("\n");
  }

  let filter: Filter | null = null;
  const refresh = (): void => {
    const operator = operators[choice.selectedIndex];
    if (!operator) return;
    const { arity } = operator;
    first.hidden = arity !== 1 && arity !== 2;
    second.hidden = arity !== 2;
    list.hidden = arity !== "list";
    const values = arity === "list" ? list.value.split("\n").filter((line) => line !== "") : [first.value, second.value].slice(0, arity);
    try {
      filter = { column, operator, values };
      setText(preview, filterSql(view, filter));
    } catch (error) {
      filter = null;
      setText(preview, asError(error).message);
    }
    preview.className = filter ? "sql" : "hint";
    apply.disabled = !filter;
  };
  refresh();

  const heading = element("h2", {}, element("span", {}, column.name), element("span", { class: "type" }, column.type));
  const form = element("form", { class: "filter-editor", role: "dialog", "aria-label": `Filter ${column.name}` }, heading, choice, first, second, list, preview, apply);
  form.addEventListener("input", refresh);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!filter) return;
    close();
    onApply(withFilter(view, filter, old));
  });
  const close = showPopover(form, anchor);
}
