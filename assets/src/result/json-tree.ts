import { button, element } from "../ui/dom";
import { formatCount, plural } from "../ui/format";
import { imageView } from "./bytes";

const membersAtOnce = 100;
const leafCharacters = 300;
const mostLeafCharacters = 100_000;
/** Branches open by themselves until about this many lines show. */
const linesUnasked = 60;

export function isBranch(json: string): boolean {
  return /^[[{]\s*[^\s\]}]/.test(json);
}

/** A tree of valid JSON text. It only cuts the text: parsing would round large numbers and drop repeated keys. */
export function jsonTree(json: string): HTMLElement {
  return element("div", { class: "json-tree" }, memberList(json, memberBounds(json), { lines: linesUnasked }));
}

/** The places of a branch's brackets, and of the commas between its members. */
function memberBounds(json: string): number[] {
  const bounds = [0];
  for (let at = 1, depth = 0; at < json.length - 1; at++) {
    const character = json[at];
    if (character === '"') at = endOfString(json, at);
    else if (character === "[" || character === "{") depth++;
    else if (character === "]" || character === "}") depth--;
    else if (character === "," && depth === 0) bounds.push(at);
  }
  bounds.push(json.length - 1);
  return bounds;
}

function endOfString(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let slashes = 0;
    while (json[quote - 1 - slashes] === "\\") slashes++;
    if (slashes % 2 === 0) return quote;
  }
  return json.length;
}

function memberList(json: string, bounds: number[], room: { lines: number }): HTMLElement {
  const list = element("ul");
  const count = bounds.length - 1;
  const addFrom = (first: number): void => {
    const end = Math.min(count, first + membersAtOnce);
    room.lines -= end - first;
    for (let index = first; index < end; index++) {
      const text = json.slice((bounds[index] ?? 0) + 1, bounds[index + 1]).trim();
      const keyEnd = json.startsWith("{") ? endOfString(text, 0) : -1;
      const label = keyEnd < 0 ? element("span", { class: "json-index" }, String(index)) : element("span", { class: "json-key" }, text.slice(1, Math.min(keyEnd, leafCharacters)) || '""');
      list.append(member(label, keyEnd < 0 ? text : text.slice(text.indexOf(":", keyEnd) + 1).trim(), room));
    }
    if (end === count) return;
    list.append(element("li", {}, expander(`${formatCount(count - end)} more`, (self) => {
      self.parentElement?.remove();
      addFrom(end);
    })));
  };
  addFrom(0);
  return list;
}

/** A button that goes when it is pressed, and leaves the focus in its list. */
function expander(label: string, expand: (self: HTMLElement) => void): HTMLElement {
  return button({ class: "link" }, (self) => {
    const list = self.closest("ul");
    list?.setAttribute("tabindex", "-1");
    list?.focus({ preventScroll: true });
    expand(self);
  }, label);
}

function member(label: HTMLElement, json: string, room: { lines: number }): HTMLElement {
  if (!isBranch(json)) return element("li", {}, label, " ", leaf(json), json.startsWith('"') && imageView(json.slice(1, -1))?.());
  const bounds = memberBounds(json);
  const count = bounds.length - 1;
  const branch = element("details", {}, element("summary", {}, label, " ", element("span", { class: "hint" }, plural(count, json.startsWith("{") ? "field" : "item"))));
  const fillOnce = (): void => {
    if (branch.childElementCount === 1) branch.append(memberList(json, bounds, room));
  };
  // Each level scans its text again, so a large value opens only by hand.
  branch.open = count <= room.lines && json.length < mostLeafCharacters;
  if (branch.open) fillOnce();
  branch.addEventListener("toggle", fillOnce);
  return element("li", {}, branch);
}

function leaf(json: string): HTMLElement {
  const made = element("span", { class: json.startsWith('"') ? "json-string" : /^[-\d]/.test(json) ? "json-number" : "json-word" });
  const cut = (length: number): string => (json.length > length ? json.slice(0, length) + "…" : json);
  const shown = imageView(json.slice(1, 100)) ? 32 : leafCharacters;
  made.append(cut(shown));
  if (json.length > shown) made.append(" ", expander(plural(json.length - 2, "character"), () => made.replaceChildren(cut(mostLeafCharacters))));
  return made;
}
