import { clauseWords } from "./dialect";
import type { Token } from "./tokens";

/** What a statement names. It is a guess from the words alone, since half a statement cannot be planned. */
export interface Scope {
  tables: string[];
  /** Tables by their aliases and their own names, in lower case. */
  qualifiers: Map<string, string>;
  /** Those of WITH. */
  subqueries: string[];
  /** Those after AS. */
  aliases: string[];
}

export function isName(token: Token | undefined): token is Token {
  return token?.kind === "quoted" || (token?.kind === "word" && !/^\d+$/.test(token.text));
}

export function nameOf({ kind, text }: Token): string {
  if (kind !== "quoted") return text;
  const quote = text.charAt(0);
  return text.slice(1, text.length > 1 && text.endsWith(quote) ? -1 : undefined).replaceAll(quote + quote, quote);
}

export function wordOf(token: Token | undefined): string {
  return token?.text.toUpperCase() ?? "";
}

/** The parts of `a.b.` that end just before `index`, and where they start. */
export function qualifierBefore(tokens: readonly Token[], index: number): { parts: string[]; first: number } {
  const parts: string[] = [];
  let first = index;
  for (let name = tokens[first - 2]; tokens[first - 1]?.text === "." && isName(name); name = tokens[first - 2]) {
    parts.unshift(nameOf(name));
    first -= 2;
  }
  return { parts, first };
}

/** Whether a table's name belongs at `index`. */
export function wantsTable(tokens: readonly Token[], index: number): boolean {
  const before = wordOf(tokens[index - 1]);
  if (/^(HISTORY|DETAIL|EXTENDED)$/.test(before)) return wordOf(tokens[index - 2]) === "DESCRIBE";
  if (before === "FROM") return !/^(CHANGES|DISTINCT)$/.test(wordOf(tokens[index - 2]));
  if (before !== ",") return /^(JOIN|TABLE|DESCRIBE|PARTITIONS|TBLPROPERTIES)$/.test(before);
  let depth = 0;
  for (let at = index - 2; at >= 0 && depth >= 0; at--) {
    const word = wordOf(tokens[at]);
    depth += word === ")" ? 1 : word === "(" ? -1 : 0;
    if (depth === 0 && /^(FROM|SELECT|WHERE|BY|WINDOW|VALUES|VIEW)$/.test(word)) return word === "FROM";
  }
  return false;
}

/** `tokens` has no comments. */
export function scopeOf(tokens: readonly Token[], tableNames: readonly string[]): Scope {
  const known = new Map(tableNames.map((name) => [name.toLowerCase(), name]));
  const scope: Scope = { tables: [], qualifiers: new Map(), subqueries: [], aliases: [] };
  tokens.forEach((token, index) => {
    if (!isName(token) || tokens[index + 1]?.text === ".") return;
    const name = nameOf(token);
    const { parts, first } = qualifierBefore(tokens, index);
    const table = known.get([...parts, name].join(".").toLowerCase());
    if (table !== undefined && wantsTable(tokens, first)) {
      if (!scope.tables.includes(table)) scope.tables.push(table);
      for (const each of [name, aliasAfter(tokens, index) ?? name]) scope.qualifiers.set(each.toLowerCase(), table);
    } else if (wordOf(tokens[index + 1]) === "AS" && tokens[index + 2]?.text === "(") {
      scope.subqueries.push(name);
    } else if (wordOf(tokens[index - 1]) === "AS" && !clauseWords.has(wordOf(token)) && wordOf(token) !== "OF") {
      scope.aliases.push(name);
    }
  });
  return scope;
}

function aliasAfter(tokens: readonly Token[], table: number): string | undefined {
  let at = table + 1;
  if (wordOf(tokens[at + 1]) === "AS" && wordOf(tokens[at + 2]) === "OF") at += 4;
  if (wordOf(tokens[at]) === "AS") at++;
  const alias = tokens[at];
  return isName(alias) && !clauseWords.has(wordOf(alias)) ? nameOf(alias) : undefined;
}
