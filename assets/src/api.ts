import { checkCount } from "./engine/cursor";
import type { Diagnostics, Engine, Parameters, Stats } from "./engine/types";
import { asError } from "./errors";
import { type Openable, openableFiles } from "./files/sources";
import type { Opened } from "./intake";

const defaultLimit = 1000;

/** `window.lakeglass`, for scripts and embedding. docs/page.md describes it. */
export interface Lakeglass {
  ready: Promise<void>;
  open(files: Iterable<File>): Promise<string[]>;
  query(
    sql: string,
    options?: { offset?: number; limit?: number; parameters?: Parameters; signal?: AbortSignal },
  ): Promise<{ columns: { name: string; type: string }[]; rows: (string | null)[][]; stats: Stats; notices: string[] }>;
  diagnostics(): Promise<Diagnostics>;
}

declare global {
  interface Window {
    lakeglass: Lakeglass;
  }
}

export function makeApi(engine: Engine, openItems: (items: Openable[]) => Promise<Opened>, ready: Promise<void>): Lakeglass {
  return {
    ready,
    async open(files) {
      const { names, errors } = await openItems(openableFiles(files));
      if (errors.length > 0) throw asError(errors[0]);
      return names;
    },
    async query(sql, { offset = 0, limit = defaultLimit, parameters, signal } = {}) {
      checkCount("offset", offset);
      checkCount("limit", limit);
      signal?.throwIfAborted();
      const cursor = await engine.query(sql, { signal, parameters, mayChangeViews: true });
      try {
        const { rows, stats } = await cursor.rows(offset, limit, { signal });
        return { columns: cursor.columns.map(({ name, type }) => ({ name, type })), rows, stats, notices: cursor.notices };
      } finally {
        cursor.close();
      }
    },
    diagnostics: () => engine.diagnostics(),
  };
}
