import { type Command, offerCommands } from "../commands/registry";
import type { Column } from "../engine/types";
import type { Grid } from "../grid/grid";
import type { StatusLine } from "../result/status-line";
import type { ViewControl } from "./control";
import { columnActions } from "./menus";
import type { Toolbar } from "./toolbar";
import { isPlain, plainView } from "./view";

/** What an explorer's commands act on. */
interface Parts {
  control: ViewControl;
  grid: Grid;
  toolbar: Toolbar;
  status: StatusLine;
  /** Each does its action, while it is in sight. */
  buttons: Partial<Record<Action, HTMLElement>>;
  /** Of the grid. */
  columns(): readonly Column[] | null;
  copy: () => void;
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

type Action = keyof typeof listed;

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

const explorers = new WeakMap<Element, Parts>();

/** Offers an explorer's actions while it is in sight, and listens for the keys that work anywhere inside it. */
export function offerAbilities(explorer: HTMLElement, parts: Parts): void {
  explorers.set(explorer, parts);
  explorer.addEventListener("keydown", (event) => {
    const action = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey ? byLetter[event.key] : undefined;
    const run = action && actionsOf(parts)[action];
    if (!run) return;
    event.preventDefault();
    run();
  });
}

type Run = (() => void) | undefined;

/** An action that does not apply now is undefined. */
function actionsOf(parts: Parts): Partial<Record<Action, Run>> {
  const { control, grid, toolbar, status } = parts;
  const when = (holds: unknown, run: () => void): Run => (holds ? run : undefined);
  const inGrid = (run: () => void): Run => when(parts.columns(), () => {
    grid.element.focus({ preventScroll: true });
    run();
  });
  return {
    ...Object.fromEntries(Object.entries(parts.buttons).map(([name, target]) => [name, when(target.checkVisibility(), () => target.click())])),
    search: when(!toolbar.element.hidden, () => toolbar.askForSearch()),
    goToRow: () => status.askForRow(),
    clear: when(!isPlain(control.view), () => control.change(plainView)),
    copy: inGrid(parts.copy),
    selectAll: inGrid(() => grid.selectAll()),
    selectRows: inGrid(() => grid.extendTo(grid.active, true)),
    selectColumns: inGrid(() => grid.selectColumns()),
    widen: inGrid(() => grid.widen(1)),
    narrow: inGrid(() => grid.widen(-1)),
    fit: inGrid(() => grid.fitWidth(grid.active.column)),
  };
}

function columnCommands(parts: Parts): Command[] {
  const { control, grid } = parts;
  const column = parts.columns()?.[grid.active.column];
  if (!column) return [];
  const items = columnActions(control, column, grid.active.column, () => grid.activeBox()).flat();
  return items.filter((item) => item !== false).map(({ label, run }) => ({ group: `Column ${column.name}`, label, run }));
}

offerCommands((): Command[] => {
  const front = [...document.querySelectorAll(".explorer")].find((each) => each.checkVisibility({ visibilityProperty: true }));
  const parts = front && explorers.get(front);
  const actions = parts ? actionsOf(parts) : {};
  return [
    ...(Object.keys(listed) as Action[]).map((action): Command => {
      const [label, keys]: [string, string?] = listed[action];
      const run = actions[action];
      return { group: "Data", label, keys, run };
    }),
    ...gridKeys.map(([label, keys]) => ({ group: "Data", label, keys })),
    ...(parts ? columnCommands(parts) : []),
  ];
});
