// Runs wasm/export, which asks the page for rows and gives back the bytes of one file.
import { runGo } from "../workers/run-go";
import type { FromExporter, ToExporter } from "./protocol";

let receive: (piece: Uint8Array) => void;

function tell(message: FromExporter, transfer: Transferable[] = []): void {
  postMessage(message, { transfer });
}

function start(module: WebAssembly.Module, format: string, names: string[]): void {
  const lakeglassExport = {
    format,
    names,
    next(onPiece: typeof receive): void {
      receive = onPiece;
      tell({ kind: "next" });
    },
    write: (bytes: Uint8Array<ArrayBuffer>) => tell({ kind: "write", bytes }, [bytes.buffer]),
    done: (...notices: string[]) => tell({ kind: "done", notices }),
    fail: (message: string) => tell({ kind: "failed", message }),
  };
  Object.assign(globalThis, { lakeglassExport });
  runGo(module);
}

onmessage = ({ data }: MessageEvent<ToExporter>) => {
  if (data.kind === "start") start(data.module, data.format, data.names);
  else receive(data.bytes);
};
