import { unlessAborted } from "../errors";
import type { Openable } from "../files/sources";
import { showGuestDialog } from "../guests/dialog";
import { eligibility } from "../guests/eligibility";
import type { Guest } from "../guests/visit";
import type { Profiles } from "../shares/profiles";
import { lessSecret } from "../tables/origin";
import { byId } from "../ui/dom";
import { showError, showWhile } from "../ui/notices";
import { UrlOpener } from "../urls/opener";
import type { Workspace } from "../workspace";
import { AddressBar } from "./address-bar";
import { audienceOf, showCopyDialog } from "./copy-dialog";
import { TableFinder } from "./finder";
import { Fingerprints } from "./fingerprint";
import { LinkFollower } from "./follower";
import { type Link, writeLink } from "./format";

/** Joins the workspace to the address bar and to Copy link. */
export class Links {
  readonly follower: LinkFollower;
  readonly finder: TableFinder;
  readonly urls: UrlOpener;
  private readonly fingerprints: Fingerprints;

  constructor(private readonly workspace: Workspace, private readonly profiles: Profiles, sample: Openable, private readonly guest: Guest | null) {
    const address = new AddressBar(() => this.current(), guest?.token ?? null);
    this.fingerprints = new Fingerprints(workspace.catalog, address.noteChange);
    this.urls = new UrlOpener((found) => workspace.open([found]));
    if (!guest) this.urls.listen();
    this.finder = new TableFinder(workspace, profiles, sample);
    this.follower = new LinkFollower(workspace, this.finder, this.fingerprints, address, this.urls, guest?.table);
    workspace.changes.listen(address.noteChange);
    workspace.catalog.changes.listen(this.follower.look);
    profiles.changes.listen(this.follower.look);
    // Unlike hashchange, it comes before any timer can write to the entry that Back has led to.
    addEventListener("popstate", () => this.followAddress());
    const copy = byId("copy-link", HTMLElement);
    copy.addEventListener("click", () => void this.offerLink(copy).catch(showError));
  }

  followAddress(): void {
    this.follower.follow(location.hash.slice(1));
  }

  /** What is on show. It holds no URL's query. */
  current(): Link | null {
    const { catalog, scene } = this.workspace;
    const name = catalog.chosen?.name ?? "";
    const origin = catalog.provenance(name)?.origin;
    if (!origin) return null;
    return { ...scene, table: this.profiles.table(name)?.path ?? name, origin: lessSecret(origin), fingerprint: this.fingerprints.known(name, scene.version) };
  }

  private async offerLink(anchor: HTMLElement): Promise<void> {
    const { profiles, guest } = this;
    const { chosen, shown, oneVersion } = this.workspace.catalog;
    const link = this.current();
    if (!link || !chosen) return;
    const version = oneVersion ? null : (shown?.detail?.version ?? null);
    const fingerprint = await showWhile("Waiting for the files' footers…", (signal) => unlessAborted(this.fingerprints.of(chosen.name, version), signal));
    const publicUrl = profiles.settings?.publicUrl;
    const page = publicUrl ? publicUrl.replace(/\/*$/, "/") : location.origin + location.pathname;
    const whole = this.workspace.catalog.provenance(chosen.name)?.origin ?? link.origin;
    showCopyDialog(
      {
        link,
        version,
        past: version !== chosen.detail?.version,
        audience: guest ? "Whoever has it is a guest too, on the same terms." : audienceOf(link.origin),
        url: (pinned, withQuery) => `${page}#${writeLink({ ...link, origin: withQuery ? whole : link.origin, version: pinned, fingerprint }, guest?.token)}`,
        onGuestLink: guest || link.origin.kind === "spark" ? null : (pinned) => showGuestDialog({ ...link, version: pinned }, version, eligibility(chosen.name, link.origin, profiles), profiles.settings),
      },
      anchor.getBoundingClientRect(),
    );
  }
}
