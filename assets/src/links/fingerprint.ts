// Fingerprints are stored in links, so how they are computed is part of the format. See docs/links.md.
import type { LoggedFolder, PlainSource, SourceFile, TableInfo } from "../engine/types";
import { readVersion, type Version } from "../engine/version";
import { commitPath, isHidden } from "../files/discover";
import type { Catalog } from "../tables/catalog";
import { isOnThisDevice, type Provenance } from "../tables/origin";

/** Enough for most Parquet footers, whose statistics change with the data. */
const tailBytes = 64 << 10;
const maxFilesHashed = 8;

interface Entry {
  coming: Promise<string | null>;
  value: string | null;
}

/** Tells whether a table on this device is the one that a link was made with. It guards against mistakes, not forgery. */
export class Fingerprints {
  private readonly entries = new WeakMap<Provenance, Map<Version | null, Entry>>();

  constructor(private readonly catalog: Catalog, private readonly onKnown: () => void) {}

  /** Null while it is being computed, and for a table that has none. */
  known(name: string, version: Version | null): string | null {
    return this.entry(name, version)?.value ?? null;
  }

  async of(name: string, version: Version | null): Promise<string | null> {
    return (await this.entry(name, version)?.coming) ?? null;
  }

  /** A table with versions is compared at the fingerprint's own version, so that later commits make no difference. */
  async matches(name: string, fingerprint: string): Promise<boolean> {
    return (await this.of(name, fingerprintVersion(fingerprint))) === fingerprint;
  }

  private entry(name: string, asked: Version | null): Entry | null {
    const provenance = this.catalog.provenance(name);
    if (!provenance || !isOnThisDevice(provenance.origin)) return null;
    const version = asked ?? this.catalog.table(name)?.detail?.version ?? null;
    const byVersion = this.entries.get(provenance) ?? new Map<Version | null, Entry>();
    this.entries.set(provenance, byVersion);
    const known = byVersion.get(version);
    if (known) return known;
    // A file that cannot be read has no fingerprint. Its queries say what is wrong with it.
    const entry: Entry = { value: null, coming: this.compute(name, provenance, version).catch(() => null) };
    byVersion.set(version, entry);
    void entry.coming.then((value) => {
      entry.value = value;
      if (value !== null) this.onKnown();
    });
    return entry;
  }

  private async compute(name: string, { sources }: Provenance, version: Version | null): Promise<string | null> {
    const [first] = sources;
    if (first && "logged" in first) {
      if (version === null) return null;
      const known = this.catalog.table(name);
      return known?.branching ? this.ofSnapshot(known, version) : ofCommit(first.logged, version);
    }
    const table = await this.catalog.whenLoaded(name);
    return table && table.error === undefined ? ofFiles(table, sources.filter((source) => "files" in source)) : null;
  }

  /** An id is drawn at random, so the snapshot's time is all that need be added. */
  private async ofSnapshot(table: TableInfo, version: Version): Promise<string> {
    const { detail } = await this.catalog.describe(table, version, new AbortController().signal);
    return `v${version}-${hash([new TextEncoder().encode(detail?.time)])}`;
  }
}

export function fingerprintVersion(fingerprint: string): Version | null {
  const digits = /^v(\d{1,19})-/.exec(fingerprint)?.[1];
  return digits === undefined ? null : readVersion(digits);
}

async function ofCommit(folder: LoggedFolder, version: Version): Promise<string | null> {
  const [answer] = await folder.ask("locate", [commitPath(version)]);
  return typeof answer === "object" && "file" in answer ? `v${version}-${hash([await tail(answer.file)])}` : null;
}

async function ofFiles({ bytes }: TableInfo, sources: PlainSource[]): Promise<string> {
  const inFolder = sources.some(({ folder }) => folder);
  const files = sources.flatMap((source) => source.files).filter(({ path }) => !inFolder || !path.split("/").some(isHidden));
  files.sort((a, b) => (a.path < b.path ? -1 : 1));
  // A folder's paths hold its partition values. A loose file is the same under any name.
  const paths = new TextEncoder().encode(inFolder ? files.map(({ path }) => path).join("\n") : "");
  const stride = Math.ceil(files.length / maxFilesHashed);
  const tails = await Promise.all(files.filter((_, index) => index % stride === 0).map(tailOfSourceFile));
  return `${bytes}-${hash([paths, ...tails])}`;
}

async function tailOfSourceFile(source: SourceFile): Promise<Uint8Array> {
  if ("url" in source) throw new Error("the file is the server's");
  return tail("slice" in source.file ? source.file : await source.file());
}

async function tail(file: File): Promise<Uint8Array> {
  return new Uint8Array(await file.slice(-tailBytes).arrayBuffer());
}

/** 32-bit FNV-1a, since pages on plain http have no crypto.subtle. */
function hash(parts: Uint8Array[]): string {
  let sum = 0x811c9dc5;
  for (const part of parts) for (const byte of part) sum = Math.imul(sum ^ byte, 0x01000193);
  return (sum >>> 0).toString(16).padStart(8, "0");
}
