import type { Version } from "../engine/version";
import type { Origin } from "../tables/origin";
import { button, element, icon } from "../ui/dom";
import { showPopover } from "../ui/popover";
import { hostOf } from "../urls/address";
import type { Link } from "./format";
import { LinkField } from "./link-field";

export interface LinkOffer {
  link: Link;
  /** The version on show, if the table has any to choose from. */
  version: Version | null;
  /** Whether that version is an earlier one. */
  past: boolean;
  /** Who can open the link. */
  audience: string;
  /** `withQuery` keeps the query of the URL that the table was read from. */
  url(version: Version | null, withQuery: boolean): string;
  /** Null for a guest, and for a table on Spark. */
  onGuestLink: ((version: Version | null) => void) | null;
}

/** Copies the link to what is on show, and lets the user choose between this version and the latest. */
export function showCopyDialog(offer: LinkOffer, anchor: DOMRect): void {
  const field = new LinkField("Link");
  let { version } = offer.link;
  const withQuery = element("input", { type: "checkbox" });
  withQuery.addEventListener("change", () => choose(version));
  const choose = (chosen: Version | null): void => {
    version = chosen;
    field.showAndCopy(offer.url(version, withQuery.checked));
  };
  const toGuestLink = (): void => {
    close();
    offer.onGuestLink?.(version);
  };
  const dialog = element(
    "div",
    { class: "link-dialog", role: "dialog", "aria-label": "Copy link" },
    element("h2", {}, "Link to this view"),
    field.element,
    offer.version !== null && versionChoice(offer, offer.version, choose),
    "withheld" in offer.link.origin &&
      element("label", { class: "choice" }, withQuery, element("span", {}, "Include the URL's query"), element("span", { class: "hint" }, "If it is a signature, anyone with the link can read the whole file")),
    element("p", { class: "hint" }, `${offer.audience} It holds your filters' values${offer.link.statement ? " and your statement" : ""}, but no rows.`),
    offer.onGuestLink && element("footer", {}, element("span", { class: "hint" }, "For someone without access"), button({ class: "button" }, toGuestLink, icon("guest"), "Guest link…")),
  );
  choose(version);
  const close = showPopover(dialog, anchor);
}

function versionChoice({ link, past }: LinkOffer, shown: Version, onChoose: (version: Version | null) => void): HTMLElement {
  const option = (label: string, hint: string, version: Version | null, disabled = false): HTMLElement => {
    const radio = element("input", { type: "radio", name: "link-version", checked: version === link.version, disabled });
    radio.addEventListener("change", () => onChoose(version));
    return element("label", { class: "choice" }, radio, element("span", {}, label), element("span", { class: "hint" }, hint));
  };
  const namesItsOwn = link.tab !== "data" && link.tab !== "columns";
  return element(
    "div",
    { class: "choices", role: "radiogroup", "aria-label": "Version" },
    option("Latest version", past ? "go back to it first" : "follows new commits", null, past),
    option(`Version ${shown}`, namesItsOwn ? "in Data and Columns; this tab names its own" : "always the same rows", shown),
  );
}

export function audienceOf(origin: Origin): string {
  switch (origin.kind) {
    case "file":
    case "folder":
    case "profile":
      return `Whoever opens it needs the ${origin.kind} ${origin.name} too.`;
    case "combined":
      return `Whoever opens it needs the same ${origin.files.length} files.`;
    case "url":
      return `Whoever opens it is asked before it reads from ${hostOf(origin.url)}${origin.withheld ? ", and without the query needs the whole URL too" : ""}.`;
    case "view":
      return "It opens only in this browser, which keeps the view.";
    case "sample":
      return "It opens the sample.";
    case "server":
    case "spark":
      return "It opens for anyone who may use this server.";
  }
}
