import type { Column } from "../engine/types";
import { chosenNames, type ColumnChoice, selectList, unambiguous } from "./column-choice";
import { quoteName } from "./quote";

/** Which columns are on show, and where. */
export interface Arrangement {
  readonly columns: ColumnChoice;
  /** They come first, and stay in sight. */
  readonly pins: readonly string[];
  /** The others keep the table's order around them, so that moving one column of 3,000 makes a short link. */
  readonly moves: readonly Move[];
}

export interface Move {
  name: string;
  /** Among all columns, from 0, as if none were hidden or pinned. */
  place: number;
}

function afterMoves(moves: readonly Move[], columns: readonly Column[]): Column[] {
  const moved = new Set(moves.map(({ name }) => name));
  const order = columns.filter(({ name }) => !moved.has(name));
  for (const { name, place } of [...moves].sort((a, b) => a.place - b.place)) order.splice(place, 0, ...columns.filter((column) => column.name === name));
  return order;
}

/** The pins that are on show. */
export function shownPins({ pins, columns: choice }: Arrangement): string[] {
  return pins.filter((name) => choice.names.length === 0 || choice.names.includes(name) === choice.only);
}

export function arrangedList(arrangement: Arrangement, columns: readonly Column[]): string {
  const { columns: choice, moves } = arrangement;
  const pins = shownPins(arrangement);
  if (pins.length + moves.length === 0 || columns.length === 0) return selectList(choice);
  const chosen = chosenNames(choice, columns);
  const unpinned = afterMoves(moves, columns).filter(({ name }) => chosen.has(name) && !pins.includes(name));
  const nameable = new Set(unambiguous(columns));

  // A star stands for the longest tail that is in the table's order.
  const places = new Map(columns.map((column, place) => [column, place]));
  const order = unpinned.map((column) => places.get(column) ?? 0);
  const tail = order.findLastIndex((place, index) => place > (order[index + 1] ?? Infinity)) + 1;
  const starred = !choice.only && (unpinned.length - tail > 3 || unpinned.some((column) => !nameable.has(column)));
  const named = [...pins, ...(starred ? unpinned.slice(0, tail) : unpinned).filter((column) => nameable.has(column)).map(({ name }) => name)];
  return [...named.map(quoteName), ...(starred ? [selectList({ only: false, names: [...named, ...choice.names] })] : [])].join(", ");
}

export function withPin<Whole extends Arrangement>(whole: Whole, name: string, pinned: boolean): Whole {
  return { ...whole, pins: [...whole.pins.filter((each) => each !== name), ...(pinned ? [name] : [])] };
}

/** Puts a column on the far side of `target`. Both are pinned, or neither is. */
export function withMove<Whole extends Arrangement>(whole: Whole, columns: readonly Column[], name: string, target: string): Whole {
  const past = (names: readonly string[]): string[] => names.filter((each) => each !== name).toSpliced(names.indexOf(target), 0, name);
  if (whole.pins.includes(name)) return { ...whole, pins: past(whole.pins) };
  const order = past(afterMoves(whole.moves, columns).map((column) => column.name));
  if (order.every((each, place) => each === columns[place]?.name)) return { ...whole, moves: [] };
  const moved = new Set([name, ...whole.moves.map((move) => move.name)]);
  return { ...whole, moves: order.flatMap((each, place) => (moved.has(each) ? [{ name: each, place }] : [])) };
}
