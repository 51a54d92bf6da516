import { showConfirmation, showError } from "./notices";

export function copy(text: string | Promise<string | null>): void {
  write(text).catch(showError);
}

async function write(text: string | Promise<string | null>): Promise<void> {
  if (!isSecureContext) throw new Error("The browser allows copying only on https and localhost pages.");
  await navigator.clipboard.writeText((await text) ?? "");
  showConfirmation("Copied");
}
