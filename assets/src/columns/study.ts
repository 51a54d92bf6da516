import type { Column, TableInfo } from "../engine/types";
import { Profile, type Scope } from "./profile";

/** One version's rows and columns. */
export interface Side {
  table: TableInfo;
  scope: Scope;
}

/** Going back to an earlier filter or version shows its figures at once. */
const kept = 12;
const recent = new WeakMap<TableInfo, Map<string, Study>>();

/** The profiles of a table's columns under one filter, and perhaps those of a second version. */
export class Study {
  private readonly made = new Map<string, [Profile | null, Profile | null]>();
  private readonly columns: Map<string, Column>[];

  /** The catalog describes a table anew whenever its rows may have changed, which leaves the old studies behind. */
  static of(shown: Side, other: Side | null): Study {
    const studies = recent.get(shown.table) ?? new Map<string, Study>();
    const key = JSON.stringify([shown.scope, other?.scope]);
    const study = studies.get(key) ?? new Study(shown, other);
    studies.delete(key);
    recent.set(shown.table, new Map([...studies, [key, study] as const].slice(-kept)));
    return study;
  }

  private constructor(private readonly shown: Side, private readonly other: Side | null) {
    this.columns = [shown, other].map((side) => new Map(side?.table.columns.map((column) => [column.name, column])));
  }

  /** A column's profile in the version on show and in the other. Either may lack it. */
  profiles(name: string): [shown: Profile | null, other: Profile | null] {
    let pair = this.made.get(name);
    if (pair) return pair;
    const [shown = null, other = null] = [this.shown, this.other].map((side, index) => {
      const column = this.columns[index]?.get(name);
      return side && column ? new Profile(column, side.scope) : null;
    });
    if (shown && other && alike(shown.column, other.column)) [shown.peer, other.peer] = [other, shown];
    pair = [shown, other];
    this.made.set(name, pair);
    return pair;
  }

  /** How many rows each version has, once any profile knows. */
  rows(side: 0 | 1): number | undefined {
    for (const pair of this.made.values()) {
      if (pair[side]?.rows !== undefined) return pair[side].rows;
    }
    return undefined;
  }
}

/** Whether one filter means the same to both. */
function alike(a: Column, b: Column): boolean {
  return a.family === b.family && (a.family !== "other" || a.type === b.type);
}
