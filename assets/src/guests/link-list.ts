import { asError } from "../errors";
import { button, element, fill, setText } from "../ui/dom";
import { type GuestLink, listGuestLinks, readableExpiry, revokeGuestLink } from "./guest-links";

/** The server's guest links, to every table, each with Revoke. */
export class GuestLinkList {
  readonly element: HTMLElement;
  private readonly heading = element("h3", { tabindex: -1 }, "Links in force");
  private readonly list = element("ul");
  private readonly failure = element("p", { class: "problem", role: "alert", hidden: true });
  private loads = 0;

  constructor(private readonly onRevoked: (id: string) => void) {
    this.element = element("section", { class: "guest-links", "aria-label": "Guest links in force" }, this.heading, this.list, this.failure);
    void this.load();
  }

  async load(): Promise<void> {
    const load = ++this.loads;
    await this.attempt(async () => {
      const links = await listGuestLinks();
      if (load === this.loads) fill(this.list, ...links.map((link) => this.item(link)), links.length === 0 && element("li", { class: "hint" }, "None."));
    });
  }

  private item({ id, table, version, expires }: GuestLink): HTMLElement {
    const terms = `${version === null ? "Every version" : `Version ${version} only`}, until ${readableExpiry(expires)}`;
    const revoke = async (): Promise<void> => {
      await revokeGuestLink(id);
      this.heading.focus();
      this.onRevoked(id);
      await this.load();
    };
    return element(
      "li",
      {},
      element("div", {}, element("p", {}, table), element("p", { class: "hint" }, terms)),
      button({ class: "button small", "aria-label": `Revoke the link to ${table}. ${terms}` }, () => void this.attempt(revoke), "Revoke"),
    );
  }

  private async attempt(work: () => Promise<void>): Promise<void> {
    this.failure.hidden = true;
    try {
      await work();
    } catch (error) {
      setText(this.failure, asError(error).message);
      this.failure.hidden = false;
    }
  }
}
