import { pick } from "../files/pickers";
import { hasSpark, spark } from "../spark/access";
import { button, byId, element, fill, icon, iconButton, oncePerFrame } from "../ui/dom";
import { showError, showNote } from "../ui/notices";
import type { UrlOpener } from "../urls/opener";
import type { Awaited, Restorer } from "./restorer";

/** Lists the saved tables that need something of the user, below the open ones. */
export function showAwaitedList(restorer: Restorer, urls: UrlOpener): void {
  const list = byId("awaited", HTMLElement);
  let drawn = "";
  const draw = (): void => {
    const lacking = restorer.awaited.filter(({ state }) => state === "lacking").map((entry) => ({ entry, ...wayBack(entry, restorer, urls) }));
    // Redrawing would take the focus from its buttons.
    const content = JSON.stringify(lacking.map(({ entry, hint }) => [entry.saved.name, hint]));
    if (content === drawn) return;
    drawn = content;
    list.hidden = lacking.length === 0;
    document.body.toggleAttribute("data-awaited", lacking.length > 0);
    const items = lacking.map(({ entry, hint, act }) => {
      const { name } = entry.saved;
      const reopen = button({ class: "table-entry", title: name }, act, icon("refresh"), element("span", { class: "name" }, name), element("span", { class: "summary" }, hint));
      return element("li", {}, reopen, iconButton("close", `Forget ${name}`, () => restorer.remove(entry)));
    });
    fill(list, ...items);
  };
  restorer.changes.listen(oncePerFrame(draw));
}

function wayBack(entry: Awaited, restorer: Restorer, urls: UrlOpener): { hint: string; act: (self: HTMLElement) => void } {
  const { origin } = entry.link;
  if (entry.locked) return { hint: "Click to reopen", act: () => void restorer.unlockAndShow(entry) };
  switch (origin.kind) {
    case "file":
      return { hint: `Choose ${origin.name} again`, act: () => pick("open-files") };
    case "folder":
      return { hint: `Choose the folder ${origin.name} again`, act: () => pick("open-folder") };
    case "combined":
      return { hint: "Needs its files", act: () => pick("open-files") };
    case "url":
      return origin.withheld ? { hint: "Enter its whole URL again", act: (self) => urls.ask(self) } : { hint: "Click to try its URL again", act: () => urls.open(origin.url) };
    case "profile":
      return { hint: `Needs the profile ${origin.name}`, act: () => pick("open-files") };
    case "spark":
      if (!hasSpark) return { hint: "Needs Spark", act: () => showNote("Start the server with --spark, and reload the page.") };
      return { hint: "Click to open on Spark", act: () => void spark().then((cluster) => cluster?.show(origin.name)).catch(showError) };
    default:
      return { hint: "Needs the server", act: () => showNote("Reload the page once its server answers again.") };
  }
}
