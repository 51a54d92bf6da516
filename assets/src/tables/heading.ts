import type { TableInfo } from "../engine/types";
import { button, byId, element, setText } from "../ui/dom";
import { formatBytes, formatCount, plural } from "../ui/format";
import { showPopover } from "../ui/popover";
import { type ReadOptions, readingLabel, showReading } from "./reading";
import { viewFacts } from "./view-list";

const maxListed = 500;

/** The chosen table's name and size, the files that were left out of it, and how its text was read. */
export class Heading {
  private table: TableInfo | null = null;
  private readonly name = element("h1");
  private readonly facts = element("p");
  private readonly skipped = button({ id: "skipped", class: "badge" }, (self) => {
    if (this.table) listSkipped(this.table, self.getBoundingClientRect());
  });
  private readonly reading = button({ id: "reading", class: "badge", "aria-haspopup": "dialog" }, (self) => {
    const { table } = this;
    if (table?.reading) showReading(table, table.reading, self.getBoundingClientRect(), (options) => this.readAs(table.name, options));
  });

  constructor(private readonly readAs: (table: string, options: ReadOptions) => Promise<unknown>) {
    byId("table-heading", HTMLElement).append(this.name, this.facts, this.skipped, this.reading);
  }

  show(table: TableInfo, onSpark: boolean): void {
    this.table = table;
    const files = table.files > 1 ? [plural(table.files, "file")] : [];
    const whole = !table.loading && table.error === undefined;
    const rows = table.rows < 0 ? [] : [plural(table.rows, "row")];
    const size = onSpark ? sizeOnSpark(table) : formatBytes(table.bytes);
    const facts = whole ? [...rows, plural(table.columns.length, "column"), ...files, size] : files;
    setText(this.name, table.name);
    this.name.title = table.name;
    setText(this.facts, (table.view ? viewFacts(table) : facts).join(" · "));
    setText(this.skipped, `${formatCount(table.skipped.length)} skipped`);
    this.skipped.hidden = table.skipped.length === 0;
    setText(this.reading, table.reading ? readingLabel(table.reading) : "");
    this.reading.hidden = !table.reading;
    this.reading.classList.toggle("caution", (table.reading?.malformedRows ?? 0) > 0);
  }
}

/** Spark states no size for a view, nor for some tables. */
export function sizeOnSpark({ bytes }: TableInfo): string {
  return bytes > 0 ? `${formatBytes(bytes)} on Spark` : "On Spark";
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
