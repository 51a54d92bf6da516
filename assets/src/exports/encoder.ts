import type { Cursor, StreamOptions } from "../engine/types";
import { unlessAborted } from "../errors";
import { download } from "../files/sources";
import { assetUrl } from "../ui/dom";
import type { FromExporter, ToExporter } from "./protocol";

let compiled: Promise<WebAssembly.Module> | undefined;

/** Starts the download of the writers, on first use. */
export function loadWriters(): Promise<WebAssembly.Module> {
  return (compiled ??= WebAssembly.compileStreaming(download(assetUrl("export"), "the file writers")).catch((error: unknown) => {
    compiled = undefined;
    throw error;
  }));
}

/** Writes a result in a binary format, in a worker that ends with the file and so gives its memory back. Returns the notices. */
export async function encode(cursor: Cursor, format: string, work: StreamOptions & { signal: AbortSignal }, write: (bytes: Uint8Array<ArrayBuffer>) => Promise<void>): Promise<string[]> {
  const module = await unlessAborted(loadWriters(), work.signal);
  const worker = new Worker(assetUrl("export-worker"), { name: "export" });
  const post = (message: ToExporter, transfer: Transferable[] = []): void => worker.postMessage(message, transfer);
  const ended = new AbortController();
  const signal = AbortSignal.any([work.signal, ended.signal]);

  const outcome = new Promise<string[]>((resolve, reject) => {
    let written = Promise.resolve();
    /** Null between passes over the rows. */
    let onHunger: (() => void) | null = null;
    const feed = (bytes: Uint8Array<ArrayBuffer>): Promise<void> =>
      new Promise((taken) => {
        onHunger = taken;
        post({ kind: "piece", bytes }, [bytes.buffer]);
      });
    const pass = async (): Promise<void> => {
      await cursor.stream(feed, { ...work, signal });
      onHunger = null;
      post({ kind: "piece", bytes: new Uint8Array() });
    };
    worker.onerror = (event) => reject(new Error(`its writer stopped (${event.message || "its script did not load"})`));
    worker.onmessage = ({ data }: MessageEvent<FromExporter>) => {
      // More rows wait for the bytes so far to be stored.
      if (data.kind === "write") written = written.then(() => write(data.bytes));
      else if (data.kind === "next") written.then(() => (onHunger ?? pass)()).catch(reject);
      else if (data.kind === "done") resolve(written.then(() => data.notices));
      else reject(new Error(data.message));
      if (data.kind === "done") worker.onmessage = null;
    };
    post({ kind: "start", module, format, names: cursor.columns.map(({ name }) => name) });
  });
  return unlessAborted(outcome, work.signal).finally(() => {
    ended.abort();
    worker.terminate();
  });
}
