// A saved workspace is a stored format: every later release must read it. docs/workspace.md defines it.
// The format's version is in each key, so no release ever writes over what a newer one has saved.
import { type Link, readLink } from "../links/format";
import { withDatabase } from "./database";

const formatVersion = 1;
const workspaceKey = `lakeglass.workspace.${formatVersion}`;
const handlePrefix = `lakeglass.handle.${formatVersion}.`;
const handleLifeMs = 30 * 24 * 60 * 60 * 1000;

export interface SavedTable {
  name: string;
  /** A link's fragment, which holds the table's origin and view. */
  link: string;
  /** Tells it from the other tables of its file or folder. */
  source: string;
  alone: boolean;
  /** The key of its file's or folder's handle. */
  handle: string | null;
}

export interface SavedWorkspace {
  tables: SavedTable[];
  /** The fragment of what was on show, or nothing. */
  shown: string;
}

/** Null for a link that this release cannot read. */
export function linkOf({ link }: SavedTable): Link | null {
  try {
    return readLink(link).link;
  } catch {
    return null;
  }
}

/** The server's tables come back by themselves, so alone they are no reason to offer a visit's tables to the next. */
export function isWorthOffering({ tables }: SavedWorkspace): boolean {
  return tables.some((table) => !["server", "profile", undefined].includes(linkOf(table)?.origin.kind));
}

/** What this tab had before it was reloaded. A new address is a new visit, even in the same tab. */
export function loadOwn(): SavedWorkspace | null {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const discarded = (document as { wasDiscarded?: boolean }).wasDiscarded ?? false;
  if (!discarded && navigation?.type !== "reload" && navigation?.type !== "back_forward") return null;
  return decode(withSession((storage) => storage.getItem(workspaceKey)));
}

export function saveOwn(workspace: SavedWorkspace, onFailure: (error: unknown) => void): void {
  withSession((storage) => storage.setItem(workspaceKey, encode(workspace)), onFailure);
}

/** What the tab that changed last had. */
export async function loadLast(): Promise<SavedWorkspace | null> {
  return decode(await withDatabase<unknown>("readonly", (store) => store.get(workspaceKey)));
}

export function saveLast(workspace: SavedWorkspace, onFailure: (error: unknown) => void): void {
  void withDatabase("readwrite", (store) => store.put(encode(workspace), workspaceKey), onFailure);
}

export function forgetLast({ tables }: SavedWorkspace): void {
  for (const key of [workspaceKey, ...tables.flatMap(({ handle }) => handle ?? [])]) forget(key);
}

export function saveHandle(handle: FileSystemHandle): string {
  const key = `${handlePrefix}${Date.now()}.${crypto.randomUUID()}`;
  void withDatabase("readwrite", (store) => store.put(handle, key));
  return key;
}

export async function loadHandle(key: string): Promise<FileSystemHandle | null> {
  const found = await withDatabase<unknown>("readonly", (store) => store.get(key));
  return isSecureContext && found instanceof FileSystemHandle ? found : null;
}

export function forget(key: string): void {
  void withDatabase("readwrite", (store) => store.delete(key));
}

/** A tab that is closed cannot tell whether it will be back, so its handles go only with age. */
export async function forgetOldHandles(inUse: SavedTable[]): Promise<void> {
  const keys = await withDatabase("readonly", (store) => store.getAllKeys(IDBKeyRange.bound(handlePrefix, handlePrefix + String(Date.now() - handleLifeMs))));
  for (const key of keys ?? []) if (typeof key === "string" && !inUse.some(({ handle }) => handle === key)) forget(key);
}

function encode({ tables, shown }: SavedWorkspace): string {
  return JSON.stringify({ format: formatVersion, tables, shown });
}

/** A damaged table is left out, and the others still count. */
function decode(text: unknown): SavedWorkspace | null {
  try {
    const { format, tables, shown } = JSON.parse(String(text)) as Record<string, unknown>;
    if (format !== formatVersion || !Array.isArray(tables)) return null;
    return { tables: tables.filter(isTable), shown: typeof shown === "string" ? shown : "" };
  } catch {
    return null;
  }
}

function isTable(value: unknown): value is SavedTable {
  const { name, link, source, alone, handle } = (value ?? {}) as Record<string, unknown>;
  const isHandle = handle === null || (typeof handle === "string" && handle.startsWith(handlePrefix));
  return [name, link, source].every((text) => typeof text === "string") && typeof alone === "boolean" && isHandle;
}

function withSession<Result>(use: (storage: Storage) => Result, onFailure?: (error: unknown) => void): Result | undefined {
  try {
    return use(sessionStorage);
  } catch (error) {
    onFailure?.(error);
    return undefined;
  }
}
