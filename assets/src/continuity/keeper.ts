import { isStorageFull } from "../errors";
import { firstScene, type Link, type Scene, writeLink } from "../links/format";
import { lessSecret, type Provenance } from "../tables/origin";
import { showWarning } from "../ui/notices";
import type { Workspace } from "../workspace";
import { forget, isWorthOffering, type SavedTable, saveHandle, saveLast, saveOwn } from "./stored";

/** Scrolling changes the scene in every frame. */
const saveGapMs = 400;

type Handle = Promise<FileSystemHandle | null>;

/** Writes down the open tables and their views whenever they change. */
export class Keeper {
  /** The tables that have not come back yet. They stay saved meanwhile. */
  awaited: () => SavedTable[] = () => [];
  private readonly scenes = new Map<string, Scene>();
  /** Null while a handle is on its way, or if the browser gave none. */
  private readonly keys = new WeakMap<Handle, string | null>();
  private keysInUse = new Set<string>();
  private shown = "";
  private written = "";
  private wroteLast = false;
  private warned = false;
  private timer: number | undefined;

  constructor(private readonly workspace: Workspace, private readonly currentLink: () => Link | null) {
    const { catalog } = workspace;
    workspace.changes.listen(() => {
      if (catalog.chosen) this.scenes.set(catalog.chosen.name, workspace.tableScene);
      this.saveSoon();
    });
    catalog.changes.listen(() => {
      for (const name of this.scenes.keys()) if (!catalog.tableOrView(name)) this.scenes.delete(name);
      // The database takes no write from a page that is leaving, so handles cannot wait for the next save.
      for (const { name } of catalog.tables) this.keyOf(catalog.provenance(name));
    });
    addEventListener("pagehide", this.save);
    document.addEventListener("visibilitychange", this.save);
  }

  /** Takes over what an earlier page saved, so that its handles are forgotten once their tables are. */
  inherit(tables: SavedTable[], shown: string): void {
    for (const { handle } of tables) if (handle !== null) this.keysInUse.add(handle);
    this.shown = shown;
    this.wroteLast ||= isWorthOffering({ tables, shown });
  }

  knowHandle(handle: Handle, key: string): void {
    this.keys.set(handle, key);
  }

  knowScene(name: string, scene: Scene): void {
    this.scenes.set(name, scene);
  }

  readonly saveSoon = (): void => {
    this.timer ??= window.setTimeout(this.save, saveGapMs);
  };

  private readonly save = (): void => {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { catalog } = this.workspace;
    const open = catalog.tables.flatMap(({ name }) => this.describe(name, catalog.provenance(name)));
    const tables = [...open, ...this.awaited()];
    // The address is not used, since a link in it may hold a signed URL.
    const link = this.currentLink();
    if (link) this.shown = writeLink(link);
    const saved = { tables, shown: tables.length > 0 ? this.shown : "" };
    const text = JSON.stringify(saved);
    if (text === this.written) return;
    this.written = text;
    saveOwn(saved, this.noteFailure);
    this.wroteLast ||= isWorthOffering(saved);
    if (this.wroteLast) saveLast(saved, this.noteFailure);

    const inUse = new Set(tables.flatMap(({ handle }) => handle ?? []));
    for (const key of this.keysInUse) if (!inUse.has(key)) forget(key);
    this.keysInUse = inUse;
  };

  /** Storage that is blocked is the user's own choice, and needs no word. */
  private readonly noteFailure = (error: unknown): void => {
    if (!isStorageFull(error)) return;
    this.written = "";
    if (!this.warned) showWarning("The browser's storage for this site is full, so a reload or your next visit may not bring back your tables as they are now.");
    this.warned = true;
  };

  private describe(name: string, provenance: Provenance | undefined): SavedTable[] {
    if (!provenance) return [];
    const { origin, sources, alone } = provenance;
    const link = writeLink({ ...(this.scenes.get(name) ?? firstScene), table: name, origin: lessSecret(origin), fingerprint: null });
    return [{ name, link, source: sources[0]?.name ?? "", alone, handle: this.keyOf(provenance) }];
  }

  private keyOf(provenance: Provenance | undefined): string | null {
    const handle = provenance?.origin.kind === "combined" ? undefined : provenance?.items[0]?.handle;
    if (!handle) return null;
    if (!this.keys.has(handle)) {
      this.keys.set(handle, null);
      void handle.then((found) => {
        if (!found) return;
        const key = saveHandle(found);
        this.keys.set(handle, key);
        // Its table may be closed already, and the save then forgets it.
        this.keysInUse.add(key);
        this.written = "";
        this.save();
      });
    }
    return this.keys.get(handle) ?? null;
  }
}
