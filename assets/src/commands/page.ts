import { pick } from "../files/pickers";
import type { Profiles } from "../shares/profiles";
import { byId, isInField } from "../ui/dom";
import { showError } from "../ui/notices";
import { tabLabel, tabNames } from "../ui/tabs";
import type { Workspace } from "../workspace";
import { isMac, keyCaps } from "./keys";
import { type Command, offerCommands } from "./registry";

const togglePalette = (): void => void import("./palette").then((palette) => palette.togglePalette()).catch(showError);
const showShortcuts = (): void => void import("./shortcuts").then((shortcuts) => shortcuts.showShortcuts()).catch(showError);

/** Offers what belongs to no one tab, and listens for the keys that work anywhere. */
export function offerPageCommands(workspace: Workspace, profiles: Profiles, guest: boolean): void {
  offerCommands(() => [...tabCommands(workspace), ...(guest ? [] : tableCommands(workspace, profiles)), ...buttonCommands("Versions", "#versions"), ...pageCommands(workspace)]);
  for (const opener of document.querySelectorAll("[data-opens-palette]")) opener.addEventListener("click", togglePalette);
  document.querySelector(".palette-opener")?.append(keyCaps("Mod+K"));
  addEventListener("keydown", (event) => {
    const action = event.defaultPrevented ? undefined : actionFor(event, workspace);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

function actionFor(event: KeyboardEvent, workspace: Workspace): (() => void) | undefined {
  const { key, code, altKey, shiftKey, ctrlKey, metaKey } = event;
  if (key === "k" && (isMac ? metaKey : ctrlKey) && !altKey) return togglePalette;
  if (ctrlKey || metaKey || document.querySelector("dialog[open]")) return undefined;
  if (key === "?" && !isInField(event)) return showShortcuts;
  // On a Mac these keys type characters that SQL needs.
  if (!altKey || shiftKey || (isMac && isInField(event)) || !workspace.catalog.chosen) return undefined;
  const tab = tabNames.find((_, index) => code === `Digit${index + 1}`);
  return tab && (() => workspace.bringForward(tab));
}

function tabCommands(workspace: Workspace): Command[] {
  return tabNames.map((tab, index) => ({ group: "Go to", label: `${tabLabel(tab)} tab`, keys: `Alt+${index + 1}`, run: workspace.catalog.chosen ? () => workspace.bringForward(tab) : undefined }));
}

function tableCommands(workspace: Workspace, profiles: Profiles): Command[] {
  const { tables, views, chosen } = workspace.catalog;
  const group = "Tables";
  const unopened = profiles.all.flatMap((profile) => profile.tables ?? []).filter(({ name }) => !workspace.catalog.table(name));
  const urlButton = [...document.querySelectorAll<HTMLElement>("[data-opens-url]")].find((each) => each.checkVisibility());
  return [
    ...[...tables, ...views.all].filter((table) => table !== chosen).map(({ name }) => ({ group, label: `Show ${name}`, run: () => workspace.showTable(name) })),
    { group, label: "Open files…", run: () => pick("open-files") },
    { group, label: "Open a folder…", run: () => pick("open-folder") },
    { group, label: "Open a URL…", run: () => urlButton?.click() },
    { group, label: "Open the sample", run: () => byId("open-sample", HTMLElement).click() },
    ...(chosen && !chosen.view ? [{ group, label: `Close ${chosen.name}`, run: () => workspace.close(chosen.name) }] : []),
    ...unopened.map((table) => ({ group: "Shared tables", label: `Show ${table.name}`, run: () => void profiles.show(table).catch(showError) })),
    { group: "In the list of tables", label: "Move between tables and columns", keys: "↑ ↓" },
    { group: "In the list of tables", label: "Unfold or fold a table's columns", keys: "→ ←" },
    { group: "In the list of tables", label: "Close the table", keys: "Delete" },
  ];
}

/** A command for each button that is on show and in use. */
function buttonCommands(group: string, within: string): Command[] {
  const buttons = [...document.querySelectorAll<HTMLElement>(`${within} button:not([aria-disabled=true], [aria-pressed=true])`)].filter((each) => each.checkVisibility());
  return buttons.map((each) => ({ group, label: each.title || each.textContent, run: () => each.click() }));
}

function pageCommands(workspace: Workspace): Command[] {
  const group = "Page";
  return [
    ...(workspace.catalog.chosen ? [{ group, label: "Copy link…", run: () => byId("copy-link", HTMLElement).click() }] : []),
    ...buttonCommands(group, "#theme"),
    { group, label: "Commands", keys: "Mod+K" },
    { group, label: "Keyboard shortcuts", keys: "?", run: showShortcuts },
  ];
}
