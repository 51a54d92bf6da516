import { byId, element, iconButton } from "../ui/dom";
import { Branch, type TreeControl } from "./branch";

/** Spark's section of the sidebar. It starts folded, so that loading the page asks nothing of the cluster. */
export class Tree {
  readonly root: Branch;

  constructor(private readonly control: TreeControl, allowsWrites: boolean) {
    this.root = new Branch("Spark", [], control);
    const mode = element("span", { class: allowsWrites ? "badge caution" : "hint" }, allowsWrites ? "Writes allowed" : "Read-only");
    const head = element("header", {}, element("h3", {}, this.root.toggle), mode, iconButton("refresh", "List Spark's tables again", () => this.refresh()));
    const section = element("section", { class: "profile spark", "aria-label": "Spark" }, head, this.root.body);
    section.addEventListener("keydown", (event) => moveInSection(section, event));
    byId("profiles", HTMLElement).prepend(section);
    document.body.toggleAttribute("data-profiles", true);
  }

  refresh(): void {
    this.control.catalogs.forget();
    this.root.refresh();
  }
}

function moveInSection(section: HTMLElement, event: KeyboardEvent): void {
  const focused = event.target as HTMLElement;
  const stops = [...section.querySelectorAll<HTMLElement>(".spark-entry, input")].filter((each) => each.checkVisibility());
  const at = stops.indexOf(focused);
  if (at < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
  const parent = focused.closest(".spark-branch")?.parentElement?.querySelector<HTMLElement>(".spark-entry");
  const alongRows: Record<string, () => void> = {
    Home: () => stops[0]?.focus(),
    End: () => stops.at(-1)?.focus(),
    ArrowRight: () => {
      if (focused.ariaExpanded === "false") focused.click();
      else if (focused.ariaExpanded) stops[at + 1]?.focus();
    },
    ArrowLeft: () => (focused.ariaExpanded === "true" ? focused.click() : parent?.focus()),
  };
  const moves: Record<string, () => void> = {
    ArrowDown: () => stops[at + 1]?.focus(),
    ArrowUp: () => stops[at - 1]?.focus(),
    ...(focused instanceof HTMLInputElement ? {} : alongRows),
  };
  const move = moves[event.key];
  if (!move) return;
  event.preventDefault();
  move();
}
