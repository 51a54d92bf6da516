import { readFile } from "./local-file";
import type { FileLocation, Refusal } from "./types";
import { fetchFromWeb } from "./web-file";

/** The most that the server's relay holds for one request; see server/shared_tables.go. */
const RELAYED_BYTES = 4 << 20;

/** Reads a range and lends the bytes to `use`. The next reads may follow on, up to `until`. Errors state the cause alone; the engine adds the name. */
export async function readRange(
  location: FileLocation,
  offset: number,
  length: number,
  until: number,
  use: (bytes: Uint8Array) => void,
): Promise<void> {
  if ("bytes" in location) {
    use(downloaded(location.bytes.subarray(offset, offset + length)));
    return;
  }
  if ("url" in location) {
    const { url, version } = location;
    use(version ? downloaded(await fetchFromWeb(location, version, offset, length)) : await fetchRange(url, offset, length));
    return;
  }
  await readFile(location.file, offset, length, until, use);
}

/** A Refusal on its way through `throw`. */
export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.error);
  }
}

export function refusalOf(error: unknown): Refusal {
  return error instanceof Refused ? error.refusal : { error: causeOf(error), missing: error instanceof Error && error.name === "NotFoundError" };
}

export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  switch (error.name) {
    case "NotReadableError":
      return "the file changed on disk after it was opened, or may not be read; open it again";
    case "NotFoundError":
      return "the file was moved or deleted after it was opened";
    default:
      return error.message;
  }
}

export function lost(): never {
  throw new Error("the server that holds the file does not answer; is lakeglass serve still running?");
}

/** `downloaded` is how many of the bytes the server did not have in its cache. */
type Fetched = Uint8Array & { downloaded: number };

function downloaded(bytes: Uint8Array): Fetched {
  return Object.assign(bytes, { downloaded: bytes.length });
}

async function fetchRange(url: string, offset: number, length: number): Promise<Fetched> {
  if (length <= RELAYED_BYTES) return fetchBytes(url, 206, { Range: `bytes=${String(offset)}-${String(offset + length - 1)}` });
  const whole = Object.assign(new Uint8Array(length), { downloaded: 0 });
  for (let filled = 0; filled < length; filled += RELAYED_BYTES) {
    const wanted = Math.min(RELAYED_BYTES, length - filled);
    const part = await fetchRange(url, offset + filled, wanted);
    // The engine words the error for a file that ends too soon.
    if (part.length < wanted) return part;
    whole.set(part, filled);
    whole.downloaded += part.downloaded;
  }
  return whole;
}

/** Asks the server a question about the shared table at `location`. */
export function resolveAt(location: FileLocation, question: string): Promise<Uint8Array> {
  if (!("url" in location)) throw new Error("it is not a shared table");
  return fetchBytes(`${location.url}?${new URLSearchParams({ ask: question }).toString()}`, 200, {});
}

async function fetchBytes(url: string, expected: number, headers: Record<string, string>): Promise<Fetched> {
  const response = await fetch(url, { headers, cache: "no-store" }).catch(lost);
  if (response.status === expected) {
    return Object.assign(new Uint8Array(await response.arrayBuffer().catch(lost)), { downloaded: Number(response.headers.get("Lakeglass-Downloaded")) });
  }
  const cause = response.ok ? "" : (await response.text().catch(lost)).trim();
  throw new Refused({ error: cause || `the server answered with status ${String(response.status)}`, missing: response.status === 410 });
}
