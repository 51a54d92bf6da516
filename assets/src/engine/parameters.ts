import type { Argument } from "./protocol";
import type { Parameter, Parameters } from "./types";

/** A count, then each parameter's name, type and text. explore/protocol_query.go reads them. */
export function parameterArguments(parameters: Parameters): Argument[] {
  const entries = Object.entries(parameters);
  return [entries.length, ...entries.flatMap(([name, value]) => [name, ...typeAndText(name, value)])];
}

function typeAndText(name: string, value: Parameter | undefined): [string, string] {
  if (value === null) return ["void", ""];
  if (typeof value === "string") return ["", value];
  if (typeof value === "boolean") return ["boolean", String(value)];
  if (typeof value === "number") return [Number.isSafeInteger(value) ? "bigint" : "double", String(value)];
  if (typeof value === "bigint") return [BigInt.asIntN(64, value) === value ? "bigint" : "decimal(38,0)", String(value)];
  if (value instanceof Date && !Number.isNaN(value.getTime())) return ["timestamp", value.toISOString()];
  const { type, text } = (value ?? {}) as Record<string, unknown>;
  if (typeof type === "string" && typeof text === "string") return [type, text];
  throw new TypeError(`the parameter "${name}" must be null, a string, a boolean, a number, a bigint, a valid Date, or { type, text } with two strings`);
}
