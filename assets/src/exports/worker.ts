// Runs wasm/export, which asks the page for rows and gives back the bytes of one file.
import "go-wasm-exec";
import { asError } from "../errors";
import type { FromExporter, ToExporter } from "./protocol";

let receive: (piece: Uint8Array) => void;

function tell(message: FromExporter, transfer: Transferable[] = []): void {
  postMessage(message, { transfer });
}

function die(cause: string): void {
  tell({ kind: "failed", message: `its writer stopped (${cause})` });
}

async function start(module: WebAssembly.Module, format: string, names: string[]): Promise<void> {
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
  const go = new Go();
  await go.run(await WebAssembly.instantiate(module, go.importObject));
  // The page has stopped listening if there was an outcome.
  die("it may have run out of memory");
}

addEventListener("unhandledrejection", (event) => die(asError(event.reason).message));

onmessage = ({ data }: MessageEvent<ToExporter>) => {
  if (data.kind === "start") void start(data.module, data.format, data.names);
  else receive(data.bytes);
};
