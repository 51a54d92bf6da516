// Saved views are a stored format: every later release must read them. docs/page.md defines it.
// Each view has a key of its own, so a tab never writes over views that it has not changed.
import type { ViewChange, ViewDefinition, Views } from "../engine/types";
import { viewKey } from "../engine/views";
import { plural } from "../ui/format";
import { showWarning } from "../ui/notices";
import { withStorage } from "../ui/storage";

const prefix = "lakeglass.view.";
const formatVersion = 1;

/** Gives the engine the views that this browser keeps, and from then on keeps the two in step. */
export function keepViews(views: Views): void {
  const keys = (withStorage((storage) => Object.keys(storage)) ?? []).filter((key) => key.startsWith(prefix));
  for (const key of keys) load(views, key);
  const foreign = keys.filter((key) => read(key) === "foreign").length;
  if (foreign > 0) showWarning(`This browser holds ${plural(foreign, "saved view")} that this release cannot read. A newer Lakeglass may; nothing was changed.`);

  views.onEdit = (change) => save(views, change);
  addEventListener("storage", ({ key }) => {
    // No key means that all were cleared.
    const changed = key === null ? views.all.map(({ name }) => keyOf(name)) : [key];
    for (const each of changed) if (each.startsWith(prefix)) load(views, each);
  });
}

function keyOf(name: string): string {
  return prefix + viewKey(name);
}

/** A temporary view stands in front of a saved one of its name. */
function load(views: Views, key: string): void {
  const [saved, present] = [read(key), views.get(key.slice(prefix.length))];
  if (present?.temporary || saved === "foreign") return;
  if (saved) views.apply({ removed: [], added: [saved] });
  else if (present) views.apply({ removed: [present], added: [] });
}

function read(key: string): ViewDefinition | "foreign" | undefined {
  const text = withStorage((storage) => storage.getItem(key));
  if (typeof text !== "string") return undefined;
  try {
    const { format, name, columns, query } = JSON.parse(text) as Record<string, unknown>;
    const areNames = Array.isArray(columns) && columns.every((column) => typeof column === "string");
    if (format !== formatVersion || typeof name !== "string" || keyOf(name) !== key || typeof query !== "string" || !areNames) return "foreign";
    return { name, columns, query, temporary: false };
  } catch {
    return "foreign";
  }
}

function save(views: Views, { removed, added }: ViewChange): void {
  for (const { name, temporary } of removed) {
    if (views.get(name)) continue;
    if (temporary) load(views, keyOf(name));
    else if (read(keyOf(name)) !== "foreign") withStorage((storage) => storage.removeItem(keyOf(name)));
  }
  for (const view of added) {
    const obstacle = view.temporary ? null : write(view);
    if (obstacle) showWarning(`The view ${view.name} will ${typeof read(keyOf(view.name)) === "object" ? "have its old query" : "be gone"} after a reload: ${obstacle}.`);
  }
}

/** Returns what stood in the way, if anything did. */
function write({ name, columns, query }: ViewDefinition): string | null {
  if (read(keyOf(name)) === "foreign") return "a newer Lakeglass has saved a view of that name";
  const written = withStorage((storage) => {
    storage.setItem(keyOf(name), JSON.stringify({ format: formatVersion, name, columns, query }));
    return true;
  });
  return written ? null : "the browser's storage for this site is blocked or full";
}
