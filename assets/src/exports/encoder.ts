import type { Cursor, StreamOptions } from "../engine/types";
import { unlessAborted } from "../errors";
import { download } from "../files/sources";
import { assetUrl } from "../ui/dom";
import { startWorker } from "../workers/start";
import type { FromExporter, ToExporter } from "./protocol";

let compiled: Promise<WebAssembly.Module> | undefined;

/** Starts the download of the writers, on first use. */
function loadWriters(): Promise<WebAssembly.Module> {
  return (compiled ??= WebAssembly.compileStreaming(download(assetUrl("export"), "the file writers")).catch((error: unknown) => {
    compiled = undefined;
    throw error;
  }));
}

/** Writes a result in a binary format, in a worker that ends with the file and so gives its memory back. Returns the notices. */
export async function encode(cursor: Cursor, format: string, work: StreamOptions & { signal: AbortSignal }, write: (bytes: Uint8Array<ArrayBuffer>) => Promise<void>): Promise<string[]> {
  const module = await unlessAborted(loadWriters(), work.signal);
  const ended = new AbortController();
  const signal = AbortSignal.any([work.signal, ended.signal]);
  const { promise: outcome, resolve, reject } = Promise.withResolvers<string[]>();
  let written = Promise.resolve();
  /** Null between passes over the rows. */
  let onHunger: (() => void) | null = null;
  const feed = (bytes: Uint8Array<ArrayBuffer>): Promise<void> =>
    new Promise((taken) => {
      onHunger = taken;
      worker.post({ kind: "piece", bytes }, [bytes.buffer]);
    });
  const pass = async (): Promise<void> => {
    await cursor.stream(feed, { ...work, signal });
    onHunger = null;
    worker.post({ kind: "piece", bytes: new Uint8Array() });
  };
  const receive = (message: FromExporter): void => {
    // More rows wait for the bytes so far to be stored.
    if (message.kind === "write") (written = written.then(() => write(message.bytes))).catch(reject);
    else if (message.kind === "next") written.then(() => (onHunger ?? pass)()).catch(reject);
    else if (message.kind === "done") resolve(written.then(() => message.notices));
    else reject(new Error(message.message));
  };
  // The writer also exits after its outcome, which then stands.
  const worker = startWorker<ToExporter>(assetUrl("export-worker"), "export", receive, (cause) => reject(new Error(`its writer stopped (${cause})`)));
  worker.post({ kind: "start", module, format, names: cursor.columns.map(({ name }) => name) });
  return unlessAborted(outcome, work.signal).finally(() => {
    ended.abort();
    worker.end();
  });
}
