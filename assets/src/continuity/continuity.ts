import type { Openable } from "../files/sources";
import type { Links } from "../links/links";
import type { Profiles } from "../shares/profiles";
import { showError } from "../ui/notices";
import type { Workspace } from "../workspace";
import { showAwaitedList } from "./awaited-list";
import { Keeper } from "./keeper";
import { Restorer } from "./restorer";
import { offerToResume } from "./resume-offer";
import { forgetLast, forgetOldHandles, isWorthOffering, loadLast, loadOwn, type SavedWorkspace } from "./stored";

/** Carries the open tables over a reload, and offers them to the next visit. A guest's page has none of this. */
export class Continuity {
  private readonly own = loadOwn();
  private readonly restorer: Restorer;

  constructor(private readonly workspace: Workspace, profiles: Profiles, private readonly links: Links, sample: Openable) {
    const keeper = new Keeper(workspace, () => links.current());
    this.restorer = new Restorer(workspace, profiles, links, keeper, sample);
    showAwaitedList(this.restorer, links.urls);
  }

  /** Resolves once all that can come back unasked has. `served` resolves to whether the server has named its tables. */
  async start(served: Promise<boolean>): Promise<void> {
    const { own } = this;
    const returning = own?.tables.length ? own : null;
    const linked = location.hash !== "";
    void loadLast().then((last) => {
      if (last && !returning && !linked && isWorthOffering(last)) this.offer(last, served);
      return forgetOldHandles([...(own?.tables ?? []), ...(last?.tables ?? [])]);
    });
    if (!returning) return;
    await this.restorer.restore(returning, served);
    this.showAny();
  }

  private offer(last: SavedWorkspace, served: Promise<boolean>): void {
    const { catalog } = this.workspace;
    const withdraw = offerToResume(last, () => void this.resume(last, served).catch(showError), () => forgetLast(last));
    void catalog.changes.until(() => catalog.namesWhere(({ origin }) => origin.kind !== "server" && origin.kind !== "profile").length > 0).then(withdraw);
  }

  private async resume(last: SavedWorkspace, served: Promise<boolean>): Promise<void> {
    const restored = this.restorer.restore(last, served);
    if (last.shown !== "") {
      history.replaceState(null, "", `#${last.shown}`);
      this.links.follower.follow(last.shown);
    }
    // The click still counts for the browser's question, unless the other tables took long.
    const locked = this.restorer.changes.until(() => this.restorer.awaited.some(({ locked, state }) => locked && state === "lacking"));
    await Promise.race([restored, locked]);
    const first = this.restorer.awaited.find((entry) => entry.locked);
    if (first) await this.restorer.unlock(first);
    await restored;
    this.showAny();
  }

  /** The link in the address decides what is shown, even while it waits for its table. */
  private showAny(): void {
    const { chosen, tables } = this.workspace.catalog;
    if (!chosen && tables[0] && location.hash === "") this.workspace.showTable(tables[0].name);
  }
}
