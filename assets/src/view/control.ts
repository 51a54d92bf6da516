import type { Column } from "../engine/types";
import type { PivotColumn } from "./pivot";
import type { View } from "./view";

/** A view and the ways to change it. */
export interface ViewControl {
  readonly view: View;
  /** The view, less the parts whose column the version on show lacks. */
  readonly applied: View;
  /** The columns before any grouping, less those that SQL cannot name. */
  readonly sourceColumns: readonly Column[];
  /** The same for the columns on show. */
  readonly shownColumns: readonly Column[];
  /** The columns that the pivot has made. */
  readonly pivoted: readonly PivotColumn[];
  readonly change: (view: View) => void;
  /** For a view with the same rows. The grid keeps its place, and the column named `active` becomes the active one. */
  readonly rearrange: (view: View, active?: string) => void;
  /** The places in the grid that a column can move to, from the first up to but not including the end. Null if it cannot move. */
  readonly placesOf: (column: number) => [first: number, end: number] | null;
  readonly reorder: (column: number, target: number) => void;
  readonly selectColumn: (column: number) => void;
  /** Null unless the rows on show are those of a table with versions. The default is the active row. */
  readonly showRowHistory: ((row?: number) => void) | null;
}
