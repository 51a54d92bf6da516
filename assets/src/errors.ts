export function isAbort(error: unknown): boolean {
  return error instanceof Error && error.name === "AbortError";
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

/** Stops waiting for work that cannot itself be cancelled. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(asError(signal.reason)));
    work.then(resolve, reject);
  });
}

/** The table that a statement or a view cannot do without, if that is what its error says. */
export function lackedTable(message = ""): string | undefined {
  return /: no table "(.*?)"(?:;|$)/.exec(message)?.[1];
}
