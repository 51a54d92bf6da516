import { lackedTable } from "../errors";
import type { Openable } from "../files/sources";
import type { Profile, Profiles, SharedTable } from "../shares/profiles";
import { hasSpark } from "../spark/access";
import type { Catalog } from "../tables/catalog";
import { isOnThisDevice } from "../tables/origin";
import { showWhile } from "../ui/notices";
import { fileNameOf, hostOf, withoutQuery } from "../urls/address";
import type { Workspace } from "../workspace";
import type { Link } from "./format";
import type { Request } from "./request";

/** Opens a link's table if need be, and gives its name. Null means that it failed, and a message says why. */
export type Opener = () => Promise<string | null>;

/** Nothing is asked of the host until the user has seen which it is. */
function urlRequest(url: string, withheld: boolean): Request {
  const [name, host] = [fileNameOf(url), hostOf(url)];
  if (withheld) {
    return { title: `This link needs the whole URL of a file on ${host}`, text: `It has only ${url}, since the query may be a signature. Paste the whole URL anywhere, and the link's view is restored.`, url: null };
  }
  return { title: `This link reads a file from ${host}`, text: `Your browser will ask that server for ${name}. Nothing has been loaded yet.`, url };
}

/** The tables of an earlier visit, which are on their way back. */
export interface Returning {
  /** Whether the link is to one of them, which no other table may then be taken for. */
  reserves(link: Link): boolean;
  /** Undefined leaves the asking to the link. Null means that it is too soon to tell. */
  request(link: Link): Request | null | undefined;
}

/** Finds a link's table among what the page has, or says what to ask the user for. */
export class TableFinder {
  returning: Returning | undefined;
  /** Says what to ask before a link may be followed, as `Returning.request` does. Spark's code sets it, and links wait until then. */
  guard: Returning["request"] = () => (hasSpark ? null : undefined);
  private readonly catalog: Catalog;

  constructor(private readonly workspace: Workspace, readonly profiles: Profiles, private readonly sample: Openable) {
    this.catalog = workspace.catalog;
  }

  /** For a table that is open, or that a profile lists. */
  opener(name: string): Opener {
    const shared = this.profiles.table(name);
    return () => (shared ? this.profiles.open(shared) : Promise.resolve(name));
  }

  /** A profile that is not among those from `before` was dropped for this link, and counts under any name. */
  find(link: Link, before: readonly Profile[] | null): Opener | null {
    if (this.guard(link) !== undefined || this.returning?.reserves(link)) return null;
    const { table, origin } = link;
    const open = (name: string | undefined): Opener | null => (name === undefined ? null : this.opener(name));
    switch (origin.kind) {
      case "server":
        return open((this.catalog.table(table) ?? this.profiles.table(table))?.name);
      case "spark":
        return open(this.catalog.onSpark(table) ? table : undefined);
      case "view":
        return this.viewOpener(table);
      case "profile":
        return open(this.sharedAs(table).findLast(({ profile }) => profile.name === origin.name || (before && !before.includes(profile)))?.name);
      case "sample":
        return open(this.catalog.namesWhere((each) => each.origin.kind === "sample")[0]) ?? (async () => (await this.workspace.open([this.sample])).names[0] ?? null);
      case "combined":
        return open(this.catalog.namesWhere((each) => JSON.stringify(each.origin) === JSON.stringify(origin))[0]) ?? this.combiner(origin.files);
      case "url": {
        const fromThere = this.catalog.namesWhere((each) => each.origin.kind === "url" && (origin.withheld ? withoutQuery(each.origin.url) : each.origin.url) === origin.url);
        return open(fromThere.includes(table) ? table : fromThere.at(-1));
      }
      case "file":
      case "folder": {
        const fromThere = this.catalog.namesWhere((each) => each.origin.kind === origin.kind && each.origin.name === origin.name);
        if (fromThere.includes(table)) return open(table);
        // A namesake may have taken the table's name, here or where the link was made.
        const renamed = fromThere.findLast((name) => this.catalog.provenance(name)?.alone);
        // The same table can come alone or in a folder of tables.
        return open(renamed ?? this.catalog.namesWhere((each) => isOnThisDevice(each.origin)).find((name) => name === table));
      }
    }
  }

  /** Throws if there is nothing that the user could hand over. Null means that it is too soon to tell. */
  request(link: Link): Request | null {
    const guarded = this.guard(link);
    const own = guarded === undefined ? this.returning?.request(link) : guarded;
    if (own !== undefined) return own;
    const { table, origin } = link;
    const substitute = this.catalog.chosen?.name;
    const then = "and the link's view is restored. It is read on this device.";
    switch (origin.kind) {
      case "file":
        return { title: `This link needs the file ${origin.name}`, text: `Drop it anywhere, ${then}`, picker: "open-files", substitute };
      case "folder":
        return { title: `This link needs the folder ${origin.name}`, text: `Drop it anywhere, ${then}`, picker: "open-folder", substitute };
      case "combined": {
        const parts = this.parts(origin.files);
        const missing = origin.files.filter((_, index) => parts[index] === undefined);
        const named = missing.slice(0, 5).join(", ") + (missing.length > 5 ? ` and ${missing.length - 5} more` : "");
        return { title: `This link needs ${named}`, text: "Drop the files anywhere. They are combined on this device, and the link's view is restored.", picker: "open-files" };
      }
      case "profile":
        return { ...this.profileRequest(table, origin.name), picker: "open-files", substitute: this.sharedAs(table)[0]?.name };
      case "url":
        return { ...urlRequest(origin.url, origin.withheld ?? false), substitute };
      case "view":
        return this.viewRequest(table);
      case "spark":
        // It is open, and is getting its saved view.
        if (hasSpark) return null;
        throw new Error(`The link is to ${table}, and this page has no Spark. Open it where "lakeglass serve --spark" runs.`);
      case "server":
      case "sample":
        throw new Error(`The link is to the table "${table}", which is not open.`);
    }
  }

  /** A view that lacks a table makes the link wait for that table. */
  private viewOpener(name: string): Opener | null {
    const { views } = this.catalog;
    const view = views.get(name);
    if (view && !view.view.planned) void views.complete(name);
    return view?.view.planned && lackedTable(view.error) === undefined ? this.opener(name) : null;
  }

  private viewRequest(name: string): Request | null {
    const view = this.catalog.views.get(name);
    if (!view) throw new Error(`The link is to the view "${name}", which this browser does not have. A view is kept only in the browser where it was made.`);
    const lacked = lackedTable(view.error);
    if (lacked === undefined) return null;
    return { title: `This link needs the table ${lacked}`, text: `The view ${name} reads it. Drop its file or folder anywhere, and the view is restored.`, picker: "open-files" };
  }

  private profileRequest(table: string, name: string): Request {
    const profile = this.profiles.all.findLast((each) => each.name === name);
    if (profile?.tables) return { title: `The profile ${name} does not list ${table}`, text: "The provider may no longer share it. Drop a profile that has it." };
    if (profile) return { title: `This link waits for the tables of the profile ${name}`, text: "If they cannot be listed, try again in the sidebar, or drop a newer profile." };
    const text = this.profiles.settings ? `Drop its .share file anywhere, and ${table} opens with the link's view.` : "Profiles need a server. Run \"lakeglass serve\", and open the link there.";
    return { title: `This link needs the profile ${name}`, text };
  }

  private sharedAs(path: string): SharedTable[] {
    return this.profiles.all.flatMap(({ tables }) => tables?.find((table) => table.path === path) ?? []);
  }

  /** The open table of each file. Namesakes are taken in turn. */
  parts(files: string[]): (string | undefined)[] {
    const isLoose = (name: string): boolean => this.catalog.provenance(name)?.sources.every((source) => "folder" in source && !source.folder) ?? false;
    const loose = this.catalog.namesWhere(({ sources }) => sources.length === 1).filter(isLoose);
    const byFile = Map.groupBy(loose, (name) => this.catalog.provenance(name)?.sources[0]?.name);
    return files.map((file) => byFile.get(file)?.shift());
  }

  private combiner(files: string[]): Opener | null {
    const parts = this.parts(files).filter((name) => name !== undefined);
    if (parts.length < files.length) return null;
    return () =>
      showWhile("Combining the files…", async () => {
        // The drop that brought the last of them ends by offering to combine them, which is done by then.
        await this.catalog.whenIdle();
        return this.catalog.combine(parts);
      });
  }
}
