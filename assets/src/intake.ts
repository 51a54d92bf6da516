import type { Freshness } from "./continuity/freshness";
import type { Openable } from "./files/sources";
import type { LinkFollower } from "./links/follower";
import { isProfile } from "./shares/profile-file";
import type { Profiles } from "./shares/profiles";
import { showError, showWhile } from "./ui/notices";
import type { Workspace } from "./workspace";

/** The new tables' names, and the failures, which are already on show. */
export interface Opened {
  names: string[];
  errors: unknown[];
}

/** Takes what the user hands over: profiles go to the server, and all else to the engine. */
export class Intake {
  constructor(private readonly workspace: Workspace, private readonly profiles: Profiles, private readonly follower: LinkFollower, private readonly freshness: Freshness) {}

  async open(items: Openable[]): Promise<Opened> {
    const profiles = await Promise.all(items.map(async ({ file }) => (file && (await isProfile(file)) ? file : null)));
    const tables = items.filter((_, index) => !profiles[index]);
    const refreshed = await Promise.all(tables.map((item) => this.freshness.takeBack(item)));
    const fresh = tables.filter((_, index) => refreshed[index]?.length === 0);
    const outcomes = await Promise.all([
      Promise.resolve({ names: refreshed.flat(), errors: [] }),
      ...(fresh.length > 0 ? [this.workspace.open(fresh)] : []),
      ...profiles.filter((file) => file !== null).map((file, index) => this.openProfile(file, index === 0 && tables.length === 0)),
    ]);
    return { names: outcomes.flatMap(({ names }) => names), errors: outcomes.flatMap(({ errors }) => errors) };
  }

  private async openProfile(file: File, showsFirst: boolean): Promise<Opened> {
    const awaited = this.follower.isWaiting();
    try {
      const { tables, error } = await showWhile(`Opening ${file.name}…`, (signal) => this.profiles.add(file, signal));
      // The sidebar shows this one, in the profile's place.
      if (error) return { names: [], errors: [error] };
      const takenByLink = awaited && !this.follower.isWaiting();
      // One table that cannot be read is no fault of the profile's.
      if (tables?.[0] && showsFirst && !takenByLink) await this.profiles.show(tables[0]).catch(showError);
      return { names: tables?.map(({ name }) => name) ?? [], errors: [] };
    } catch (error) {
      showError(error);
      return { names: [], errors: [error] };
    }
  }
}
