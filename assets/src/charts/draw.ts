import {
  BarController, BarElement, CategoryScale, Chart, type ChartConfiguration, Legend, LinearScale, LineController, LineElement, PointElement, type Scale, ScatterController, Tooltip, type TooltipItem,
} from "chart.js";
import type { Figure, Point } from "./series";
import { isMoment, mostSeries } from "./spec";
import { timeTicks } from "./time-ticks";

Chart.register(BarController, BarElement, CategoryScale, Legend, LinearScale, LineController, LineElement, PointElement, ScatterController, Tooltip);

const labelCharacters = 24;
/** A line with more points shows no dot at each. */
const dottedPoints = 60;

type Kind = Figure["kind"];
export type Drawing = Chart<Kind, Point[]>;

export interface Look {
  font: string;
  text: string;
  soft: string;
  line: string;
  surface: string;
  series: string[];
}

/** A canvas takes no variables, and `light-dark()` is resolved only in a property. */
export function lookOf(probe: HTMLElement): Look {
  const colour = (name: string): string => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  const series = Array.from({ length: mostSeries }, (_, index) => colour(`series-${index + 1}`));
  return { font: getComputedStyle(probe).fontFamily, text: colour("text"), soft: colour("text-soft"), line: colour("line"), surface: colour("surface"), series };
}

export function draw(canvas: HTMLCanvasElement, figure: Figure, look: Look): Drawing {
  const { kind, series, categories } = figure;
  Chart.defaults.font.family = look.font;
  const datasets = series.map(({ name, points }, index) => {
    const colour = look.series[index] ?? look.text;
    const dotted = kind === "scatter" || points.length <= dottedPoints;
    return {
      label: shorten(name),
      data: points,
      backgroundColor: kind === "scatter" ? colour.replace(/^rgb\((.*)\)$/, "rgba($1, 0.65)") : colour,
      borderColor: colour,
      borderWidth: kind === "line" ? 1.5 : 0,
      borderJoinStyle: "round" as const,
      borderRadius: 2,
      maxBarThickness: 72,
      pointRadius: !dotted ? 0 : points.length > 1000 ? 2 : 3,
      pointHitRadius: 6,
    };
  });
  const axis = (text: string) => ({ title: { display: true, text: shorten(text, 80), color: look.soft }, border: { color: look.line } });
  const pointOf = (item: TooltipItem<Kind> | undefined): Point | undefined => item?.raw as Point | undefined;
  const configuration: ChartConfiguration<Kind, Point[]> = {
    type: kind,
    data: { labels: categories?.map((text) => shorten(text)) ?? [], datasets },
    options: {
      animation: false,
      locale: "en-US",
      maintainAspectRatio: false,
      parsing: false,
      interaction: { mode: "nearest", intersect: false, axis: kind === "bar" ? "x" : "xy" },
      scales: {
        x: { ...axis(figure.x.name), grid: { display: !categories, color: look.line }, ...xScale(figure, look) },
        y: { ...axis(figure.yTitle), type: "linear", beginAtZero: kind === "bar", grid: { color: look.line }, ticks: { color: look.soft, maxTicksLimit: 8 } },
      },
      plugins: {
        // A click would hide a series, and the caption would no longer be true.
        legend: { display: series.length > 1 || series[0]?.name !== figure.yTitle, onClick: () => undefined, align: "end", labels: { color: look.text, boxWidth: 10, boxHeight: 10 } },
        tooltip: {
          boxPadding: 4,
          filter: (_, index) => index < mostSeries,
          callbacks: { title: ([item]) => shorten(pointOf(item)?.xText ?? "", 100), label: (item) => `${item.dataset.label ?? ""}: ${pointOf(item)?.yText ?? ""}` },
        },
      },
    },
  };
  return new Chart(canvas, configuration);
}

function xScale({ x, categories, kind }: Figure, { soft: color }: Look) {
  if (categories) return { type: "category" as const, offset: true, ticks: { color, maxRotation: 45 } };
  const bounds = kind === "line" ? ("data" as const) : ("ticks" as const);
  if (!isMoment(x)) {
    const whole = x.family === "integer";
    return { type: "linear" as const, bounds, ticks: { color, maxRotation: 0, autoSkipPadding: 24, ...(whole && { precision: 0, format: { useGrouping: "min2" as const } }) } };
  }
  let labels = new Map<number, string>();
  const afterBuildTicks = (scale: Scale): void => {
    labels = timeTicks(scale.min, scale.max, Math.max(2, scale.chart.width / 130), x.family === "date");
    scale.ticks = [...labels.keys()].map((value) => ({ value }));
  };
  return { type: "linear" as const, bounds: "data" as const, afterBuildTicks, ticks: { color, maxRotation: 0, callback: (value: number | string) => labels.get(Number(value)) } };
}

function shorten(text: string, most = labelCharacters): string {
  const characters = Array.from(text.slice(0, 2 * most + 1));
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}
