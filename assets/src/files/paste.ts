import { isInField } from "../ui/dom";
import { showNote } from "../ui/notices";
import { type Openable, openableFile, openableItems } from "./sources";

/** Opens files or text that are pasted anywhere. A field keeps the text that is pasted into it. */
export function acceptPastes(onPaste: (pasted: Openable[]) => void): void {
  addEventListener("paste", (event) => {
    const data = event.clipboardData;
    if (!data) return;
    const text = data.getData("text/plain");
    // A spreadsheet adds a picture of the range, and a file manager adds the files' names.
    const hasFiles = [...data.files].some((file) => text === "" || !file.type.startsWith("image/"));
    if (!hasFiles && (isInField(event) || text.trim() === "")) return;
    event.preventDefault();
    if (hasFiles) onPaste(openableItems(data));
    else if (/^[[{]|[\t\r\n]/.test(text.trim())) onPaste([openableFile(new File([text], isRange(data) ? "pasted.tsv" : "pasted.txt"))]);
    else showNote("The pasted text is a single line, so no table was opened. Paste a range from a spreadsheet, CSV or JSON.");
  });
}

/** A range is separated by tabs, even if it has one column, with commas in it. */
function isRange(data: DataTransfer): boolean {
  return /<table/i.test(data.getData("text/html"));
}
