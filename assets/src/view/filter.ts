import type { Column } from "../engine/types";
import { literal, quoteString } from "./quote";

export interface Filter {
  column: Column;
  operator: Operator;
  /** As typed, or as a cell shows them. */
  values: string[];
}

export interface Operator {
  label: string;
  /** How many values it takes. */
  arity: 0 | 1 | 2 | "list";
  sql(subject: string, column: Column, values: string[]): string;
}

function comparison(label: string, symbol: string): Operator {
  return { label, arity: 1, sql: (subject, column, [value = ""]) => `${subject} ${symbol} ${literal(column, value)}` };
}

function test(label: string, suffix: string): Operator {
  return { label, arity: 0, sql: (subject) => `${subject} ${suffix}` };
}

function search(label: string, name: string): Operator {
  return { label, arity: 1, sql: (subject, _, [value = ""]) => `${name}(${subject}, ${quoteString(value)})` };
}

const equals = comparison("is", "=");
const differs = comparison("is not", "<>");
const isNull = test("is NULL", "IS NULL");
const isNotNull = test("is not NULL", "IS NOT NULL");

const oneOf: Operator = {
  label: "is one of",
  arity: "list",
  sql(subject, column, values) {
    if (values.length === 0) throw new Error("Enter one value on each line.");
    return `${subject} IN (${values.map((value) => literal(column, value)).join(", ")})`;
  },
};

const between: Operator = {
  label: "is between",
  arity: 2,
  sql: (subject, column, [low = "", high = ""]) => `${subject} BETWEEN ${literal(column, low)} AND ${literal(column, high)}`,
};

const containsInAnyCase: Operator = {
  label: "contains, in any case",
  arity: 1,
  sql: (subject, _, [value = ""]) => `${subject} ILIKE ${quoteString(`%${value.replace(/[\\%_]/g, "\\$&")}%`)}`,
};

const equality = [equals, differs, oneOf];
const order = [comparison("is at least", ">="), comparison("is more than", ">"), comparison("is at most", "<="), comparison("is less than", "<"), between];
const searches = [search("contains", "contains"), containsInAnyCase, search("starts with", "startswith")];
const truth = [test("is true", "= TRUE"), test("is false", "= FALSE")];
const presence = [isNull, isNotNull];

/** Whether a cell's text can be written back as a literal and compared. */
export function isComparable(column: Column): boolean {
  return column.sortable && column.family !== "nested";
}

/** The first is the default. */
export function operatorsFor(column: Column): Operator[] {
  if (!isComparable(column)) return presence;
  if (column.family === "boolean") return [...truth, ...presence];
  if (column.family === "string") return [...searches, ...equality, ...order, ...presence];
  return [...equality, ...order, ...presence];
}

/** The filter that keeps the rows with this cell's value. */
export function keeping(column: Column, value: string | null): Filter {
  return value === null ? { column, operator: isNull, values: [] } : { column, operator: equals, values: [value] };
}
