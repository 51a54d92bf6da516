// The sources that `lakeglass serve` was started with. server/catalog.go and server/folders.go are the other side.
import { decodeBase64 } from "../base64";
import { lost } from "../engine/reader";
import type { LoggedFolder, PlainSource } from "../engine/types";
import { download, type Openable, openable } from "./sources";

/** A logged table has an address, and its files are not listed. */
export type ServedSource = PlainSource & { url?: string; remote?: boolean };

interface ServedAnswer {
  names?: string[];
  size: number;
  modified: number;
  /** A small file's content, as base64. */
  bytes?: string;
  error?: string;
  missing?: boolean;
}

export async function fetchServedSources(url: string): Promise<Openable[]> {
  const list = async (signal: AbortSignal | null): Promise<Openable[]> => {
    const response = await download(url, "the server's tables", signal);
    return ((await response.json()) as ServedSource[]).map(openableServed);
  };
  // The server lists its sources afresh each time, always in one order.
  return (await list(null)).map((item, index) => ({ ...item, findAgain: async (signal) => (await list(signal))[index]?.find(signal) ?? { sources: [] } }));
}

export function openableServed(source: ServedSource): Openable {
  return openable(source.url ? { name: source.name, logged: { ...servedFolder(source.url), remote: source.remote ?? false } } : source, { kind: "server" });
}

function servedFolder(base: string): LoggedFolder {
  const address = (question: string, paths: string[]): string =>
    new URL(`${base}${question}?${new URLSearchParams(paths.map((path) => ["path", path])).toString()}`, document.baseURI).href;
  return {
    live: true,
    async ask(question, paths) {
      const response = await fetch(address(question, paths), { cache: "no-store" }).catch(lost);
      if (!response.ok) throw new Error((await response.text().catch(lost)).trim());
      const answers = (await response.json().catch(lost)) as ServedAnswer[];
      return answers.map(({ names = [], size, modified, bytes = "", error, missing = false }, index) => {
        if (error !== undefined) return { error, missing };
        if (question !== "locate") return question === "list" ? names : modified;
        return bytes || size === 0 ? { size, bytes: decodeBase64(bytes) } : { size, url: address("bytes", paths.slice(index, index + 1)) };
      });
    },
  };
}
