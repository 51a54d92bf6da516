import type { Column } from "../engine/types";
import { type Cuts, extent, multiples, roundStep } from "./cuts";

/** Edges with more digits, or closer together than 10 to the `finest`, could be read as the same float. */
const precisions = { float: { digits: 6, finest: -43 }, double: { digits: 15, finest: -321 } };

/** Cuts the range of some finite numbers at round values. Their digits stay in BigInts, so none is lost. */
export function cutNumbers(column: Column, bounds: string[]): Cuts {
  const exponent = Math.min(...bounds.map((text) => parse(text).exponent));
  if (column.family !== "float") {
    const { min, max, low, high } = extent(bounds, placeAt(exponent));
    const step = roundStep(low, high);
    return { min, max, single: step === 1n, edges: multiples(low, high, step).map((edge) => plain(edge, exponent)) };
  }
  // A float has values between those that its bounds' digits could spell.
  const fine = exponent - 2;
  const { min, max, low, high } = extent(bounds, placeAt(fine));
  const { digits, finest } = column.type === "float" ? precisions.float : precisions.double;
  const length = Math.max(...[low, high].map((place) => unsigned(place).length));
  const step = roundStep(low, high, 10n ** BigInt(Math.max(0, length - digits, finest - fine)));
  return { min, max, single: low === high, edges: multiples(low, high, step).filter((edge) => edge < high).map((edge) => shortest(edge, fine)) };
}

function parse(text: string): { digits: bigint; exponent: number } {
  const [mantissa = "", power = "0"] = text.split("e");
  const [whole = "", fraction = ""] = mantissa.split(".");
  return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
}

/** Counts a number in units of 10 to the `unit`. */
function placeAt(unit: number): (text: string) => bigint {
  return (text) => {
    const { digits, exponent } = parse(text);
    return digits * 10n ** BigInt(exponent - unit);
  };
}

function unsigned(digits: bigint): string {
  return String(digits).replace("-", "");
}

function plain(digits: bigint, exponent: number): string {
  if (exponent >= 0) return String(digits * 10n ** BigInt(exponent));
  const padded = unsigned(digits).padStart(1 - exponent, "0");
  return `${digits < 0n ? "-" : ""}${padded.slice(0, exponent)}.${padded.slice(exponent)}`;
}

/** Spelled as the engine spells a float. */
function shortest(digits: bigint, exponent: number): string {
  if (digits === 0n) return "0";
  if (digits % 10n === 0n) return shortest(digits / 10n, exponent + 1);
  const places = unsigned(digits).length - 1;
  const power = exponent + places;
  return power >= -6 && power < 21 ? plain(digits, exponent) : `${plain(digits, -places)}e${power > 0 ? "+" : ""}${power}`;
}
