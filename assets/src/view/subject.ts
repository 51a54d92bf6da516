import type { Column, Parameters } from "../engine/types";
import type { Cell } from "../result/blocks";
import type { View } from "./view";

/** What an explorer looks at: a table, or a statement's result. */
export interface Subject {
  /** The statement for the plain view. */
  sql: string;
  /** What follows FROM in any other view. Null when there can be none. */
  from: string | null;
  /** Null until the plain view has been planned. */
  columns: readonly Column[] | null;
  /** The plain view may show first rows before all footers have loaded. */
  loading: boolean;
  view: View;
  parameters?: Parameters;
  /** Holds for the first run alone. */
  mayChangeViews?: boolean;
  /** Shown together with those of each answer. */
  notices?: readonly string[];
  /** Its rows come straight from files, which `_metadata` names. */
  stored?: boolean;
  /** A log states how many rows it has. */
  logged?: boolean;
  onRowHistory?: ((cells: Cell[]) => void) | undefined;
}

/** The subject's rows that pass the view's filters, before any grouping and with every column. */
export interface FilteredRows {
  /** A quoted table name, perhaps with a version, or a subquery. */
  from: string;
  /** To be joined by AND. */
  conditions: string[];
  parameters: Parameters | undefined;
  columns: readonly Column[];
}
