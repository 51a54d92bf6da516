import { isComparison } from "../history/routes";
import { type Link, writeLink } from "../links/format";
import type { Links } from "../links/links";
import type { Request } from "../links/request";
import { showError } from "../ui/notices";
import type { Workspace } from "../workspace";
import type { Spark } from "./spark";

/** Holds back a link that might start work on the cluster, until the user agrees. Back and Forward need no agreeing. */
export class LinkGuard {
  /** What this page has shown, or the user has agreed to. */
  private readonly agreed = new Set<string>();

  constructor(private readonly spark: Spark, private readonly workspace: Workspace, private readonly links: Links) {
    workspace.changes.listen(() => {
      const link = links.current();
      if (link) this.agreed.add(keyOf(link));
    });
  }

  /** Undefined lets the link through. */
  request(link: Link): Request | undefined {
    const { catalog } = this.workspace;
    const { table, origin, section } = link;
    const closed = origin.kind === "spark" && !catalog.onSpark(table);
    if (!closed && this.agreed.has(keyOf(link))) return undefined;
    const run = (): void => void this.agree(link, closed).catch(showError);
    if (closed || catalog.onSpark(table)) {
      return { title: `This link reads ${table} on Spark`, text: "Its rows, filters and order are jobs on the cluster. Nothing has run yet.", action: { label: "Open on Spark", run } };
    }
    const mayReach = isComparison(section ?? "") || (catalog.views.get(table) !== undefined && catalog.views.mayReadSpark) || this.spark.scans.alwaysOnSpark;
    return mayReach ? { title: "This link may start jobs on Spark", text: `It shows ${table}. Nothing has run yet.`, action: { label: "Follow the link", run } } : undefined;
  }

  private async agree(link: Link, closed: boolean): Promise<void> {
    this.agreed.add(keyOf(link));
    if (closed) await this.spark.open(link.table);
    this.links.follower.look();
  }
}

/** Scrolling makes no other link, and a statement waits for Run in any case. */
function keyOf(link: Link): string {
  return writeLink({ ...link, row: 0, fingerprint: null, statement: null });
}
