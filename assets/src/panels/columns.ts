import type { Column, Detail, Engine, Property, TableInfo } from "../engine/types";
import type { Catalog } from "../tables/catalog";
import { button, byId, element, fill, icon, setText } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import { matchingColumns } from "../view/column-picker";
import type { Explorer } from "../view/explorer";

/** The Columns tab: the chosen table's schema, and the rules that its log states. */
export class ColumnsPanel {
  private table: TableInfo | null = null;
  private readonly panel = byId("panel-columns", HTMLElement);
  private readonly search = element("input", { type: "search", placeholder: "Find a column", "aria-label": "Find a column", spellcheck: "false" });
  private readonly count = element("span", { class: "hint" });
  private readonly schema = element("div", { class: "schema", tabindex: 0 });

  constructor(private readonly onChoose: (name: string) => void, readonly parts?: { engine: Engine; catalog: Catalog; explorer: Explorer }) {
    this.panel.append(element("div", { class: "toolbar" }, element("label", { class: "search" }, icon("search"), this.search), this.count), this.schema);
    this.search.addEventListener("input", () => this.refresh());
  }

  show(table: TableInfo | null): void {
    if (table === this.table) return;
    this.table = table;
    this.refresh();
  }

  /** A hidden list stays empty: thousands of rows would delay the first rows of data. */
  refresh(): void {
    fill(this.schema);
    if (!this.table || this.panel.hidden) return;
    const { columns, detail, view } = this.table;
    const found = matchingColumns(columns, this.search.value);
    const all = plural(columns.length, "column");
    setText(this.count, found.length === columns.length ? all : `${formatCount(found.length)} of ${all}`);

    const indexes = new Map(columns.map((column, index) => [column, index]));
    const rows = element("tbody");
    for (const column of found) rows.append(this.row(column, indexes.get(column) ?? 0, detail));
    const labels = ["#", "Name", "Type", ...(detail ? ["Details"] : [])];
    const head = element("thead", {}, element("tr", {}, ...labels.map((label) => element("th", { scope: "col" }, label))));
    const definition = view && element("dl", { class: "about" }, element("dt", {}, "Query"), element("dd", {}, element("code", { class: "query" }, view.query)));
    fill(this.schema, definition, detail && this.search.value === "" && aboutTable(detail), element("table", { class: detail && "detailed" }, head, rows));
  }

  private row(column: Column, index: number, detail: Detail | undefined): HTMLElement {
    const name = button({ class: "link", title: "Show in Data" }, () => this.onChoose(column.name), column.name);
    return element(
      "tr",
      {},
      element("td", {}, formatCount(index + 1)),
      element("td", {}, name),
      element("td", { class: "type" }, column.type),
      detail && aboutColumn(column.name, index, detail),
    );
  }
}

function aboutColumn(name: string, index: number, { columns, partitions, clustering }: Detail): HTMLElement {
  const column = columns[index];
  const rule = (label: string, text = ""): HTMLElement => element("li", {}, element("span", { class: "badge" }, label), text && " ", text && element("code", {}, text));
  const stated = (label: string, text: string | undefined): HTMLElement | false => !!text && rule(label, text);
  const rules = element(
    "ul",
    { class: "rules" },
    partitions.includes(name) && rule("partition"),
    clustering.includes(name) && rule("clustering"),
    column?.notNull && rule("not null"),
    stated("default", column?.default),
    stated("generated", column?.generated),
    stated("identity", column?.identity),
  );
  return element("td", {}, column?.comment && element("p", {}, column.comment), rules);
}

function aboutTable({ description, partitions, clustering, constraints, features, properties }: Detail): HTMLElement | false {
  const names = (list: string[]): Node[] => (list.length > 0 ? [element("code", {}, list.join(", "))] : []);
  const pairs = (list: Property[], text: (property: Property) => string): Node[] => list.map((each) => element("code", {}, text(each)));
  const settings = pairs(properties, ({ name, value }) => `${name} = ${value}`);
  const facts: [string, (Node | string)[]][] = [
    ["Description", description ? [description] : []],
    ["Partitioned by", names(partitions)],
    ["Clustered by", names(clustering)],
    ["Constraints", pairs(constraints, ({ name, value }) => `${name} CHECK (${value})`)],
    ["Features", names(features)],
    ["Properties", settings.length > 0 ? [element("details", {}, element("summary", {}, `${formatCount(settings.length)} set`), ...settings)] : []],
  ];
  const entries = facts.filter(([, parts]) => parts.length > 0).flatMap(([label, parts]) => [element("dt", {}, label), element("dd", {}, ...parts)]);
  return entries.length > 0 && element("dl", { class: "about" }, ...entries);
}
