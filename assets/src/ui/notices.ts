import { asError, isAbort } from "../errors";
import { button, byId, element, icon, iconButton } from "./dom";

const confirmationMs = 1600;
const readingMsPerCharacter = 60;

function post(notice: HTMLElement): void {
  byId("notices", HTMLElement).append(notice);
}

function postUntilDismissed(notice: HTMLElement): void {
  notice.append(iconButton("close", "Dismiss", () => notice.remove()));
  post(notice);
}

/** Replaces an alert of the same kind that says the same. */
function postAlert(kind: "failure" | "caution", text: HTMLElement): void {
  for (const earlier of document.querySelectorAll(`.notice.${kind}`)) {
    if (earlier.textContent === text.textContent) earlier.remove();
  }
  postUntilDismissed(element("div", { class: `notice ${kind}`, role: "alert" }, icon("alert"), text));
}

/** Shows a failure until the user dismisses it. Cancelled work is not a failure. */
export function showError(error: unknown): void {
  if (!isAbort(error)) postAlert("failure", element("p", {}, asError(error).message));
}

/** Shows what is amiss with something that worked in part, until the user dismisses it. */
export function showWarning(...sentences: string[]): void {
  postAlert("caution", element("div", {}, ...sentences.map((sentence) => element("p", {}, sentence))));
}

/** Asks a question, until the user takes the action or dismisses it. */
export function offerAction(question: string, label: string, act: () => void): void {
  const accept = (): void => {
    notice.remove();
    act();
  };
  const notice = element("div", { class: "notice caution", role: "alert" }, icon("alert"), element("p", {}, question), button({ class: "button small" }, accept, label));
  postUntilDismissed(notice);
}

/** Shows a remark until the user dismisses it. */
export function showNote(message: string): void {
  postUntilDismissed(element("div", { class: "notice", role: "status" }, icon("info"), element("p", {}, message)));
}

/** Says what was done, with a way to take it back, until the user dismisses it. */
export function offerUndo(message: string, undo: () => void): void {
  const takeBack = (): void => {
    notice.remove();
    try {
      undo();
    } catch (error) {
      showError(error);
    }
  };
  const notice = element("div", { class: "notice", role: "status" }, icon("check"), element("p", {}, message), button({ class: "button small" }, takeBack, "Undo"));
  postUntilDismissed(notice);
}

export function showConfirmation(message: string): void {
  const notice = element("div", { class: "notice", role: "status" }, icon("check"), element("p", {}, message));
  post(notice);
  setTimeout(() => notice.remove(), Math.max(confirmationMs, message.length * readingMsPerCharacter));
}

/** Shows that work is under way. Quick work ends before the notice fades in. */
export async function showUntil<Result>(message: string, work: Promise<Result>, action?: HTMLElement): Promise<Result> {
  const notice = element("div", { class: "notice pending", role: "status" }, element("span", { class: "spinner" }), element("p", {}, message), action);
  post(notice);
  return work.finally(() => notice.remove());
}

/** Runs `work` behind a notice that can cancel it. */
export async function showWhile<Result>(message: string, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  return showUntil(message, work(controller.signal), button({ class: "button small" }, () => controller.abort(), "Cancel"));
}
