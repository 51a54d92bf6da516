import type { TableInfo } from "../engine/types";
import { asError, unlessAborted } from "../errors";
import type { Catalog } from "../tables/catalog";
import { isPlain } from "../view/view";
import type { Scene } from "./format";

/** Does the slow part of following a link, so that the page can then change all at once. A null `version` is the latest. */
export async function prepareScene(catalog: Catalog, name: string, scene: Scene, signal: AbortSignal): Promise<{ table: TableInfo; version: TableInfo | null; problems: string[] }> {
  // A statement may read the other files of the same drop.
  if (scene.statement) await unlessAborted(catalog.whenIdle(), signal);
  if (catalog.table(name)?.reading) await unlessAborted(catalog.readAs(name, Object.keys(scene.options).length > 0 ? scene.options : null), signal);
  // Columns and rows may be yet to come while a folder's footers load.
  const needsAll = !isPlain(scene.view) || scene.row > 0;
  const table = needsAll ? await unlessAborted(catalog.whenLoaded(name), signal) : catalog.tableOrView(name);
  if (!table) throw new Error(`The link is to the table "${name}", which is not open.`);
  if (scene.version === null) return { table, version: null, problems: [] };
  if (!table.versioned) return { table, version: null, problems: [`The link is to version ${scene.version}, but ${name} has no versions.`] };
  try {
    return { table, version: await catalog.describe(table, scene.version, signal), problems: [] };
  } catch (error) {
    signal.throwIfAborted();
    return { table, version: null, problems: [`The link's version ${scene.version} cannot be shown, so this is version ${table.detail?.version ?? "unknown"}: ${asError(error).message}`] };
  }
}
