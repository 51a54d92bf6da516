import { quoteString } from "../view/quote";

/** The part of a table that the tab is looking into. Its names are the layout procedures' arguments. */
export interface Place {
  partition?: string;
  file?: string;
  row_group?: string;
  column?: string;
}

/** A call of a layout procedure, as a FROM clause takes it. With `reads`, the statement has that parameter. */
export function callOf(procedure: string, from: string, { partition, file, row_group, column }: Place, reads: boolean): string {
  const named = Object.entries({ partition, file, column }).flatMap(([name, value]) => (value === undefined ? [] : [`${name} => ${quoteString(value)}`]));
  const all = [quoteString(from), ...named, ...(row_group === undefined ? [] : [`row_group => ${row_group}`]), ...(reads ? ["reads => :reads"] : [])];
  return `(CALL layout_${procedure}(${all.join(", ")}))`;
}

export function titleOf({ partition, file, row_group, column }: Place): string {
  if (column !== undefined) return row_group === undefined ? column : `${column} in row group ${row_group}`;
  if (row_group !== undefined) return `Row group ${row_group}`;
  return file === undefined ? (partition ?? "") : file.slice(file.lastIndexOf("/") + 1);
}
