import type { Place } from "../grid/keys";
import { element, iconButton, setAttribute } from "../ui/dom";
import { showError } from "../ui/notices";
import type { Answer } from "./answer";
import type { RowPanel, RowPanelEvents } from "./row-panel";
import type { RowSource } from "./row-source";

export interface RowDockEvents extends RowPanelEvents {
  /** The toggle has been pressed while the panel was closed. */
  onAsked(): void;
  /** The panel has taken its room from the grid. */
  onOpened(): void;
}

/** Holds the row panel, whose code loads when it is first opened. */
export class RowDock {
  readonly element = element("div", { class: "row-dock" });
  readonly toggle: HTMLElement;
  open = false;
  private panel: Promise<RowPanel> | undefined;
  private shown: string | null = null;

  constructor(private readonly events: RowDockEvents) {
    this.toggle = iconButton("panel", "Row panel", () => {
      if (this.open) events.onClose();
      else events.onAsked();
    });
    setAttribute(this.toggle, "aria-pressed", false);
  }

  show(answer: Answer, place: Place, source: RowSource | null): void {
    const key = `${place.row} ${place.column}`;
    if (key === this.shown) return;
    this.setOpen(true, key);
    this.panel ??= import("./row-panel").then(({ RowPanel }) => {
      const panel = new RowPanel(this.events);
      this.element.append(panel.element);
      return panel;
    });
    this.panel.then(
      (panel) => {
        if (this.shown !== key) return;
        const opening = panel.element.hidden;
        panel.show(answer, place, source);
        if (opening) this.events.onOpened();
      },
      (error: unknown) => {
        this.panel = undefined;
        this.hide();
        showError(error);
      },
    );
  }

  hide(): void {
    this.setOpen(false, null);
    this.panel?.then((panel) => panel.hide(), () => undefined);
  }

  private setOpen(open: boolean, shown: string | null): void {
    [this.open, this.shown] = [open, shown];
    setAttribute(this.toggle, "aria-pressed", open);
  }
}
