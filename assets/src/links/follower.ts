import type { Profile } from "../shares/profiles";
import { isOnThisDevice } from "../tables/origin";
import { showError, showWarning } from "../ui/notices";
import type { UrlOpener } from "../urls/opener";
import type { Workspace } from "../workspace";
import type { AddressBar } from "./address-bar";
import type { Opener, TableFinder } from "./finder";
import { type Fingerprints, fingerprintVersion } from "./fingerprint";
import { type Link, readLink } from "./format";
import { RequestBanner } from "./request";

/** One go at one link. A later link aborts it. */
interface Attempt {
  link: Link;
  problems: string[];
  signal: AbortSignal;
  /** The profiles that were there when the user was first asked for the table. Null if nobody was. */
  before: readonly Profile[] | null;
  /** Set while the address is held. */
  release: (() => void) | null;
}

/** Shows what the link in the address describes, as soon as its table is there. */
export class LinkFollower {
  private controller = new AbortController();
  private waiting: Attempt | null = null;
  private restoring: Promise<void> = Promise.resolve();
  /** Until then the server's tables are still coming: nobody is asked for one, and they do not take the link's place in the address. */
  private started = false;
  private readonly banner: RequestBanner;

  constructor(
    private readonly workspace: Workspace,
    private readonly finder: TableFinder,
    private readonly fingerprints: Fingerprints,
    private readonly address: AddressBar,
    urls: UrlOpener,
    private readonly onlyTable?: string,
  ) {
    const dismiss = (): void => {
      this.stop();
      address.overwrite();
    };
    this.banner = new RequestBanner(urls, (table) => this.proceed(finder.opener(table)), dismiss);
  }

  /** Whether a link is waiting for its table. */
  isWaiting(): boolean {
    return this.waiting !== null;
  }

  follow(fragment: string): void {
    this.stop();
    if (fragment === "") {
      this.address.overwrite();
      return;
    }
    const release = this.address.hold();
    try {
      this.waiting = { ...readLink(fragment, this.onlyTable), signal: this.controller.signal, before: null, release };
    } catch (error) {
      showError(error);
      release();
    }
    this.look();
  }

  /** Says that the server's tables are all there, and resolves once the link has been followed as far as it can be. */
  finishStart(): Promise<void> {
    this.started = true;
    this.look();
    return this.restoring;
  }

  /** Called whenever tables come or go. */
  readonly look = (): void => {
    const attempt = this.waiting;
    if (!attempt) return;
    const opener = this.finder.find(attempt.link, attempt.before);
    if (opener) {
      this.proceed(opener);
    } else if (this.started || isOnThisDevice(attempt.link.origin)) {
      attempt.before ??= this.finder.profiles.all;
      if (this.started) letGo(attempt);
      try {
        this.banner.show(this.finder.request(attempt.link));
      } catch (error) {
        showError(error);
        this.stop();
      }
    }
  };

  private stop(): void {
    this.controller.abort();
    this.controller = new AbortController();
    if (this.waiting) letGo(this.waiting);
    this.waiting = null;
    this.banner.show(null);
  }

  private proceed(opener: Opener): void {
    const attempt = this.waiting;
    if (!attempt) return;
    this.waiting = null;
    this.banner.show(null);
    attempt.release ??= this.address.hold();
    attempt.signal.addEventListener("abort", () => letGo(attempt));
    this.restoring = this.restore(attempt, opener).catch(showError).finally(() => letGo(attempt));
  }

  private async restore({ link, problems, signal, before }: Attempt, opener: Opener): Promise<void> {
    const name = await opener();
    if (name === null) return;
    signal.throwIfAborted();
    const renamed = mayMeanAnotherTable(link, name);
    if (renamed) problems.push(`The link's table ${link.table} is called ${name} here, so its statement waits for you to check it.`);
    problems.push(...(await this.workspace.restore(name, link, !renamed, signal)));
    if (problems.length > 0) showWarning(...problems);
    void this.compare(name, link, before !== null);
  }

  private async compare(name: string, { fingerprint, origin, version }: Link, asked: boolean): Promise<void> {
    if (fingerprint === null) return;
    const what = "name" in origin ? origin.name : "table";
    const [then, now] = [fingerprintVersion(fingerprint), this.workspace.catalog.table(name)?.detail?.version];
    if (!(await this.fingerprints.matches(name, fingerprint))) {
      if (this.workspace.catalog.table(name)) showWarning(`The table ${name} differs from the ${what} that the link was made with, so you may see other rows.`);
    } else if (asked && version === null && then !== null && now !== undefined && now !== then) {
      showWarning(`The table ${name} is at version ${now}, and the link was made at version ${then}, so you may see other rows.`);
    }
  }
}

/** A namesake has the name that the statement uses, unless that is a shared table's with its profile in front. */
function mayMeanAnotherTable({ table, statement }: Link, name: string): boolean {
  return statement !== null && name !== table && !(name.endsWith(`.${table}`) && statement.sql.includes(name));
}

function letGo(attempt: Attempt): void {
  attempt.release?.();
  attempt.release = null;
}
