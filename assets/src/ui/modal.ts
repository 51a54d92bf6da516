import { element } from "./dom";

/** Shows a dialog until Escape or a click outside it. Closing gives the focus back to where it was. */
export function showModal(className: string, label: string, ...content: Node[]): HTMLDialogElement {
  const dialog = element("dialog", { class: `modal ${className}`, "aria-label": label }, ...content);
  // The content fills the dialog, so only a press on the backdrop has the dialog itself as its target.
  dialog.addEventListener("mousedown", (event) => {
    if (event.target !== dialog) return;
    event.preventDefault();
    dialog.close();
  });
  // Escape also cancels work, and here it is meant for the dialog alone.
  dialog.addEventListener("keydown", (event) => {
    if (event.key === "Escape") event.stopPropagation();
  });
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
