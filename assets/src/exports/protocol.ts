export type ToExporter =
  | { kind: "start"; module: WebAssembly.Module; format: string; names: string[] }
  /** An empty piece ends a pass over the rows. */
  | { kind: "piece"; bytes: Uint8Array };

export type FromExporter =
  | { kind: "next" }
  | { kind: "write"; bytes: Uint8Array<ArrayBuffer> }
  | { kind: "done"; notices: string[] }
  | { kind: "failed"; message: string };
