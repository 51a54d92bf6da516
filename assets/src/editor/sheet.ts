import { EngineError } from "../engine/types";
import { withoutPlace } from "../errors";
import type { Span } from "./tokens";

export interface Fault extends Span {
  message: string;
}

/** One query tab's text. Whichever editor shows it keeps it up to date. */
export interface Sheet {
  text: string;
  selection: Span;
  fault: Fault | null;
}

export interface Editor {
  /** Shows a sheet, or what the page has changed in it. */
  show(sheet: Sheet): void;
  focus(): void;
}

/** The place that an error names, in a sheet where its statement starts at `offset`. */
export function faultOf(error: unknown, offset: number): Fault | null {
  if (!(error instanceof EngineError) || !error.place) return null;
  return { start: offset + error.place.start, end: offset + error.place.end, message: withoutPlace(error) };
}
