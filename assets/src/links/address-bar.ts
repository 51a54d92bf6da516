import { type Link, writeLink } from "./format";

/** Browsers refuse a page that changes its address more than about three times a second for long. */
const replaceGapMs = 400;

/** What the address says, and the part of that which makes a step for Back. */
interface Entry {
  fragment: string;
  step: string;
}

/** Keeps the address in step with the page. */
export class AddressBar {
  private entry: Entry = { fragment: "", step: "" };
  private holds = 0;
  private looking: number | undefined;
  private replacing: number | undefined;

  constructor(private readonly currentLink: () => Link | null, private readonly guest: string | null) {}

  /** One action changes several things, so the address waits for the task's end and makes them one step. */
  readonly noteChange = (): void => {
    this.looking ??= window.setTimeout(() => {
      this.looking = undefined;
      if (this.holds === 0) this.write();
    });
  };

  /**
   * Leaves the address as it is while a link is followed, and afterwards until the page moves on.
   * A link that failed can then be reloaded, and Back never lands on a step that pushes another.
   */
  hold(): () => void {
    this.holds++;
    this.cancelReplace();
    return () => {
      if (--this.holds === 0) this.entry = this.describe();
    };
  }

  /** Gives up the link in the address for what is on show. */
  overwrite(): void {
    this.entry = this.describe();
    this.replace();
  }

  private describe(): Entry {
    const link = this.currentLink();
    if (!link) return { fragment: "", step: "" };
    return { fragment: writeLink(link, this.guest), step: writeLink({ ...link, row: 0, fingerprint: null }) };
  }

  private write(): void {
    const next = this.describe();
    if (next.fragment === this.entry.fragment) return;
    if (next.step === this.entry.step) {
      this.replacing ??= window.setTimeout(() => this.replace(), replaceGapMs);
      this.entry = next;
    } else if (location.hash === "") {
      // The first table is no step: Back from it should leave the page.
      this.overwrite();
    } else {
      if (this.replacing !== undefined) this.replace();
      history.pushState(null, "", addressOf(next));
      this.entry = next;
    }
  }

  private replace(): void {
    this.cancelReplace();
    history.replaceState(null, "", addressOf(this.entry));
  }

  private cancelReplace(): void {
    clearTimeout(this.replacing);
    this.replacing = undefined;
  }
}

function addressOf({ fragment }: Entry): string {
  return location.pathname + location.search + (fragment && `#${fragment}`);
}
