import { element, fill } from "../ui/dom";

const margin = 8;
/** It repeats the bars' own labels, which screen readers have. */
const tip = element("div", { class: "profile-tip", "aria-hidden": "true", hidden: true });
let owner: Element | null = null;

/** Shows some lines below a chart, around `x`. */
export function showTip(chart: Element, x: number, title: string, ...lines: string[]): void {
  owner = chart;
  fill(tip, element("strong", {}, title), ...lines.map((line) => element("span", {}, line)));
  if (!tip.isConnected) document.body.append(tip);
  tip.hidden = false;
  tip.style.left = "0";
  const { top, bottom } = chart.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tip;
  tip.style.left = `${Math.max(margin, Math.min(x - width / 2, innerWidth - width - margin))}px`;
  tip.style.top = `${bottom + height + 2 * margin > innerHeight ? top - height - margin : bottom + margin}px`;
}

export function hideTip(chart: Element | null = owner): void {
  if (chart === owner) tip.hidden = true;
}

addEventListener("scroll", () => hideTip(), { capture: true, passive: true });
