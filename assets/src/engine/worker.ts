// One engine instance. It only carries bytes: wasm/engine is the other side.
import { runGo } from "../workers/run-go";
import { listenForEasing } from "./easing";
import { Locator } from "./locator";
import { COORDINATOR, type FromWorker, type InstanceSettings, PAGE, type ToWorker } from "./protocol";
import { readRange, refusalOf, resolveAt } from "./reader";
import { Scratch } from "./scratch";
import type { Refusal } from "./types";

type Receive = (from: number, bytes: Uint8Array) => void;
/** Ends a request of the engine's. */
type Settle = (ticket: number, value: Uint8Array | number | string | null, failure?: Refusal) => void;

let memory: WebAssembly.Memory | undefined;
let settle: Settle;
const early: [number, Uint8Array][] = [];
let receive: Receive = (from, bytes) => early.push([from, bytes]);

function tell(message: FromWorker, transfer: Transferable[] = []): void {
  postMessage(message, { transfer });
}

const locator = new Locator(tell);
const scratch = new Scratch();

/** A view of the engine's own memory, which holds until the engine runs again. */
function bytesAt(address: number, length: number): Uint8Array {
  return new Uint8Array(memory?.buffer ?? new ArrayBuffer(0), address, length);
}

// Timers are too slow, and microtasks let no message in.
const pauses = new MessageChannel();
pauses.port1.onmessage = (event: MessageEvent<number>) => {
  settle(event.data, null);
};

function hostFor(settings: InstanceSettings, peers: (MessagePort | null)[]): object {
  let usedPeers = false;
  // The coordinator fetches the rows that the user is scrolling to.
  const restFor = settings.id === COORDINATOR ? () => 0 : listenForEasing(settings.workers);
  const fail = (ticket: number, id: string) => (error: unknown) => {
    locator.doubt(id);
    settle(ticket, null, refusalOf(error));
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
    list(ticket: number, id: string): void {
      locator.ask("list", id).then((names) => settle(ticket, names.join("/")), fail(ticket, id));
    },
    modified(ticket: number, id: string): void {
      locator.ask("modified", id).then((time) => settle(ticket, time), fail(ticket, id));
    },
    size(ticket: number, id: string): void {
      locator.locate(id, true).then(({ size }) => settle(ticket, size), fail(ticket, id));
    },
    resolve(ticket: number, tableAndQuestion: string): void {
      const table = tableAndQuestion.slice(0, tableAndQuestion.indexOf("/") + 1);
      locator
        .locate(table)
        .then((at) => resolveAt(at, tableAndQuestion.slice(table.length)))
        .then((answer) => settle(ticket, answer), fail(ticket, table));
    },
    read(ticket: number, id: string, offset: number, length: number, until: number): void {
      const use = (bytes: Uint8Array): void => {
        settle(ticket, bytes);
      };
      locator
        .locate(id)
        .then((at) => readRange(at, offset, length, until, use))
        .catch(fail(ticket, id));
    },
    createTemporary(ticket: number): void {
      scratch.create().then((file) => settle(ticket, file), (error: unknown) => settle(ticket, null, refusalOf(error)));
    },
    readTemporary: (file: number, address: number, length: number, at: number) => scratch.read(file, bytesAt(address, length), at),
    writeTemporary: (file: number, address: number, length: number, at: number) => scratch.write(file, bytesAt(address, length), at),
    removeTemporary: (file: number) => scratch.remove(file),
    pause(ticket: number): void {
      const rest = restFor();
      if (rest > 0) setTimeout(() => settle(ticket, null), rest);
      else pauses.port2.postMessage(ticket);
    },
  };
}

function start(settings: InstanceSettings, module: WebAssembly.Module, peers: (MessagePort | null)[]): void {
  peers.forEach((port, from) => {
    if (port) {
      port.onmessage = (event: MessageEvent<Uint8Array>) => {
        receive(from, event.data);
      };
    }
  });
  Object.assign(globalThis, { lakeglassWorker: hostFor(settings, peers) });
  runGo(module, (own) => (memory = own));
}

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  switch (data.kind) {
    case "start":
      start(data.settings, data.module, data.peers);
      break;
    case "message":
      receive(PAGE, data.bytes);
      break;
    case "answers":
      locator.receive(data.batch, data.answers);
      break;
    case "forget":
      locator.forget(data.ids);
      break;
    case "measure":
      tell({ kind: "measured", bytes: memory?.buffer.byteLength ?? 0 });
      break;
  }
};
