import { asError, isAbort } from "../errors";
import { button, byId, element, icon, iconButton } from "./dom";

const confirmationMs = 1600;

function post(notice: HTMLElement): void {
  byId("notices", HTMLElement).append(notice);
}

/** Shows a failure until the user dismisses it. Cancelled work is not a failure. */
export function showError(error: unknown): void {
  if (isAbort(error)) return;
  const { message } = asError(error);
  for (const earlier of document.querySelectorAll(".notice.failure")) {
    if (earlier.textContent === message) earlier.remove();
  }
  const notice = element("div", { class: "notice failure", role: "alert" }, icon("alert"), element("p", {}, message));
  notice.append(
    iconButton("close", "Dismiss", () => notice.remove()),
  );
  post(notice);
}

/** Shows what is amiss with something that worked in part, until the user dismisses it. */
export function showWarning(...sentences: string[]): void {
  const text = element("div", {}, ...sentences.map((sentence) => element("p", {}, sentence)));
  for (const earlier of document.querySelectorAll(".notice.caution")) {
    if (earlier.textContent === text.textContent) earlier.remove();
  }
  const notice = element("div", { class: "notice caution", role: "alert" }, icon("alert"), text);
  notice.append(iconButton("close", "Dismiss", () => notice.remove()));
  post(notice);
}

/** Shows a remark until the user dismisses it. */
export function showNote(message: string): void {
  const notice = element("div", { class: "notice", role: "status" }, icon("info"), element("p", {}, message));
  notice.append(iconButton("close", "Dismiss", () => notice.remove()));
  post(notice);
}

export function showConfirmation(message: string): void {
  const notice = element("div", { class: "notice", role: "status" }, icon("check"), element("p", {}, message));
  post(notice);
  setTimeout(() => notice.remove(), confirmationMs);
}

/** Runs `work` behind a notice that can cancel it. Quick work ends before the notice fades in. */
export async function showWhile<Result>(message: string, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const cancel = button({ class: "button small" }, () => controller.abort(), "Cancel");
  const notice = element("div", { class: "notice pending", role: "status" }, element("span", { class: "spinner" }), element("p", {}, message), cancel);
  post(notice);
  try {
    return await work(controller.signal);
  } finally {
    notice.remove();
  }
}
