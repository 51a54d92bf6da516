// One engine instance. It only carries bytes: wasm/engine is the other side.
import "go-wasm-exec";
import { type FileLocation, type FromWorker, type InstanceSettings, PAGE, type ToWorker } from "./protocol";
import { causeOf, readRange } from "./reader";

/** The runtime that wasm_exec.js defines. */
declare class Go {
  importObject: WebAssembly.Imports;
  exit: (code: number) => void;
  run(instance: WebAssembly.Instance): Promise<void>;
}

type Receive = (from: number, bytes: Uint8Array) => void;
/** Ends a request of the engine's. A string is the cause of a failure. */
type Settle = (ticket: number, outcome: Uint8Array | number | string | null) => void;

let memory: WebAssembly.Memory | undefined;
let settle: Settle;
const early: [number, Uint8Array][] = [];
let receive: Receive = (from, bytes) => early.push([from, bytes]);

function tell(message: FromWorker, transfer: Transferable[] = []): void {
  postMessage(message, { transfer });
}

const locations = new Map<string, Promise<FileLocation>>();
const locating = new Map<string, (location: FileLocation) => void>();

/** Files are asked for on first use: getting 20,000 of them takes the browser seconds. */
function locate(id: string): Promise<FileLocation> {
  let location = locations.get(id);
  if (!location) {
    location = new Promise((resolve) => locating.set(id, resolve));
    locations.set(id, location);
    tell({ kind: "locate", id });
  }
  return location;
}

// Timers are too slow, and microtasks let no message in.
const pauses = new MessageChannel();
pauses.port1.onmessage = (event: MessageEvent<number>) => {
  settle(event.data, null);
};

function hostFor(settings: InstanceSettings, peers: (MessagePort | null)[]): object {
  let usedPeers = false;
  const fail = (ticket: number) => (error: unknown) => {
    settle(ticket, causeOf(error));
  };
  return {
    ...settings,
    started(onMessage: Receive, onOutcome: Settle): void {
      settle = onOutcome;
      // The engine is still inside this call, and can take messages only after it.
      queueMicrotask(() => {
        receive = onMessage;
        for (const [from, bytes] of early.splice(0)) receive(from, bytes);
        tell({ kind: "started" });
      });
    },
    send(to: number, bytes: Uint8Array<ArrayBuffer>): void {
      if (to === PAGE) {
        tell({ kind: "message", bytes }, [bytes.buffer]);
        return;
      }
      if (!usedPeers) tell({ kind: "needsWorkers" });
      usedPeers = true;
      peers[to]?.postMessage(bytes, [bytes.buffer]);
    },
    size(ticket: number, id: string): void {
      void locate(id).then((at) => {
        settle(ticket, "error" in at ? at.error : "file" in at ? at.file.size : at.size);
      });
    },
    read(ticket: number, id: string, offset: number, length: number): void {
      const use = (bytes: Uint8Array): void => {
        settle(ticket, bytes);
      };
      locate(id)
        .then((at) => readRange(at, offset, length, use))
        .catch(fail(ticket));
    },
    pause(ticket: number): void {
      pauses.port2.postMessage(ticket);
    },
  };
}

async function start(settings: InstanceSettings, module: WebAssembly.Module, peers: (MessagePort | null)[]): Promise<void> {
  peers.forEach((port, from) => {
    if (port) {
      port.onmessage = (event: MessageEvent<Uint8Array>) => {
        receive(from, event.data);
      };
    }
  });
  Object.assign(globalThis, { lakeglassWorker: hostFor(settings, peers) });
  const go = new Go();
  // Go cannot recover from running out of memory: it exits.
  go.exit = () => {
    tell({ kind: "died", cause: "it may have run out of memory" });
  };
  const instance = await WebAssembly.instantiate(module, go.importObject);
  memory = instance.exports.mem as WebAssembly.Memory;
  await go.run(instance);
}

// A trap inside the engine surfaces here when a finished read resumed it.
addEventListener("unhandledrejection", (event) => {
  tell({ kind: "died", cause: causeOf(event.reason) });
});

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  switch (data.kind) {
    case "start":
      void start(data.settings, data.module, data.peers);
      break;
    case "message":
      receive(PAGE, data.bytes);
      break;
    case "file":
      locations.set(data.id, Promise.resolve(data.location));
      locating.get(data.id)?.(data.location);
      locating.delete(data.id);
      break;
    case "forget":
      for (const id of data.ids) locations.delete(id);
      break;
    case "measure":
      tell({ kind: "measured", bytes: memory?.buffer.byteLength ?? 0 });
      break;
  }
};
