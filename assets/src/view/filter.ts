import { isComparable } from "../engine/families";
import type { Column } from "../engine/types";
import { plural } from "../ui/format";
import { literal, quoteString } from "./quote";

export interface Filter {
  column: Column;
  operator: Operator;
  /** As typed, or as a cell shows them. */
  values: string[];
}

export interface Operator {
  /** Links store it, so it never changes. */
  id: string;
  label: string;
  /** How many values it takes. */
  arity: 0 | 1 | 2 | "list";
  sql(subject: string, column: Column, values: string[]): string;
}

function comparison(id: string, label: string, symbol: string): Operator {
  return { id, label, arity: 1, sql: (subject, column, [value = ""]) => `${subject} ${symbol} ${literal(column, value)}` };
}

function test(id: string, label: string, suffix: string): Operator {
  return { id, label, arity: 0, sql: (subject) => `${subject} ${suffix}` };
}

function search(id: string, label: string, name: string): Operator {
  return { id, label, arity: 1, sql: (subject, _, [value = ""]) => `${name}(${subject}, ${quoteString(value)})` };
}

const equals = comparison("eq", "is", "=");
const differs = comparison("ne", "is not", "<>");
const isNull = test("null", "is NULL", "IS NULL");
const isNotNull = test("notnull", "is not NULL", "IS NOT NULL");

const oneOf: Operator = {
  id: "in",
  label: "is one of",
  arity: "list",
  sql(subject, column, values) {
    if (values.length === 0) throw new Error("Enter one value on each line.");
    return `${subject} IN (${values.map((value) => literal(column, value)).join(", ")})`;
  },
};

const between: Operator = {
  id: "between",
  label: "is between",
  arity: 2,
  sql: (subject, column, [low = "", high = ""]) => `${subject} BETWEEN ${literal(column, low)} AND ${literal(column, high)}`,
};

/** Half open, as the bins of a histogram are. */
const within: Operator = {
  id: "within",
  label: "is from, and less than",
  arity: 2,
  sql: (subject, column, [low = "", high = ""]) => `${subject} >= ${literal(column, low)} AND ${subject} < ${literal(column, high)}`,
};

export const containsInAnyCase: Operator = {
  id: "icontains",
  label: "contains, in any case",
  arity: 1,
  sql: (subject, _, [value = ""]) => `${subject} ILIKE ${quoteString(`%${value.replace(/[\\%_]/g, "\\$&")}%`)}`,
};

const equality = [equals, differs, oneOf];
const order = [comparison("ge", "is at least", ">="), comparison("gt", "is more than", ">"), comparison("le", "is at most", "<="), comparison("lt", "is less than", "<"), between, within];
const searches = [search("contains", "contains", "contains"), containsInAnyCase, search("starts", "starts with", "startswith")];
const truth = [test("true", "is true", "= TRUE"), test("false", "is false", "= FALSE")];
const presence = [isNull, isNotNull];

/** The first is the default. */
export function operatorsFor(column: Column): Operator[] {
  if (!isComparable(column)) return presence;
  if (column.family === "boolean") return [...truth, ...presence];
  if (column.family === "string") return [...searches, ...equality, ...order, ...presence];
  return [...equality, ...order, ...presence];
}

/** The operator that a link names. It throws unless the page could have made that filter itself. */
export function operatorFor(column: Column, id: string, values: number): Operator {
  // `keeping` compares a boolean with "is", which the editor does not offer.
  const operator = [...operatorsFor(column), ...(isComparable(column) ? [equals] : [])].find((each) => each.id === id);
  if (!operator) throw new Error(`"${id}" is no condition for a column of type ${column.type}.`);
  if (operator.arity === "list" ? values === 0 : values !== operator.arity) throw new Error(`"${id}" does not take ${plural(values, "value")}.`);
  return operator;
}

/** The filter that keeps the rows with this cell's value. */
export function keeping(column: Column, value: string | null): Filter {
  return value === null ? { column, operator: isNull, values: [] } : { column, operator: equals, values: [value] };
}
