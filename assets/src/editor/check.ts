import type { Engine } from "../engine/types";
import { isPlainQuery } from "../view/quote";
import { type Fault, faultOf, type Sheet } from "./sheet";
import { statementAt, statementsIn, tokenize } from "./tokens";

/** It resolves names and types, and stops before any file is listed or read. */
const describe = "DESCRIBE QUERY ";

/** The first fault of the statement at the cursor, as far as that can be known without running any of it. */
export async function check(engine: Engine, { text, selection }: Sheet, signal: AbortSignal): Promise<Fault | null> {
  const span = statementAt(statementsIn(text), selection.end);
  if (!span) return null;
  const sql = text.slice(span.start, span.end);
  const tokens = tokenize(sql).filter(({ kind }) => kind !== "comment");
  // These do their work while they are planned.
  if (!isPlainQuery(sql) || tokens.some((token) => /^(changes|call|describe|show)$/i.test(token.text))) return null;
  const fault = await engine.columnsOf(describe + sql, false, signal).then(() => null, (error: unknown) => faultOf(error, span.start - describe.length));
  if (!fault) return null;
  const unfinished = fault.start >= span.start + (tokens.at(-1)?.end ?? 0);
  const isParameter = text.charAt(fault.start) === ":";
  // Columns are typed before their FROM.
  const lacksFrom = !tokens.some((token) => /^from$/i.test(token.text)) && fault.message.startsWith("no column");
  return unfinished || isParameter || lacksFrom ? null : { ...fault, start: Math.max(span.start, fault.start) };
}
