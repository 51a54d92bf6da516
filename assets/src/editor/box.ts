import type { Engine } from "../engine/types";
import type { Catalog } from "../tables/catalog";
import { element } from "../ui/dom";
import { showWarning } from "../ui/notices";
import type { Editor, Sheet } from "./sheet";

export interface BoxEvents {
  /** The user has changed the sheet's text. */
  onEdit: () => void;
  /** A check has found a fault in it. */
  onFault: () => void;
}

/** Where SQL is typed: a plain text area until the code editor has loaded, and for good if that fails. */
export class SqlBox implements Editor {
  private readonly area = element("textarea", { "aria-label": "SQL statement", spellcheck: "false", autocapitalize: "off", autocomplete: "off" });
  readonly element = element("div", { id: "sql", class: "sql-box", "data-field": true }, this.area);
  private sheet: Sheet = { text: "", selection: { start: 0, end: 0 }, fault: null };
  private code: (Editor & { rest(): void }) | null = null;

  constructor(private readonly events: BoxEvents) {
    for (const type of ["keydown", "blur"]) this.area.addEventListener(type, this.noteSelection);
    this.area.addEventListener("input", () => {
      Object.assign(this.sheet, { text: this.area.value, fault: null });
      this.noteSelection();
      events.onEdit();
    });
  }

  async loadCodeEditor(engine: Engine, catalog: Catalog): Promise<void> {
    const module = await import("./code-editor").catch(() => null);
    if (!module) {
      showWarning("The SQL editor could not be downloaded, so there is no completion until the page is reloaded. Statements still run.");
      return;
    }
    this.noteSelection();
    const focused = document.activeElement === this.area;
    this.area.removeEventListener("blur", this.noteSelection);
    this.area.remove();
    this.code = new module.CodeEditor(this.element, this.sheet, engine, catalog, this.events);
    if (focused) this.code.focus();
  }

  show(sheet: Sheet): void {
    this.sheet = sheet;
    if (this.code) {
      this.code.show(sheet);
      return;
    }
    if (this.area.value !== sheet.text) this.area.value = sheet.text;
    this.area.setSelectionRange(sheet.selection.start, sheet.selection.end);
  }

  focus(): void {
    (this.code ?? this.area).focus();
  }

  /** Ends completion and checking until the next edit. */
  rest(): void {
    this.code?.rest();
  }

  private readonly noteSelection = (): void => {
    this.sheet.selection = { start: this.area.selectionStart, end: this.area.selectionEnd };
  };
}
