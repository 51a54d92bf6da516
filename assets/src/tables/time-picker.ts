import { element } from "../ui/dom";
import { showPopover } from "../ui/popover";

/** An RFC 3339 time in UTC, as the page shows it. */
export function readableTime(time: string): string {
  return time.replace("T", " ").replace("Z", " UTC");
}

/** Gives milliseconds since 1970, which is as fine as a commit's time is, or NaN. */
function parseTime(text: string): number {
  const parts = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d(?:\.\d+)?)?)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?$/i.exec(text.trim());
  if (!parts) return NaN;
  const [, date = "", minutes = "00:00", seconds = ":00", offsetHours = "+00", offsetMinutes = "00"] = parts;
  // Browsers take February 30 for a day in March.
  if (new Date(date).getUTCDate() !== Number(date.slice(8))) return NaN;
  return Date.parse(`${date}T${minutes}${seconds.slice(0, 7)}${offsetHours}:${offsetMinutes}`);
}

/** The field takes text, so that a time can be pasted from a log or a cell. */
export function pickTime(start: string, anchor: DOMRect, onPick: (milliseconds: number) => void): void {
  const field = element("input", { required: true, autocomplete: "off", spellcheck: "false", "aria-label": "Time", placeholder: "2026-01-31 09:00:00", value: start });
  const form = element(
    "form",
    { class: "time-picker", role: "dialog", "aria-label": "Go to a time" },
    element("h2", {}, "The table as it was at"),
    field,
    element("p", { class: "hint" }, "In UTC, unless it ends in an offset. A date alone is the start of that day."),
    element("button", { class: "button primary" }, "Go"),
  );
  field.addEventListener("input", () => field.setCustomValidity(Number.isNaN(parseTime(field.value)) ? "Enter a time such as 2026-01-31 09:00:00." : ""));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    close();
    onPick(parseTime(field.value));
  });
  const close = showPopover(form, anchor);
  field.select();
}
