import { isAbort } from "../errors";
import { byId } from "../ui/dom";
import { showError } from "../ui/notices";
import { type Openable, openableFiles, openableHandle } from "./sources";

const pickers = ["open-files", "open-folder"] as const;

/** The id of an input that picks files or a folder. */
export type Picker = (typeof pickers)[number];

let deliver: (picked: Openable[]) => void = () => undefined;

export function acceptPicks(onPick: (picked: Openable[]) => void): void {
  deliver = onPick;
  for (const id of pickers) {
    const input = byId(id, HTMLInputElement);
    input.addEventListener("change", () => {
      onPick(openableFiles(input.files ?? []));
      // Otherwise choosing the same file again would not count as a change.
      input.value = "";
    });
    for (const opener of document.querySelectorAll(`[data-picker=${id}]`)) opener.addEventListener("click", () => pick(id));
  }
}

/**
 * For files it prefers the dialog that gives handles, since an input's files can be neither kept nor read again once they have changed.
 * A folder's handle would leave some of its files out, with no way to tell.
 */
export function pick(id: Picker): void {
  const useInput = (): void => byId(id, HTMLElement).click();
  const picked = id === "open-files" ? window.showOpenFilePicker?.({ multiple: true }) : undefined;
  if (!picked) useInput();
  picked?.then(
    (handles: FileSystemHandle[]) => Promise.all(handles.map(openableHandle)).then(deliver, showError),
    // A frame of another site may not use that dialog, and a policy can turn it off.
    (error: unknown) => (isAbort(error) ? undefined : useInput()),
  );
}
