import { element } from "../ui/dom";
import { formatBytes, formatCount, formatDuration, plural } from "../ui/format";
import type { Scan, Share, Step } from "./steps";

/** Longer text is folded. */
const openCharacters = 140;

/** The plan as nested lists, with the output on top and each step above its inputs. */
export function drawTree(root: Step): HTMLElement {
  const below = (step: Step): Step[] => step.inputs.flatMap((input) => [input, ...below(input)]);
  // The root's time is that of the whole run.
  const timed = below(root).filter(({ milliseconds }) => milliseconds !== null);
  const slowest = timed.length > 1 ? timed.reduce((a, b) => ((b.milliseconds ?? 0) > (a.milliseconds ?? 0) ? b : a)) : null;
  const branch = (step: Step): HTMLElement =>
    element("li", {}, card(step, step === slowest), step.inputs.length > 0 && element("ul", { "aria-label": `Inputs of ${step.name}` }, ...step.inputs.map(branch)));
  return element("ul", { class: "plan-tree" }, branch(root));
}

function card({ name, detail, rows, milliseconds, bytesSpilled, note, scan }: Step, isSlowest: boolean): HTMLElement {
  const figures = [rows !== null && !scan && plural(rows, "row"), milliseconds !== null && formatDuration(milliseconds)].filter((text) => text !== false);
  return element(
    "div",
    { class: "plan-step" },
    element("div", { class: "plan-title" }, element("strong", {}, name), isSlowest && element("span", { class: "badge caution" }, "slowest"), element("span", { class: "figures" }, figures.join(" · "))),
    detail !== "" && folded(detail),
    note !== null && element("p", { class: "hint" }, note),
    bytesSpilled > 0 && element("p", { class: "hint" }, `${formatBytes(bytesSpilled)} spilled`),
    scan && reading(scan, rows ?? 0),
  );
}

function folded(text: string): HTMLElement {
  if (text.length <= openCharacters) return element("code", {}, text);
  const start = Array.from(text.slice(0, openCharacters)).slice(0, -1).join("");
  return element("details", {}, element("summary", {}, element("code", {}, `${start}…`)), element("code", {}, text));
}

function reading({ bytes, files, rowGroups, pushed, pushedWhileRunning, residual }: Scan, rows: number): HTMLElement {
  const conditions = (list: string[]): HTMLElement | false => list.length > 0 && folded(list.join(", "));
  const facts: [string, HTMLElement | string | false][] = [
    ["Rows", `${formatCount(rows)} seen, with any deleted`],
    ["Files", meter(files)],
    ["Row groups", meter(rowGroups)],
    ["Bytes", `${formatBytes(bytes)} read, besides any cached`],
    ["Pushed down", conditions(pushed)],
    ["Sent by a join", conditions(pushedWhileRunning)],
    ["Tested on rows", conditions(residual)],
  ];
  return element("dl", {}, ...facts.flatMap(([label, value]) => (value === false ? [] : [element("dt", {}, label), element("dd", {}, value)])));
}

function meter({ read, skipped }: Share): HTMLElement {
  const bar = element("progress", { max: Math.max(1, read + skipped), value: read, "aria-hidden": "true" });
  return element("span", { class: "plan-share" }, `${formatCount(read)} read, ${formatCount(skipped)} skipped`, bar);
}
