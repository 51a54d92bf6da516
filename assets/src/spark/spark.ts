import styles from "../../styles/spark.css" with { type: "text" };
import { offerCommands } from "../commands/registry";
import type { Engine } from "../engine/types";
import type { Links } from "../links/links";
import { showError, showWhile } from "../ui/notices";
import { adoptStyles } from "../ui/styles";
import type { Workspace } from "../workspace";
import { Catalogs } from "./catalogs";
import { LargeScans } from "./large-scans";
import { LinkGuard } from "./link-guard";
import { Tree } from "./tree";
import { Writes } from "./writes";

/** Joins the server's cluster to the page. The engine sends the statements; docs/spark.md has the whole. */
export class Spark {
  readonly catalogs: Catalogs;
  readonly tree: Tree;
  readonly scans: LargeScans;
  readonly writes: Writes;
  private wanted = "";

  constructor(engine: Engine, private readonly workspace: Workspace, links: Links) {
    const { catalog } = workspace;
    adoptStyles(styles);
    this.catalogs = new Catalogs(engine);
    this.scans = new LargeScans(engine, catalog);
    this.writes = new Writes(this, workspace);
    const control = { catalogs: this.catalogs, current: () => catalog.chosen?.name, show: (name: string) => void this.show(name).catch(showError) };
    this.tree = new Tree(control, document.body.dataset.spark === "write");
    catalog.changes.listen(() => this.tree.root.markCurrent());
    const guard = new LinkGuard(this, workspace, links);
    links.finder.guard = (link) => guard.request(link);
    links.follower.look();
    const browse = (): void => {
      this.tree.root.unfold(true);
      this.tree.root.toggle.focus();
    };
    offerCommands(() => [{ group: "Tables", label: "Browse Spark's catalogs", run: browse }]);
  }

  /** Describes a table, unless it is open already, and resolves to its name here. It reads no rows. */
  async open(name: string): Promise<string> {
    const open = this.openAs(name);
    if (open === undefined) await showWhile(`Opening ${name}…`, (signal) => this.workspace.catalog.openOffered(name, { kind: "spark", name }, signal));
    return open ?? name;
  }

  /** Opens a table and brings it to the front, unless the user has gone to another by then. */
  async show(name: string): Promise<void> {
    const { catalog } = this.workspace;
    const before = catalog.chosen?.name;
    this.wanted = name;
    const opened = await this.open(name);
    if (this.wanted !== name || catalog.chosen?.name !== before) return;
    this.workspace.showTable(opened);
    // There the tree lies above the rows, and takes their room.
    if (matchMedia("(width < 760px)").matches) this.tree.root.unfold(false);
  }

  /** Moves a table to its latest version, if it is open. */
  async takeInCommits(name: string): Promise<void> {
    const open = this.openAs(name);
    if (open !== undefined) await showWhile("Looking for new commits…", (signal) => this.workspace.catalog.refresh(open, signal));
  }

  /** A statement may spell a name in another case than the catalog does. */
  private openAs(name: string): string | undefined {
    return this.workspace.catalog.namesWhere(({ origin }) => origin.kind === "spark").find((each) => each.toLowerCase() === name.toLowerCase());
  }
}
