type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

/** Makes an element. Strings become text nodes, so data can never turn into markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) made.setAttribute(name, value === true ? "" : String(value));
  }
  fill(made, ...children);
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
}

/** One of the icons in the shell's sprite. */
export function icon(name: string): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#icon-${name}`);
  return svg;
}

export function button(attributes: Attributes, onClick: (self: HTMLButtonElement) => void, ...children: Child[]): HTMLButtonElement {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", () => onClick(made));
  return made;
}

export function iconButton(name: string, label: string, onClick: (self: HTMLButtonElement) => void): HTMLButtonElement {
  return button({ class: "icon-button", "aria-label": label, title: label }, onClick, icon(name));
}

export function searchField(label: string, placeholder = label): HTMLInputElement {
  return element("input", { type: "search", placeholder, "aria-label": label, autocomplete: "off", spellcheck: "false" });
}

/** A guest has one table, and leaves nothing in the browser. */
export function isGuest(): boolean {
  return document.body.hasAttribute("data-guest");
}

/** A part of the shell. */
export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** An address that the shell states. */
export function assetUrl(name: string): string {
  return new URL(document.body.getAttribute(`data-${name}`) ?? "", document.baseURI).href;
}

/** Whether what is typed or pasted belongs to a field. `data-field` marks the host of one in a shadow root. */
export function isInField({ target }: Event): boolean {
  return target instanceof Element && target.closest("input, textarea, select, dialog, [data-field]") !== null;
}

/** Writes only on a change: an equal write would still cost a layout. */
export function setText(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

export function setAttribute(target: Element, name: string, value: string | number | boolean | null): void {
  if (value === null) target.removeAttribute(name);
  else if (target.getAttribute(name) !== String(value)) target.setAttribute(name, String(value));
}

/** Returns a function that runs `work` before the next paint, once however often it is called. */
export function oncePerFrame(work: () => void): () => void {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      work();
    });
  };
}
