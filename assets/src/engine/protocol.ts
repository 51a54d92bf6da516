import type { Answer, Progress, Question, TableInfo } from "./types";

/** Operations of the coordinator, in the order of explore/protocol.go. */
export const Operation = {
  cancel: 0,
  open: 1,
  combine: 2,
  closeTable: 3,
  query: 4,
  rows: 5,
  count: 6,
  closeQuery: 7,
  openLogged: 8,
  tableAt: 9,
  refresh: 10,
  offer: 11,
  putView: 12,
  removeView: 13,
  stream: 14,
  more: 15,
  readAs: 16,
  reads: 17,
} as const;

export type Argument = number | boolean | string;

const encoder = new TextEncoder();

/** Writes the engine's wire encoding: zigzag varints, and strings after their length. */
export function encode(values: Argument[]): Uint8Array<ArrayBuffer> {
  const bytes: number[] = [];
  const integer = (value: number): void => {
    let rest = BigInt(value) << 1n;
    if (value < 0) rest = ~rest;
    for (; rest >= 128n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
    bytes.push(Number(rest));
  };
  for (const value of values) {
    if (typeof value !== "string") {
      integer(Number(value));
      continue;
    }
    const text = encoder.encode(value);
    integer(text.length);
    for (const byte of text) bytes.push(byte);
  }
  return Uint8Array.from(bytes);
}

export interface Failure {
  message: string;
  cancelled: boolean;
  /** The lean build cannot do it. */
  needsFull: boolean;
  /** `start` and `end` count bytes. */
  place?: { line: number; column: number; start: number; end: number };
}

/** What the coordinator says, as JSON. */
export type Reply =
  | { call: number; result: unknown }
  | { call: number; error: Failure }
  | { call: number; progress: Progress }
  | { table: TableInfo };

/** Some of a call's output, as explore/protocol_stream.go writes it. Null for a reply. */
export function decodePiece(message: Uint8Array<ArrayBuffer>): { call: number; rows: number; bytes: Uint8Array<ArrayBuffer> } | null {
  if (message[0] !== 0) return null;
  const head = new DataView(message.buffer, message.byteOffset);
  return { call: head.getFloat64(1), rows: head.getFloat64(9), bytes: message.subarray(17) };
}

export const PAGE = -1;
export const COORDINATOR = 0;

export interface InstanceSettings {
  id: number;
  workers: number;
  memory: number;
  cache: number;
}

export type ToWorker =
  | { kind: "start"; settings: InstanceSettings; module: WebAssembly.Module; peers: (MessagePort | null)[] }
  | { kind: "message"; bytes: Uint8Array }
  | { kind: "answers"; batch: number; answers: Answer[] }
  | { kind: "forget"; ids: string[] }
  | { kind: "measure" };

export type FromWorker =
  | { kind: "started" }
  | { kind: "needsWorkers" }
  | { kind: "message"; bytes: Uint8Array<ArrayBuffer> }
  | { kind: "ask"; batch: number; question: Question; folder: string | null; paths: string[] }
  | { kind: "measured"; bytes: number };
