export function isAbort(error: unknown): boolean {
  return error instanceof Error && error.name === "AbortError";
}

export function isStorageFull(error: unknown): boolean {
  return error instanceof Error && error.name === "QuotaExceededError";
}

export function asError(thrown: unknown): Error {
  // Each browser has its own words for an import() that could not be fetched.
  if (thrown instanceof TypeError && /dynamically imported module|Importing a module script failed/.test(thrown.message)) {
    return new Error("A part of the page could not be loaded. Check the connection, and reload the page.", { cause: thrown });
  }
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
  return /(?:^|: )no table "((?:[^"\\]|\\.)*)"(?:;|$| is open$)/.exec(message)?.[1]?.replace(/\\(["\\])/g, "$1");
}

/** For an error in a statement that the user does not see. */
export function withoutPlace({ message }: Error): string {
  return message.replace(/^line \d+, column \d+: /, "");
}
