import { byId } from "../ui/dom";
import { DroppedFolder } from "./dropped-folder";
import { type Openable, openableFile, openableFolder } from "./sources";

/** Makes the whole window a drop target. */
export function acceptDrops(onDrop: (dropped: Openable[]) => void): void {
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
    onDrop([...event.dataTransfer.items].flatMap(readItem));
  });
}

/** Items can be read only during the drop event. */
function readItem(item: DataTransferItem): Openable[] {
  const entry = item.webkitGetAsEntry();
  if (entry?.isDirectory) return [openableFolder(new DroppedFolder(entry as FileSystemDirectoryEntry))];
  const file = item.getAsFile();
  return file ? [openableFile(file)] : [];
}
