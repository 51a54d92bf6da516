import { element } from "../ui/dom";

export const isMac = /Mac|iPhone|iPad/.test(navigator.userAgent);

const macNames: Record<string, string> = { Mod: "⌘", Alt: "⌥", Shift: "⇧" };

/** The keys of "Mod+Shift+F", as this system names them. */
function keyNames(keys: string): string[] {
  return keys.split(/(?<=.)\+/).map((key) => (isMac ? (macNames[key] ?? key) : key.replace(/\bMod\b/, "Ctrl")));
}

export function keyCaps(keys: string): HTMLElement {
  return element("span", { class: "keys" }, ...keyNames(keys).map((name) => element("kbd", {}, name)));
}
