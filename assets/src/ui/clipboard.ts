import { showConfirmation, showError } from "./notices";

export function copy(text: string | Promise<string | null>, confirmation = (): string => "Copied"): void {
  write(Promise.resolve(text)).then(() => showConfirmation(confirmation()), showError);
}

/** The clipboard is claimed at once, since a browser allows that only just after a key or a click. */
async function write(text: Promise<string | null>): Promise<void> {
  if (!isSecureContext) throw new Error("The browser allows copying only on https and localhost pages.");
  const blob = text.then((ready) => new Blob([ready ?? ""], { type: "text/plain" }));
  const written = "ClipboardItem" in window ? navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]) : text.then((ready) => navigator.clipboard.writeText(ready ?? ""));
  // The text's own failure says more than the clipboard's.
  await Promise.allSettled([blob, written]);
  await blob;
  await written;
}
