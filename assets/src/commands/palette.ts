import { element, fill, icon, setAttribute, setText } from "../ui/dom";
import { listNote } from "../ui/format";
import { showModal } from "../ui/modal";
import { tabInFront } from "../ui/tabs";
import { keyCaps } from "./keys";
import { type Command, offeredCommands } from "./registry";
import { byGroup, findCommands } from "./search";

const maxListed = 100;

export function togglePalette(): void {
  const open = document.querySelector<HTMLDialogElement>("dialog.modal[open]");
  open?.close();
  if (!open?.matches(".palette")) new Palette().show();
}

/** Finds and runs any command that applies now. */
class Palette {
  private readonly commands = [...byGroup(offeredCommands().filter(({ run }) => run), [tabInFront(), "Tables", "Go to"]).values()].flat();
  private readonly field = element("input", {
    role: "combobox", "aria-label": "Command", "aria-expanded": "true", "aria-controls": "palette-list", "aria-autocomplete": "list",
    placeholder: "Type a command or a table's name", autocomplete: "off", spellcheck: "false",
  });
  private readonly list = element("div", { id: "palette-list", role: "listbox", "aria-label": "Commands" });
  private readonly note = element("p", { class: "hint", role: "status" });
  private dialog: HTMLDialogElement | undefined;
  private found: Command[] = [];
  private active = 0;

  show(): void {
    this.field.addEventListener("input", () => this.search());
    this.field.addEventListener("keydown", (event) => this.takeKey(event));
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
    this.dialog = showModal("palette", "Commands", element("header", {}, icon("search"), this.field), this.list, this.note);
    this.search();
  }

  private search(): void {
    const all = findCommands(this.commands, this.field.value);
    this.found = all.slice(0, maxListed);
    fill(this.list, ...this.found.map((command, index) => this.option(command, index)));
    this.list.hidden = all.length === 0;
    this.field.ariaExpanded = String(all.length > 0);
    setText(this.note, listNote(all.length, maxListed, "No command matches. A tab has its own, once it is in front."));
    this.activate(0);
  }

  private option(command: Command, index: number): HTMLElement {
    const { label, group, keys } = command;
    const option = element("div", { id: `palette-option-${index}`, role: "option", "aria-selected": "false" }, element("span", { class: "label" }, label), " ", element("span", { class: "hint" }, group), keys !== undefined && keyCaps(keys));
    option.addEventListener("pointermove", () => this.activate(index));
    option.addEventListener("click", () => this.run(command));
    return option;
  }

  private activate(index: number): void {
    this.list.children[this.active]?.setAttribute("aria-selected", "false");
    this.active = index;
    const option = this.list.children[index];
    option?.setAttribute("aria-selected", "true");
    option?.scrollIntoView({ block: "nearest" });
    setAttribute(this.field, "aria-activedescendant", option?.id ?? null);
  }

  private takeKey(event: KeyboardEvent): void {
    const { length } = this.found;
    const command = this.found[this.active];
    if (!command || event.isComposing) return;
    if (event.key === "Enter") this.run(command);
    else if (event.key === "ArrowDown") this.activate((this.active + 1) % length);
    else if (event.key === "ArrowUp") this.activate((this.active + length - 1) % length);
    else return;
    event.preventDefault();
  }

  /** The focus goes back first, so that the command acts as if its keys had been pressed there. */
  private run({ run }: Command): void {
    this.dialog?.close();
    run?.();
  }
}
