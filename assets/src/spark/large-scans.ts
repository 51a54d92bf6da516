import { allNamedRows, type Row } from "../engine/rows";
import type { Engine, Parameters } from "../engine/types";
import { asError, unlessAborted, withoutPlace } from "../errors";
import type { Catalog } from "../tables/catalog";
import { button, element, icon } from "../ui/dom";
import { formatBytes } from "../ui/format";
import { isPlainQuery } from "../view/quote";
import type { Subject } from "../view/subject";
import { hintOf, onSparkHint } from "./hint";

const defaultLargeBytes = 1_000_000_000;

type Place = "here" | "spark";

interface Cost {
  bytes: number;
  bytesTotal: number;
  /** Why the cluster cannot run the statement. Null if it can. */
  obstacle: string | null;
}

/** Before a large scan on this device, says what it will read, and lets the user choose where it runs. */
export class LargeScans {
  private readonly largeBytes = largeBytesSetting();
  private always: Place | null = null;

  constructor(private readonly engine: Engine, private readonly catalog: Catalog) {}

  get alwaysOnSpark(): boolean {
    return this.always === "spark";
  }

  /** Resolves to what a statement made from the subject must end in. The question, if there is one, covers `stage`. */
  async choose(sql: string, subject: Subject, stage: HTMLElement, signal: AbortSignal): Promise<string> {
    if (hintOf(subject.sql)) return hintOf(sql) ? "" : onSparkHint;
    const localBytes = this.catalog.tables.reduce((sum, { name, bytes }) => sum + (this.catalog.onSpark(name) ? 0 : bytes), 0);
    if (this.always === "here" || localBytes < this.largeBytes || !isPlainQuery(sql)) return "";
    // If the statement fails here, running it shows why.
    const here = await this.explain(sql, subject.parameters, signal);
    if (here instanceof Error || Number(here.bytes) < this.largeBytes) return "";
    // Only this asks the cluster.
    const there = await this.explain(sql + onSparkHint, subject.parameters, signal);
    const obstacle = there instanceof Error ? withoutPlace(there) : there.onSpark === "true" ? null : (there.reason ?? "");
    const place = this.alwaysOnSpark && obstacle === null ? "spark" : await this.ask({ bytes: Number(here.bytes), bytesTotal: Number(here.bytesTotal), obstacle }, stage, signal);
    return place === "spark" ? onSparkHint : "";
  }

  private async explain(sql: string, parameters: Parameters | undefined, signal: AbortSignal): Promise<Row | Error> {
    try {
      const [row = {}] = await allNamedRows(this.engine, `EXPLAIN COST ${sql}`, { signal }, parameters);
      return row;
    } catch (error) {
      signal.throwIfAborted();
      return asError(error);
    }
  }

  private async ask({ bytes, bytesTotal, obstacle }: Cost, stage: HTMLElement, signal: AbortSignal): Promise<Place> {
    const { promise, resolve } = Promise.withResolvers<Place>();
    const remember = element("input", { type: "checkbox" });
    const question = element(
      "div",
      { class: "scan-question", role: "group", "aria-label": "Where to run" },
      element("p", { role: "status" }, `This will read about ${formatBytes(bytes)}${bytesTotal > bytes ? ` of ${formatBytes(bytesTotal)}` : ""} on this device`),
      element("span", { class: "hint" }, obstacle === null ? "Spark can reach the same data, and sends back only the rows in view." : `Spark cannot run it: ${obstacle}`),
      element(
        "div",
        { class: "actions" },
        obstacle === null && button({ class: "button primary" }, () => resolve("spark"), icon("bolt"), "Run on Spark"),
        button({ class: obstacle === null ? "button" : "button primary" }, () => resolve("here"), "Run here"),
      ),
      element("label", { class: "hint" }, remember, "Do the same until the page is reloaded"),
    );
    const grid = stage.querySelector<HTMLElement>("[role=grid]");
    const fromGrid = grid !== null && document.activeElement === grid;
    stage.append(question);
    if (fromGrid) question.querySelector("button")?.focus();
    try {
      const place = await unlessAborted(promise, signal);
      if (remember.checked) this.always = place;
      return place;
    } finally {
      const focused = question.contains(document.activeElement);
      question.remove();
      if (focused) grid?.focus({ preventScroll: true });
    }
  }
}

function largeBytesSetting(): number {
  const bytes = Number(new URLSearchParams(location.search).get("large-scan"));
  return bytes > 0 ? bytes : defaultLargeBytes;
}
