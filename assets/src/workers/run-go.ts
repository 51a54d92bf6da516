import "go-wasm-exec";
import { asError } from "../errors";
import type { Sign } from "./start";

function tell(sign: Sign): void {
  postMessage(sign);
}

/** Runs a Go program in a worker of `startWorker`, and tells the page if it ends. `onMemory` is called before it starts. */
export function runGo(module: WebAssembly.Module, onMemory?: (memory: WebAssembly.Memory) => void): void {
  // A trap surfaces here when a promise resumed the program.
  addEventListener("unhandledrejection", (event) => tell({ kind: "died", cause: asError(event.reason).message }));
  if (isSecureContext) holdLockForLife();
  const go = new Go();
  // Go cannot recover from running out of memory: it exits.
  go.exit = () => tell({ kind: "died", cause: "it may have run out of memory" });
  void WebAssembly.instantiate(module, go.importObject).then((instance) => {
    onMemory?.(instance.exports.mem as WebAssembly.Memory);
    return go.run(instance);
  });
}

/** There are no locks where site data is blocked. */
function holdLockForLife(): void {
  const lock = `lakeglass-worker-${crypto.randomUUID()}`;
  navigator.locks.request(lock, () => new Promise(() => tell({ kind: "alive", lock }))).catch(() => undefined);
}
