import type { Stats } from "../engine/types";
import { hasSpark } from "../spark/access";
import { button, element, fill, setAttribute, setText } from "../ui/dom";
import { formatBytes, formatCount, formatDuration, plural } from "../ui/format";
import type { Answer } from "./answer";

const places = { local: "on this device", spark: "on Spark", both: "on Spark and this device" };

/** What an answer holds and what it cost, with progress and Cancel during long work. */
export class StatusLine {
  readonly element: HTMLElement;
  private answer: Answer | null = null;
  private readonly facts = element("div", { class: "facts", role: "status", tabindex: 0, "aria-label": "Rows and costs" });
  private readonly bar = element("progress", { max: 1, "aria-label": "Progress" });
  private readonly percent = element("span", { class: "percent" });
  private readonly work: HTMLElement;
  private readonly resume = button({ class: "button small" }, () => this.answer?.resume(), "Resume");
  private readonly count = button({ class: "button small count", title: "Count the rows on Spark" }, () => this.answer?.countAll(), "Count");
  private readonly rowField = element("input", {
    class: "go-to-row",
    inputmode: "numeric",
    placeholder: "Go to row",
    "aria-label": "Go to row",
    pattern: "[0-9][0-9,_ ]*",
    title: `A row number, such as ${formatCount(25_000)}`,
    required: true,
    autocomplete: "off",
  });

  constructor(totals: HTMLElement, tools: HTMLElement[], onGoToRow: (row: number) => void) {
    const cancel = button({ class: "button small" }, () => this.answer?.cancel(), "Cancel");
    this.work = element("div", { class: "work", hidden: true }, this.bar, this.percent, cancel);
    const form = element("form", {}, this.rowField);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      onGoToRow(Number(this.rowField.value.replace(/\D/g, "")) - 1);
      this.rowField.value = "";
    });
    this.element = element("footer", { class: "status" }, this.facts, totals, this.work, this.resume, this.count, form, element("div", { class: "status-tools" }, ...tools));
  }

  askForRow(): void {
    this.rowField.focus();
  }

  show(answer: Answer): void {
    this.answer = answer;
    const facts = [
      element("strong", {}, rowsText(answer)),
      ...(hasSpark && answer.stats ? [element("span", { class: "badge" }, places[answer.stats.ranOn ?? "local"])] : []),
      ...(answer.stats ? costs(answer.stats, answer.total !== null && answer.started && answer.fraction === null) : []).map((text) => element("span", {}, text)),
    ];
    if (answer.started && answer.stats?.fromMetadata) {
      facts.push(element("span", { class: "badge", title: "No data page was needed for this answer" }, "from footer"));
    }
    if (answer.cancelled) facts.push(element("span", { class: "badge caution" }, "Cancelled"));
    // A screen reader waits for the last version rather than reading out each one.
    setAttribute(this.facts, "aria-busy", answer.busy);
    if (facts.map((fact) => fact.textContent).join("") !== this.facts.textContent) fill(this.facts, ...facts);

    this.work.hidden = !answer.busy;
    this.resume.hidden = !(answer.cancelled && answer.started && !answer.busy);
    this.count.hidden = !answer.uncounted || answer.busy;
    setAttribute(this.bar, "value", answer.fraction);
    setText(this.percent, answer.fraction === null ? "" : `${Math.floor(answer.fraction * 100)}%`);
  }
}

function rowsText({ total, known, preview, started, cancelled, error }: Answer): string {
  if (preview && total !== null) return `First ${plural(total, "row")}`;
  if (total !== null) return plural(total, "row");
  if (started || known > 0) return `At least ${plural(known, "row")}`;
  return cancelled || error ? "No answer" : "Working…";
}

/** Midway through a scan, what has not been read yet does not count as skipped. */
function costs(stats: Stats, finished: boolean): string[] {
  const parts = [formatDuration(stats.elapsedMs)];
  const repeats = stats.bytesRead > stats.bytesTotal ? ", with repeats" : "";
  if (stats.bytesTotal > 0) parts.push(`read ${formatBytes(stats.bytesRead)} of ${formatBytes(stats.bytesTotal)}${repeats}`);
  if ((stats.ranOn ?? "local") !== "local") parts.push(`${formatBytes(stats.bytesDownloaded)} received`);
  else if (stats.bytesDownloaded + stats.bytesSaved > 0) parts.push(`${formatBytes(stats.bytesDownloaded)} downloaded`, `${formatBytes(stats.bytesSaved)} saved by the cache`);
  if (stats.bytesSpilled > 0) parts.push(`${formatBytes(stats.bytesSpilled)} spilled`);
  if (finished && stats.filesSkipped > 0) parts.push(`${plural(stats.filesSkipped, "file")} skipped`);
  if (finished && stats.rowGroupsSkipped > 0) parts.push(`${plural(stats.rowGroupsSkipped, "row group")} skipped`);
  return parts;
}
