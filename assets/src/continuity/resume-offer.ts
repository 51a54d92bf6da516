import { button, element, fill, icon, iconButton } from "../ui/dom";
import { formatCount } from "../ui/format";
import type { SavedWorkspace } from "./stored";

const maxNamed = 4;

/** Offers an earlier visit's tables, on the landing page or in the sidebar. Returns the way to withdraw the offer. */
export function offerToResume({ tables }: SavedWorkspace, onResume: () => void, onForget: () => void): () => void {
  const slots = [...document.querySelectorAll<HTMLElement>(".resume")];
  const withdraw = (): void => {
    for (const slot of slots) slot.hidden = true;
  };
  const answer = (act: () => void) => (): void => {
    withdraw();
    act();
  };
  const more = tables.length - maxNamed;
  const names = tables.slice(0, maxNamed).map(({ name }) => name).join(", ") + (more > 0 ? ` and ${formatCount(more)} more` : "");
  for (const slot of slots) {
    const text = element("div", {}, element("h2", {}, "Pick up where you left off"), element("p", {}, names));
    fill(slot, icon("history"), text, button({ class: "button primary small" }, answer(onResume), "Reopen"), iconButton("close", "Forget these tables", answer(onForget)));
    slot.hidden = false;
  }
  return withdraw;
}
