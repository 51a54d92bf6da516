import type { Column, Family } from "../engine/types";
import { containsInAnyCase } from "./filter";
import { quoteName, quoteString } from "./quote";

const madeOf = (characters: RegExp, ...words: string[]) => (text: string): boolean => characters.test(text) || words.some((word) => word.includes(text));

/** Whether a family's text can hold some lower-case text. A search for a word then reads no numbers. */
const mayHold: Partial<Record<Family, (text: string) => boolean>> = {
  boolean: madeOf(/^$/, "true", "false"),
  integer: madeOf(/^[-\d]+$/),
  decimal: madeOf(/^[-\d.]+$/),
  float: madeOf(/^[-+\d.e]+$/, "-infinity", "nan"),
  date: madeOf(/^[-+\d]+$/),
  time: madeOf(/^[-\d:.]+$/),
  timestamp: madeOf(/^[-+\d:.tz]+$/),
  binary: madeOf(/^[\da-f]+$/),
};

/** The condition that one of the columns shows `text`, in any case. */
export function searchSql(text: string, columns: readonly Column[]): string {
  const lower = text.toLowerCase();
  const hasCase = lower !== text.toUpperCase();
  const tests = columns
    .filter(({ family }) => mayHold[family]?.(lower) ?? true)
    .map((column) => (hasCase ? containsInAnyCase.sql(textOf(column), column, [text]) : `contains(${textOf(column)}, ${quoteString(text)})`));
  return tests.length > 1 ? `(${tests.join("\n    OR ")})` : (tests[0] ?? "FALSE");
}

function textOf({ name, family }: Column): string {
  if (family === "string") return quoteName(name);
  return family === "binary" ? `hex(${quoteName(name)})` : `CAST(${quoteName(name)} AS string)`;
}
