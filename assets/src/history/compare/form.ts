import type { Column, Engine } from "../../engine/types";
import type { Catalog } from "../../tables/catalog";
import { button, element, fill, setText } from "../../ui/dom";
import { quoteName } from "../../view/quote";
import { routeTo } from "../routes";
import type { Request } from "./request";

/** Only a first suggestion: the comparison says if it is not unique. */
function likelyKey(columns: Column[]): string[] {
  const plain = columns.filter(({ family }) => family !== "float" && family !== "nested");
  const found = plain.find(({ name }) => /^id$/i.test(name)) ?? plain.find(({ name }) => /(^|[_ ])id$|[a-z]Id$|key$/.test(name) || /^ID$|[_ ]ID$|KEY$/.test(name)) ?? plain[0];
  return found ? [found.name] : [];
}

/** Null if they cannot be had. The engine also knows a view's, and those of a shared table that is only listed. */
export async function columnsOf(engine: Engine, catalog: Catalog, name: string, signal: AbortSignal): Promise<Column[] | null> {
  return catalog.table(name)?.columns ?? engine.columnsOf(`SELECT * FROM ${quoteName(name)}`, true, signal).catch(() => null);
}

/** Chooses the two tables and the key. With `suggest`, it proposes a key. */
export async function compareForm(engine: Engine, catalog: Catalog, table: string, request: Request, suggest: boolean, signal: AbortSignal): Promise<HTMLElement> {
  const names = [...new Set([...[...catalog.tables, ...catalog.views.all].map(({ name }) => name), request.old, request.new])];
  const select = (name: "old" | "new"): HTMLSelectElement =>
    element("select", { name, required: true }, ...names.map((each) => element("option", { value: each, selected: each === request[name] }, each)));
  const [before, after] = [select("old"), select("new")];
  const [summary, boxes] = [element("summary", { "aria-describedby": "compare-key" }), element("div", { class: "key-columns" })];
  const ticked = (): string[] => [...boxes.querySelectorAll<HTMLInputElement>(":checked")].map(({ value }) => value);
  const showKey = (): void => setText(summary, ticked().join(", ") || "All their values");

  const listKeys = async (wanted: string[], mayGuess: boolean, until: AbortSignal): Promise<void> => {
    const [ours, theirs] = await Promise.all([before, after].map(({ value }) => columnsOf(engine, catalog, value, until)));
    const shared = new Set(theirs?.map(({ name }) => name.toLowerCase()));
    const common = (ours ?? []).filter(({ name }) => shared.has(name.toLowerCase()));
    const kept = wanted.flatMap((name) => (common.find((column) => column.name === name) ?? common.find((column) => column.name.toLowerCase() === name.toLowerCase()))?.name ?? []);
    const key = kept.length === 0 && mayGuess ? likelyKey(common) : kept;
    const box = ({ name }: Column): HTMLElement => element("label", {}, element("input", { type: "checkbox", name: "key", value: name, checked: key.includes(name) }), element("bdi", {}, name));
    fill(boxes, ...common.map(box), common.length === 0 && element("p", { class: "hint" }, "These two have no column name in common."));
    showKey();
  };
  await listKeys(request.key, suggest, signal);

  const tablesChanged = (): void => void listKeys(ticked(), ticked().length > 0 || boxes.querySelector("input") === null, new AbortController().signal);
  for (const each of [before, after]) each.addEventListener("change", tablesChanged);
  boxes.addEventListener("change", showKey);
  const swap = button({ class: "icon-button", "aria-label": "Swap the tables", title: "Swap the tables" }, () => {
    [before.value, after.value] = [after.value, before.value];
    tablesChanged();
  }, "⇄");
  const submit = (): HTMLElement => element("button", { class: "button primary" }, "Compare");
  const choices = element("fieldset", {}, element("legend", { class: "spoken" }, "Key columns"), element("p", { class: "hint" }, "Tick the columns that name a row together."), boxes, submit());
  return element(
    "form",
    { class: "range-form", "aria-label": "Tables to compare", "data-route": routeTo(table, "compare") },
    element("label", { class: "field" }, "Old table", before),
    swap,
    element("label", { class: "field" }, "New table", after),
    element("div", { class: "field" }, element("span", { id: "compare-key" }, "Match rows by"), element("details", { class: "key-picker" }, summary, choices)),
    submit(),
  );
}
