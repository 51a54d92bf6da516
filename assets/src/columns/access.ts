import type { TableInfo } from "../engine/types";
import type { Catalog } from "../tables/catalog";
import type { Provenance } from "../tables/origin";
import { isGuest } from "../ui/dom";
import { formatBytes } from "../ui/format";

/** Beyond these, the grid's header waits to be asked. Text is parsed anew for each column. */
const chartedUnasked = { rows: 20_000_000, bytes: 2_000_000_000, textBytes: 100_000_000 };

/** Says which tables may be scanned for profiles without asking, and remembers those that the user has allowed. */
export class Access {
  private readonly allowedTables = new WeakSet<Provenance>();
  /** By their queries. */
  private readonly allowedViews = new Set<string>();

  constructor(private readonly catalog: Catalog) {}

  /** A sentence on why scanning the table may cost someone money. Null if it cannot. */
  cost(table: TableInfo): string | null {
    if (table.view) return "A view runs its query again for each figure, and may read remote tables.";
    if (this.catalog.onSpark(table.name)) return "This table is on Spark, where each column takes several jobs.";
    const provenance = this.catalog.provenance(table.name);
    const size = formatBytes(table.bytes);
    if (!provenance || provenance.sources.length === 0) return `This table is shared, and its provider pays for each byte read of its ${size}.`;
    return isRemote(provenance) ? `This table is remote, so whatever is read of its ${size} is downloaded.` : null;
  }

  /** Why the table may not be scanned yet, or null. The Columns tab was opened on purpose, so there size is no obstacle. */
  obstacle(table: TableInfo, place: "header" | "tab"): string | null {
    const provenance = this.catalog.provenance(table.name);
    if (table.view ? this.allowedViews.has(table.view.query) : provenance && this.allowedTables.has(provenance)) return null;
    const large = table.rows > chartedUnasked.rows || table.bytes > (table.reading ? chartedUnasked.textBytes : chartedUnasked.bytes);
    return this.cost(table) ?? (large && place === "header" ? "This table is large, so that may keep the processor busy for a while." : null);
  }

  allow(table: TableInfo, allowed: boolean): void {
    const provenance = this.catalog.provenance(table.name);
    const change = allowed ? "add" : "delete";
    if (table.view) this.allowedViews[change](table.view.query);
    else if (provenance) this.allowedTables[change](provenance);
  }
}

/** The server's own files count as local only where the server is on this device, and belongs to this user. */
function isRemote({ origin, sources }: Provenance): boolean {
  const ownServer = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname) && !isGuest();
  if (origin.kind === "server" && !ownServer) return true;
  return sources.some((source) => ("logged" in source ? source.logged.remote : source.files.some((file) => "url" in file && (file.remote === true || !ownServer))));
}
