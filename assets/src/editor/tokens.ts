/** UTF-16 offsets into a text, up to but not including the end. */
export interface Span {
  start: number;
  end: number;
}

export interface Token extends Span {
  kind: "word" | "quoted" | "string" | "comment" | "symbol";
  text: string;
}

const token = /(--[^\n]*|\/\*)|(r'(?:[^']+|'')*'?|'(?:[^'\\]+|\\.?|'')*'?)|(`(?:[^`]+|``)*`?|"(?:[^"]+|"")*"?)|([\p{L}\p{N}\p{M}_]+)|\S/gisu;

/** Divides text where the engine's lexer does, but goes on where that would fail: what is being typed is seldom whole. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  token.lastIndex = 0;
  for (let match; (match = token.exec(text)); ) {
    if (match[0] === "/*") token.lastIndex = commentEnd(text, match.index);
    const kind = match[1] ? "comment" : match[2] ? "string" : match[3] ? "quoted" : match[4] ? "word" : "symbol";
    tokens.push({ kind, start: match.index, end: token.lastIndex, text: text.slice(match.index, token.lastIndex) });
  }
  return tokens;
}

/** Comments nest. */
function commentEnd(text: string, start: number): number {
  let open = 0;
  for (const mark of text.slice(start).matchAll(/\/\*|\*\//g)) {
    open += mark[0] === "/*" ? 1 : -1;
    if (open === 0) return start + mark.index + 2;
  }
  return text.length;
}

/** The statements between semicolons, each with the comments before it. A lone one is the whole text, so that its errors count lines as the editor does. */
export function statementsIn(text: string): Span[] {
  const found: Span[] = [];
  let open: (Span & { empty: boolean }) | null = null;
  for (const { kind, start, end, text: written } of tokenize(text)) {
    if (written === ";") {
      open = null;
      continue;
    }
    open ??= { start, end, empty: true };
    if (kind === "comment") continue;
    if (open.empty) found.push(open);
    Object.assign(open, { end, empty: false });
  }
  return found.length === 1 ? [{ start: 0, end: text.length }] : found.map(({ start, end }) => ({ start, end }));
}

/** The statement that holds a position, or else the one before it. */
export function statementAt(statements: readonly Span[], position: number): Span | undefined {
  return statements.findLast(({ start }) => start <= position) ?? statements[0];
}
