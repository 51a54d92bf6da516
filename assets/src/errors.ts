export function isAbort(error: unknown): boolean {
  return error instanceof Error && error.name === "AbortError";
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
