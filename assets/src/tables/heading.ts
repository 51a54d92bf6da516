import type { TableInfo } from "../engine/types";
import { button, byId, element, setText } from "../ui/dom";
import { formatBytes, formatCount, plural } from "../ui/format";
import { showPopover } from "../ui/popover";
import { viewFacts } from "./view-list";

const maxListed = 500;

/** The chosen table's name and size, and the files that were left out of it. */
export class Heading {
  private table: TableInfo | null = null;
  private readonly name = element("h1");
  private readonly facts = element("p");
  private readonly skipped = button({ id: "skipped", class: "badge" }, (self) => {
    if (this.table) listSkipped(this.table, self.getBoundingClientRect());
  });

  constructor() {
    byId("table-heading", HTMLElement).append(this.name, this.facts, this.skipped);
  }

  show(table: TableInfo): void {
    this.table = table;
    const files = table.files > 1 ? [plural(table.files, "file")] : [];
    const whole = !table.loading && table.error === undefined;
    const rows = table.rows < 0 ? [] : [plural(table.rows, "row")];
    const facts = whole ? [...rows, plural(table.columns.length, "column"), ...files, formatBytes(table.bytes)] : files;
    setText(this.name, table.name);
    setText(this.facts, (table.view ? viewFacts(table) : facts).join(" · "));
    setText(this.skipped, `${formatCount(table.skipped.length)} skipped`);
    this.skipped.hidden = table.skipped.length === 0;
  }
}

function listSkipped({ skipped }: TableInfo, anchor: DOMRect): void {
  const items = skipped.slice(0, maxListed).map(({ path, reason }) => element("li", {}, element("code", {}, path), " ", element("span", { class: "hint" }, reason)));
  const content = element(
    "div",
    { class: "skipped", role: "dialog", "aria-label": "Skipped files" },
    element("h2", {}, "Not part of this table"),
    element("ul", { tabindex: 0 }, ...items),
    skipped.length > maxListed && element("p", { class: "hint" }, `And ${formatCount(skipped.length - maxListed)} more.`),
  );
  showPopover(content, anchor);
}
