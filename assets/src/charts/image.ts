import { Draft } from "../exports/draft";
import { element } from "../ui/dom";
import type { Drawing, Look } from "./draw";
import type { Figure } from "./series";

const scale = 2;
const margin = 20;
const lineHeight = 18;

/** Downloads the chart as a PNG. The caption goes with it, so that the image too says what it leaves out. */
export async function saveImage(drawing: Drawing, { title, caption }: Figure, look: Look): Promise<void> {
  const { width, height } = drawing;
  const canvas = element("canvas");
  const context = canvas.getContext("2d");
  if (!context) throw new Error("The browser gave no canvas to draw the image on.");
  const [titleFont, captionFont] = [`600 14px ${look.font}`, `12px ${look.font}`];
  const [above, below] = [wrap(context, title, titleFont, width), wrap(context, caption, captionFont, width)];
  const chartTop = margin + (above.length + 0.5) * lineHeight;
  const captionTop = chartTop + height + lineHeight / 2;
  canvas.width = (width + 2 * margin) * scale;
  canvas.height = (captionTop + below.length * lineHeight + margin) * scale;

  context.fillStyle = look.surface;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(scale, scale);
  const write = (lines: string[], font: string, fillStyle: string, top: number): void => {
    Object.assign(context, { font, fillStyle, textBaseline: "top" });
    lines.forEach((line, index) => context.fillText(line, margin, top + index * lineHeight, width));
  };
  write(above, titleFont, look.text, margin);
  write(below, captionFont, look.soft, captionTop);
  atScale(drawing, () => context.drawImage(drawing.canvas, margin, chartTop, width, height));

  const image = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, "image/png"));
  if (!image) throw new Error("The browser could not make the image.");
  const draft = new Draft();
  await draft.write(new Uint8Array(await image.arrayBuffer()));
  await draft.save(`${title.replace(/[^\p{L}\p{N}_]+/gu, " ").trim().slice(0, 80).replaceAll(" ", "-")}.png`);
}

/** The image is equally sharp from any screen. */
function atScale(drawing: Drawing, copy: () => void): void {
  const { devicePixelRatio } = drawing.options;
  drawing.options.devicePixelRatio = scale;
  drawing.resize();
  copy();
  drawing.options.devicePixelRatio = devicePixelRatio;
  drawing.resize();
}

function wrap(context: CanvasRenderingContext2D, text: string, font: string, width: number): string[] {
  context.font = font;
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1) ?? ""} ${word}`;
    if (lines.length > 0 && context.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}
