import { isComparable, isNumber } from "../engine/families";
import type { Column, Family } from "../engine/types";
import { quoteName } from "./quote";

export interface Aggregate {
  /** Links store it, so it never changes. */
  id: string;
  label: string;
  takes(column: Column): boolean;
  sql(argument: string): string;
  /** Of its result. */
  family(column: Column): Family;
}

/** One aggregate of one column, which each group gets besides its count. */
export interface Measure {
  aggregate: Aggregate;
  column: Column;
  /** Of the column that holds it. */
  name: string;
}

function call(id: string, label: string, takes: Aggregate["takes"], family: Aggregate["family"]): Aggregate {
  return { id, label, takes, family, sql: (argument) => `${id}(${argument})` };
}

export const aggregates: readonly Aggregate[] = [
  call("sum", "Sum", isNumber, ({ family }) => family),
  call("avg", "Mean", isNumber, ({ family }) => (family === "decimal" ? family : "float")),
  call("median", "Median", isNumber, () => "float"),
  call("stddev", "Standard deviation", isNumber, () => "float"),
  call("min", "Least", isComparable, ({ family }) => family),
  call("max", "Greatest", isComparable, ({ family }) => family),
  { id: "distinct", label: "Count of distinct values", takes: isComparable, family: () => "integer", sql: (argument) => `count(DISTINCT ${argument})` },
  call("count", "Count of values that are not NULL", () => true, () => "integer"),
];

/** The aggregate that a link names. It throws unless the page would offer it for the column. */
export function aggregateFor(column: Column, id: string): Aggregate {
  const aggregate = aggregates.find((each) => each.id === id && each.takes(column));
  if (!aggregate) throw new Error(`"${id}" is no aggregate for a column of type ${column.type}.`);
  return aggregate;
}

export function measureSql({ aggregate, column }: Measure): string {
  return aggregate.sql(quoteName(column.name));
}

/** `wanted`, or else the first of `wanted_2` and so on that is not taken. */
export function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let suffix = 2; isTaken(name); suffix++) name = `${wanted}_${suffix}`;
  return name;
}
