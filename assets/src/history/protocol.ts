/** A view as wasm/views renders it. docs/views.md has the contract. */
export interface Rendered {
  status: number;
  title: string;
  html: string;
}

export interface QueryResult {
  columns: { name: string; type: string }[];
  rows: (string | null)[][];
  notices: string[];
}

/** An error, as far as it survives a message. */
export interface Failure {
  name: string;
  message: string;
}

export type ToViews =
  | { kind: "start"; module: WebAssembly.Module }
  | { kind: "render"; render: number; route: string }
  | { kind: "rows"; query: number; outcome: QueryResult | Failure };

export type FromViews =
  | { kind: "query"; render: number; query: number; sql: string }
  | { kind: "rendered"; render: number; outcome: Rendered | Failure };
