import { type Token, tokenize } from "../editor/tokens";
import type { Column } from "../engine/types";

export function quoteName(name: string): string {
  return "`" + name.replaceAll("`", "``") + "`";
}

const escapes: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export function quoteString(text: string): string {
  return `'${text.replace(/['\\\n\r\t]/g, (character) => escapes[character] ?? "\\" + character)}'`;
}

/** The literal for a value in its text form. It throws when the text cannot be of the column's type. */
export function literal(column: Column, text: string): string {
  const trimmed = text.trim();
  const demand = (form: RegExp, what: string): void => {
    if (!form.test(trimmed)) throw new Error(`Enter ${what}.`);
  };
  switch (column.family) {
    case "integer":
    case "decimal":
      demand(/^[+-]?(\d+\.?\d*|\.\d+)$/, "a number, such as 12 or -0.5");
      return trimmed;
    case "float":
      // As a string, the engine reads it at the column's own precision.
      demand(/^([+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|Infinity)|NaN)$/i, "a number, such as 0.5, 1e-9 or NaN");
      return quoteString(trimmed);
    case "boolean":
      demand(/^(true|false)$/i, "true or false");
      return trimmed.toUpperCase();
    case "binary":
      demand(/^([\da-f]{2})*$/i, "pairs of hex digits, such as 0a1f");
      return `X'${trimmed}'`;
    case "string":
      return quoteString(text);
    case "date":
    case "time":
    case "timestamp":
    case "nested":
    case "other":
      demand(/./, "a value");
      return quoteString(trimmed);
  }
}

/** A statement with a space for each comment and semicolon, and the other tokens as `spell` has them. */
function respelled(sql: string, spell: (token: Token) => string): string {
  return tokenize(sql).map((token, index, all) => sql.slice(all[index - 1]?.end ?? 0, token.start) + (token.kind === "comment" || token.text === ";" ? " " : spell(token))).join("");
}

/** A statement as a subquery, or null for those that cannot be one, such as EXPLAIN. */
export function asSubquery(sql: string): string | null {
  const bare = respelled(sql, ({ text }) => text).trim();
  return /^(\(|(select|with|values|table|from|describe|desc|show|call)\b)/i.test(bare) ? `(${bare})` : null;
}

/** The names after a colon that follows no value. After one, it reaches into a variant or starts a cast. */
export function parameterNames(sql: string): string[] {
  const bare = respelled(sql, ({ kind, text }) => (kind === "string" || kind === "quoted" ? "''" : text));
  return [...new Set(Array.from(bare.matchAll(/(?<![\p{L}\p{N}_')\]:]):([\p{L}_][\p{L}\p{N}_]*)/gu), (match) => match[1] ?? ""))];
}

/** A comment that holds another, or a line comment that might go on, is not skipped: dialects differ on where those end. */
const leadingSpace = /^(?:[\s(]|--[^\r\n\\]*\r?\n|\/\*(?:(?!\/\*|\*\/).)*\*\/)*/s;

/** Whether a statement only asks for rows. No other kind runs unasked from a link. */
export function isPlainQuery(sql: string): boolean {
  return /^(select|with|values|table|from)\b/i.test(sql.replace(leadingSpace, ""));
}

export function isExplain(sql: string): boolean {
  return /^explain\b/i.test(sql.replace(leadingSpace, ""));
}
