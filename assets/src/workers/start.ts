/** What every worker says of itself, besides its own messages. */
export type Sign = { kind: "alive"; lock: string } | { kind: "died"; cause: string };

export interface StartedWorker<To> {
  post(message: To, transfer?: Transferable[]): void;
  /** Nothing is heard of it afterwards. */
  end(): void;
}

/** Starts a worker that runs `runGo`. However it dies, it is ended and `onDeath` is told why, once. */
export function startWorker<To>(url: string, name: string, onMessage: (message: never) => void, onDeath: (cause: string) => void): StartedWorker<To> {
  const worker = new Worker(url, { name });
  const life = new AbortController();
  const { signal } = life;
  const end = (): void => {
    life.abort();
    worker.terminate();
  };
  const die = (cause: string): void => {
    if (signal.aborted) return;
    end();
    onDeath(cause);
  };
  worker.addEventListener("error", (event) => die(event.message || "its script did not load"), { signal });
  worker.addEventListener("message", ({ data }: MessageEvent<Sign | { kind: "" }>) => {
    if (data.kind === "died") die(data.cause);
    // A worker that is killed sends no event, but it loses its lock.
    else if (data.kind === "alive") navigator.locks.request(data.lock, { signal }, () => die("the browser ended it")).catch(() => undefined);
    else onMessage(data as never);
  }, { signal });
  return { post: (message, transfer = []) => worker.postMessage(message, transfer), end };
}
