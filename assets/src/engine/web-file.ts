// Reads a file straight from its URL. No message holds the URL, which may be signed. internal/remotefiles does the same natively.
import type { WebVersion } from "./types";

const attempts = 3;
const backoffMs = 300;
/** How long a server may send nothing. It includes the wait for one of the browser's few connections. */
const patienceMs = 120_000;

/** A failure that another attempt may not meet. */
class Passing extends Error {}

/** The server answers, but the browser withholds the answer. */
export class Blocked extends Passing {}

const changed = (): Error => new Error("the file changed on its server after it was opened; open it again");

/** Only GET, for which URLs are signed, and only a Range header, which needs no preflight. A null range is the whole file. */
export async function request(url: string, range: string | null, signal: AbortSignal): Promise<Response> {
  const options = { cache: "no-store", referrerPolicy: "no-referrer", signal } as const;
  const response = await fetch(url, { ...options, headers: range === null ? {} : { Range: `bytes=${range}` } }).catch(async () => {
    signal.throwIfAborted();
    throw await whyUnanswered(url, options);
  });
  if (response.ok || response.status === 416) return response;
  discard(response);
  const { status } = response;
  const [host, detail] = [new URL(response.url).host, `(HTTP ${status})`];
  if (status === 404 || status === 410) throw new Error(`${host} has no such file ${detail}`);
  if (status === 401 || status === 403) throw new Error(`${host} refused access ${detail}; if the URL is signed, it may have expired`);
  throw status === 408 || status === 429 || status >= 500 ? new Passing(`${host} failed ${detail}`) : new Error(`${host} rejected the request ${detail}`);
}

export function discard(response: Response): void {
  response.body?.cancel().catch(() => undefined);
}

/** A browser does not say why a request failed. If the server answers one whose answer we may not read, the cause is CORS. */
async function whyUnanswered(url: string, options: RequestInit & { signal: AbortSignal }): Promise<Error> {
  const { host, hostname, protocol, search } = new URL(url);
  if (location.protocol === "https:" && protocol === "http:" && !/^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname)) {
    return new Error(`a page on https may not read ${host} over plain http; try its https URL`);
  }
  const done = new AbortController();
  const answers = await fetch(url, { ...options, mode: "no-cors", signal: AbortSignal.any([options.signal, done.signal]) }).then(() => true, () => false);
  done.abort();
  options.signal.throwIfAborted();
  if (!answers) return new Passing(`cannot reach ${host}; check the URL and the connection`);
  return new Blocked(
    `${host} does not let this page read the file (CORS). Its owner can add a rule that allows GET with the header Range, and answers with ` +
      `"Access-Control-Allow-Origin: ${location.origin}" and "Access-Control-Expose-Headers: Content-Range, ETag". ` +
      `A host that it redirects to must allow the origin "*". ${search ? "An expired signature can look the same. " : ""}` +
      `"lakeglass serve URL" needs no such rule.`,
  );
}

/** What an answer states of the file, as far as CORS lets us see. */
export function versionOf({ headers }: Response): WebVersion & { first: number | null; size: number | null } {
  const [, first, size] = /^bytes (\d+)-\d+\/(\d+)?/.exec(headers.get("Content-Range") ?? "") ?? [];
  const number = (digits: string | undefined): number | null => (digits === undefined ? null : Number(digits));
  return { etag: headers.get("ETag")?.replace(/^W\//, "") ?? null, modified: headers.get("Last-Modified"), first: number(first), size: number(size) };
}

function differs(known: WebVersion, seen: WebVersion): boolean {
  if (known.etag !== null && seen.etag !== null) return known.etag !== seen.etag;
  return known.modified !== null && seen.modified !== null && known.modified !== seen.modified;
}

/** Fills `into` from the start of a body, drops the rest, and says how many bytes it saw, which may be more. */
export async function readBody(response: Response, into: Uint8Array, onBytes?: () => void): Promise<number> {
  const reader = response.body?.getReader();
  let seen = 0;
  while (reader && seen <= into.length) {
    const { value } = await reader.read();
    if (!value) break;
    into.set(value.subarray(0, into.length - seen), seen);
    seen += value.length;
    onBytes?.();
  }
  reader?.cancel().catch(() => undefined);
  return seen;
}

interface WebFile {
  url: string;
  size: number;
}

export async function fetchFromWeb(file: WebFile, known: WebVersion, offset: number, length: number): Promise<Uint8Array> {
  const whole = new Uint8Array(length);
  // A server may send less than was asked for.
  for (let filled = 0, attempt = 1; filled < length; ) {
    try {
      filled += await fetchPart(file, known, offset + filled, whole.subarray(filled));
    } catch (error) {
      if (!(error instanceof Passing) || attempt === attempts) throw error;
      await new Promise((resolve) => setTimeout(resolve, backoffMs * attempt++));
    }
  }
  return whole;
}

async function fetchPart({ url, size }: WebFile, known: WebVersion, offset: number, into: Uint8Array): Promise<number> {
  const { host } = new URL(url);
  const controller = new AbortController();
  let watchdog: number | undefined;
  const alive = (): void => {
    clearTimeout(watchdog);
    watchdog = self.setTimeout(() => controller.abort(new Error(`${host} did not answer within ${patienceMs / 1000} seconds`)), patienceMs);
  };
  try {
    alive();
    const response = await request(url, `${offset}-${offset + into.length - 1}`, controller.signal);
    const seen = versionOf(response);
    if (response.status === 416 || differs(known, seen) || (seen.size ?? size) !== size) throw changed();
    const isAsked = response.status === 206 ? (seen.first ?? offset) === offset : into.length === size;
    const filled = isAsked ? await readBody(response, into, alive).catch(() => 0) : Infinity;
    if (filled > into.length) throw new Passing(`${host} sent another range than was asked for`);
    if (filled === 0) throw new Passing(`the answer of ${host} was cut short`);
    if (response.status !== 206 && filled < size) throw changed();
    return filled;
  } finally {
    clearTimeout(watchdog);
    controller.abort();
  }
}
