import { type Command, offerCommands } from "../commands/registry";
import type { MenuItem } from "../ui/popover";

/** What an explorer can do now. An action that does not apply is undefined. */
export interface Abilities {
  actions: Partial<Record<Action, (() => void) | undefined>>;
  /** For the active column. */
  column: { name: string; items: MenuItem[] } | null;
}

const listed = {
  search: ["Search all columns", "Mod+F"],
  findColumn: ["Go to a column", "Mod+J"],
  goToRow: ["Go to a row", "Mod+G"],
  rowPanel: ["Show or hide the row panel"],
  filter: ["Filter the rows"],
  sort: ["Sort the rows"],
  group: ["Group the rows"],
  aggregate: ["Add an aggregate to the groups"],
  pivot: ["Pivot the groups"],
  columns: ["Choose the columns to show"],
  clear: ["Clear the view"],
  editSql: ["Edit the view as SQL"],
  rowHistory: ["Show the row's history"],
  export: ["Export the rows"],
  copy: ["Copy the selection", "Mod+C"],
  selectAll: ["Select all cells", "Mod+A"],
  selectRows: ["Select whole rows", "Shift+Space"],
  selectColumns: ["Select whole columns", "Ctrl+Space"],
  widen: ["Widen the column", "+"],
  narrow: ["Narrow the column", "-"],
  fit: ["Fit the column to its values", "="],
} satisfies Record<string, [label: string, keys?: string]>;

export type Action = keyof typeof listed;

const gridKeys: [label: string, keys: string][] = [
  ["Extend the selection", "Shift+Arrow"],
  ["Go to the edge", "Mod+Arrow"],
  ["Go to the first column", "Home"],
  ["Go to the last column", "End"],
  ["Go to the first cell", "Mod+Home"],
  ["Go to the last cell", "Mod+End"],
  ["Go a screen up", "PageUp"],
  ["Go a screen down", "PageDown"],
  ["Go a screen left", "Alt+PageUp"],
  ["Go a screen right", "Alt+PageDown"],
  ["Move the column left", "Alt+Shift+Left"],
  ["Move the column right", "Alt+Shift+Right"],
  ["Open the row panel, or sort by a header", "Enter"],
  ["Open the cell's or the column's menu", "Alt+Down"],
  ["Close the panel, unselect, or cancel the work", "Escape"],
];

const byLetter: Record<string, Action> = { f: "search", j: "findColumn", g: "goToRow" };

const explorers = new WeakMap<Element, () => Abilities>();

/** Offers an explorer's actions while it is in sight, and listens for the keys that work anywhere inside it. */
export function offerAbilities(explorer: HTMLElement, abilities: () => Abilities): void {
  explorers.set(explorer, abilities);
  explorer.addEventListener("keydown", (event) => {
    const action = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey ? byLetter[event.key] : undefined;
    const run = action && abilities().actions[action];
    if (!run) return;
    event.preventDefault();
    run();
  });
}

offerCommands((): Command[] => {
  const front = [...document.querySelectorAll(".explorer")].find((each) => each.checkVisibility({ visibilityProperty: true }));
  const { actions, column } = (front && explorers.get(front)?.()) ?? { actions: {}, column: null };
  return [
    ...(Object.keys(listed) as Action[]).map((action): Command => {
      const [label, keys]: [string, string?] = listed[action];
      const run = actions[action];
      return { group: "Data", label, ...(keys && { keys }), ...(run && { run }) };
    }),
    ...gridKeys.map(([label, keys]) => ({ group: "Data", label, keys })),
    ...(column?.items.map(({ label, run }) => ({ group: `Column ${column.name}`, label, run })) ?? []),
  ];
});
