import { decodeBase64 } from "../base64";
import { element } from "../ui/dom";

const bytesPerLine = 8;

/** By the hex of their first bytes. SVG is left out: it can hold a script. */
const imageTypes: [RegExp, string][] = [
  [/^89504e470d0a1a0a/, "png"],
  [/^ffd8ff/, "jpeg"],
  [/^474946383[79]61/, "gif"],
  [/^52494646.{8}57454250/, "webp"],
  [/^.{8}6674797061766966/, "avif"],
  [/^424d.{8}00000000/, "bmp"],
];

function bytesOf(hex: string): Uint8Array<ArrayBuffer> {
  const digit = (at: number): number => (hex.charCodeAt(at) & 15) + (hex.charCodeAt(at) >> 6) * 9;
  const bytes = new Uint8Array(hex.length >> 1);
  for (let index = 0; index < bytes.length; index++) bytes[index] = digit(2 * index) * 16 + digit(2 * index + 1);
  return bytes;
}

/** Null unless the bytes are UTF-8 without control characters. */
export function textOf(hex: string): string | null {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytesOf(hex), { stream: true });
    return text === "" || /[^\P{Cc}\t\n\r]/u.test(text) ? null : text;
  } catch {
    return null;
  }
}

export function hexDump(hex: string): string {
  const lines: string[] = [];
  for (let at = 0; at < hex.length; at += 2 * bytesPerLine) {
    const line = hex.slice(at, at + 2 * bytesPerLine);
    const letters = Array.from(bytesOf(line), (byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·")).join("");
    lines.push(`${(at / 2).toString(16).padStart(4, "0")}  ${line.replace(/../g, "$& ").padEnd(3 * bytesPerLine)} ${letters}`);
  }
  return lines.join("\n");
}

/** For the hex of an image or a data URL of one. An image at any other URL is never fetched. */
export function imageView(text: string): (() => HTMLElement) | null {
  const inUrl = /^data:image\/(png|jpeg|gif|webp|avif|bmp);base64,(?=[\w+/]{8})/.exec(text)?.[1];
  const type = inUrl ?? imageTypes.find(([start]) => start.test(text))?.[1];
  if (!type) return null;
  return () => {
    const caption = element("figcaption", { class: "hint" });
    const image = element("img", { alt: "The value as an image" });
    const fail = (): void => {
      image.remove();
      caption.textContent = `It starts like a ${type.toUpperCase()} image, but cannot be drawn.`;
    };
    try {
      const bytes = inUrl ? decodeBase64(text.slice(text.indexOf(",") + 1)) : bytesOf(text);
      image.src = URL.createObjectURL(new Blob([bytes], { type: `image/${type}` }));
      void image
        .decode()
        .then(() => (caption.textContent = `${type.toUpperCase()}, ${image.naturalWidth} × ${image.naturalHeight}`), fail)
        .finally(() => URL.revokeObjectURL(image.src));
    } catch {
      caption.textContent = "Its Base64 is malformed.";
    }
    return element("figure", {}, image.src !== "" && image, caption);
  };
}
