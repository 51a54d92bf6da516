import { element, iconButton } from "../ui/dom";
import { showModal } from "../ui/modal";
import { tabInFront } from "../ui/tabs";
import { keyCaps } from "./keys";
import { offeredCommands } from "./registry";
import { byGroup } from "./search";

export function showShortcuts(): void {
  if (document.querySelector("dialog.shortcuts[open]")) return;
  const groups = byGroup(offeredCommands().filter(({ keys }) => keys !== undefined), ["Page", "Go to", tabInFront()]);
  const sections = Array.from(groups, ([group, commands]) => {
    const rows = commands.map(({ label, keys = "" }) => element("div", {}, element("dt", {}, label), element("dd", {}, keyCaps(keys))));
    return element("section", {}, element("h3", {}, group), element("dl", {}, ...rows));
  });
  const head = element("header", {}, element("h2", {}, "Keyboard shortcuts"), iconButton("close", "Close", () => dialog.close()));
  const body = element("div", { class: "shortcut-groups", tabindex: 0, role: "group", "aria-label": "Shortcuts" }, element("div", {}, ...sections));
  const dialog = showModal("shortcuts", "Keyboard shortcuts", head, body);
}
