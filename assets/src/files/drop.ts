import { byId } from "../ui/dom";
import { acceptPastes } from "./paste";
import { type Openable, openableItems } from "./sources";

/** Makes the whole window a target for drops and pastes. */
export function acceptDrops(onDrop: (dropped: Openable[]) => void): void {
  acceptPastes(onDrop);
  const veil = byId("drop-veil", HTMLElement);
  const carriesFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  for (const type of ["dragenter", "dragover"] as const) {
    addEventListener(type, (event) => {
      if (!carriesFiles(event)) return;
      event.preventDefault();
      if (event.dataTransfer) event.dataTransfer.dropEffect = "copy";
      veil.hidden = false;
    });
  }
  veil.addEventListener("dragleave", () => (veil.hidden = true));
  // A drag that ends before it reaches the veil sends it no dragleave.
  veil.addEventListener("pointermove", () => (veil.hidden = true));
  addEventListener("drop", (event) => {
    veil.hidden = true;
    if (!event.dataTransfer || !carriesFiles(event)) return;
    event.preventDefault();
    onDrop(openableItems(event.dataTransfer));
  });
}
