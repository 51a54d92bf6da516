export interface JsonPiece {
  kind: "key" | "string" | "number" | "word" | "layout";
  text: string;
}

/**
 * Lays JSON text out over several lines. It only moves the spaces between tokens:
 * parsing would round large numbers and drop repeated keys.
 */
export function* layOutJson(json: string): Generator<JsonPiece> {
  const tokens = /\s*("(?:[^"\\]+|\\.?)*"?|\[\s*\]|\{\s*\}|[[\]{},:]|[^\s[\]{},:"]+)/gsy;
  const colon = /\s*:/y;
  let depth = 0;
  const newLine = (): string => "\n" + "  ".repeat(Math.max(0, depth));
  for (const match of json.matchAll(tokens)) {
    const text = match[1] ?? "";
    if (text === "[" || text === "{") {
      depth++;
      yield { kind: "layout", text: text + newLine() };
    } else if (text === "]" || text === "}") {
      depth--;
      yield { kind: "layout", text: newLine() + text };
    } else if (text === ",") {
      yield { kind: "layout", text: text + newLine() };
    } else if (text === ":") {
      yield { kind: "layout", text: ": " };
    } else if (text.startsWith('"')) {
      colon.lastIndex = match.index + match[0].length;
      yield { kind: colon.test(json) ? "key" : "string", text };
    } else if (/^[[{]/.test(text)) {
      yield { kind: "layout", text };
    } else {
      yield { kind: /^[-\d]/.test(text) ? "number" : "word", text };
    }
  }
}
