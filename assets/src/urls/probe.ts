import type { WebVersion } from "../engine/types";
import { Blocked, discard, readBody, request, versionOf } from "../engine/web-file";
import { hostOf } from "./address";

export interface Ranged {
  size: number;
  version: WebVersion;
}

/** A file that cannot be read in parts. */
export interface OnlyWhole {
  reason: string;
  size: number | null;
}

/** Asks for a file's first byte, to learn its size and whether its server takes ranges. */
export async function probe(url: string, signal: AbortSignal): Promise<Ranged | OnlyWhole> {
  const host = hostOf(url);
  const response = await request(url, "0-0", signal).catch((error: unknown) => {
    if (error instanceof Blocked) return null;
    throw error;
  });
  if (!response) {
    // Chromium also withholds a range that has a Content-Encoding. If CORS is the cause, this fails too.
    const whole = await request(url, null, signal);
    discard(whole);
    return { reason: `${host} sends the file compressed, or does not allow the header Range`, size: lengthOf(whole) };
  }
  const start = new Uint8Array(1);
  const received = await readBody(response, start).catch(() => null);
  signal.throwIfAborted();
  if (response.status === 416 || (response.status === 200 && received === 0)) throw new Error("the file is empty");
  // Some servers call everything HTML.
  if (response.headers.get("Content-Type")?.startsWith("text/html") && /[<\s]/.test(String.fromCharCode(...start))) {
    throw new Error("this is a web page, not a file; use the address that downloads the file itself. A folder or a table cannot be listed over HTTP");
  }
  if (response.status !== 206) return { reason: `${host} ignores Range requests`, size: lengthOf(response) };
  const { etag, modified, size: stated } = versionOf(response);
  // A browser cannot undo a Content-Encoding for a part, and CORS hides that header.
  if (received !== 1) return { reason: `${host} sends the file compressed, or other ranges than are asked for`, size: stated };
  const size = stated ?? (await hiddenSize(url, signal));
  return size === null ? { reason: `${host} does not let this page see the file's size in Content-Range`, size } : { size, version: { etag, modified } };
}

function lengthOf({ headers }: Response): number | null {
  return Number(headers.get("Content-Length")) || null;
}

/** CORS hides Content-Range unless told otherwise, but never Content-Length. */
async function hiddenSize(url: string, signal: AbortSignal): Promise<number | null> {
  const all = await request(url, "0-", signal);
  discard(all);
  const size = lengthOf(all);
  if (size === null) return null;
  // A server may send less than all. Of two bytes at the true end, it has only one.
  const end = await request(url, `${size - 1}-${size}`, signal);
  return (await readBody(end, new Uint8Array(2))) === 1 && end.status === 206 ? size : null;
}
