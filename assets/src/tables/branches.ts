import { allRows } from "../engine/rows";
import type { Engine } from "../engine/types";
import { readVersion, type Version } from "../engine/version";
import { quoteName } from "../view/quote";

interface Commit {
  version: Version;
  parent: Version | null;
  /** The latest version is this one, or descends from it. */
  current: boolean;
  /** Each name for this version, and whether it is a "branch" or a "tag". */
  refs: Record<string, string>;
}

/** The commits of a table whose versions are ids, so that only its history tells which follows which. */
export class Branches {
  /** Newest first. */
  private constructor(private readonly commits: Commit[]) {}

  static async of(engine: Engine, table: string, signal: AbortSignal): Promise<Branches> {
    const rows = await allRows(engine, `SELECT version, parentVersion, isCurrentAncestor, refs FROM (DESCRIBE HISTORY ${quoteName(table)})`, { signal });
    return new Branches(rows.map(([version, parent, current, refs]) => ({
      version: readVersion(version ?? ""),
      parent: parent ? readVersion(parent) : null,
      current: current === "true",
      refs: JSON.parse(refs ?? "{}") as Commit["refs"],
    })));
  }

  /** The parent, if the table still has it. */
  before(version: Version): Version | undefined {
    const parent = this.commits.find((commit) => commit.version === version)?.parent;
    return this.commits.find((commit) => commit.version === parent)?.version;
  }

  /** The child on the way to the latest version, or else the newest. */
  after(version: Version): Version | undefined {
    const children = this.commits.filter(({ parent }) => parent === version);
    return (children.find(({ current }) => current) ?? children[0])?.version;
  }

  /** The branches or the tags, in order of name. */
  named(sort: "branch" | "tag"): { name: string; version: Version }[] {
    const refs = this.commits.flatMap(({ version, refs }) => Object.keys(refs).filter((name) => refs[name] === sort).map((name) => ({ name, version })));
    return refs.sort((a, b) => a.name.localeCompare(b.name));
  }
}
