import { unlessAborted } from "../errors";
import type { Openable } from "../files/sources";
import { byId } from "../ui/dom";
import { showError, showWhile } from "../ui/notices";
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
  private readonly fingerprints: Fingerprints;

  constructor(private readonly workspace: Workspace, sample: Openable) {
    const address = new AddressBar(() => this.current(), null);
    this.fingerprints = new Fingerprints(workspace.catalog, address.noteChange);
    this.follower = new LinkFollower(workspace, new TableFinder(workspace, sample), this.fingerprints, address);
    workspace.changes.listen(address.noteChange);
    workspace.catalog.changes.listen(this.follower.look);
    // Unlike hashchange, it comes before any timer can write to the entry that Back has led to.
    addEventListener("popstate", () => this.followAddress());
    const copy = byId("copy-link", HTMLElement);
    copy.addEventListener("click", () => void this.offerLink(copy).catch(showError));
    this.followAddress();
  }

  private followAddress(): void {
    this.follower.follow(location.hash.slice(1));
  }

  private current(): Link | null {
    const { catalog, scene } = this.workspace;
    const name = catalog.chosen?.name ?? "";
    const origin = catalog.provenance(name)?.origin;
    return origin ? { ...scene, table: name, origin, fingerprint: this.fingerprints.known(name, scene.version) } : null;
  }

  private async offerLink(anchor: HTMLElement): Promise<void> {
    const link = this.current();
    const { chosen, shown } = this.workspace.catalog;
    if (!link || !chosen) return;
    const version = shown?.detail?.version ?? null;
    const fingerprint = await showWhile("Waiting for the files' footers…", (signal) => unlessAborted(this.fingerprints.of(chosen.name, version), signal));
    const url = (pinned: number | null): string => `${location.origin}${location.pathname}#${writeLink({ ...link, version: pinned, fingerprint })}`;
    showCopyDialog({ link, version, past: version !== chosen.detail?.version, audience: audienceOf(link.origin), url }, anchor.getBoundingClientRect());
  }
}
