// The syntax below a link's meaning: URLSearchParams, and lists inside a value.
import { readVersion, type Version } from "../engine/version";

export function malformed(reason: string): Error {
  return new Error(`This link is malformed or cut short: ${reason}.`);
}

/** A fragment's fields. It notes which were asked for, so that none is passed over in silence. */
export class Fields {
  private readonly params: URLSearchParams;
  private readonly read = new Set<string>();

  constructor(fragment: string) {
    try {
      // URLSearchParams would put U+FFFD in place of a broken escape.
      decodeURIComponent(fragment);
    } catch {
      throw malformed("a \"%\" in it does not start a whole character");
    }
    this.params = new URLSearchParams(fragment);
  }

  /** Looks without counting the field as read. */
  holds(name: string): boolean {
    return this.params.has(name);
  }

  all(name: string): string[] {
    this.read.add(name);
    return this.params.getAll(name);
  }

  one(name: string): string | null {
    const values = this.all(name);
    if (values.length > 1) throw malformed(`it has "${name}" more than once`);
    return values[0] ?? null;
  }

  has(name: string): boolean {
    return this.one(name) !== null;
  }

  /** Fifteen digits always fit a JavaScript number. */
  number(name: string): number | null {
    const text = this.one(name);
    if (text !== null && !/^\d{1,15}$/.test(text)) throw malformed(`its ${name}, "${text}", is not a whole number`);
    return text === null ? null : Number(text);
  }

  version(name: string): Version | null {
    const text = this.one(name);
    if (text !== null && !/^\d{1,19}$/.test(text)) throw malformed(`its ${name}, "${text}", is not a whole number`);
    return text === null ? null : readVersion(text);
  }

  unread(): string[] {
    return [...new Set(this.params.keys())].filter((name) => !this.read.has(name));
  }
}

/** A null value makes a bare name. Characters that a fragment may hold as they are stay readable. */
export function writeFields(fields: [name: string, value: string | null][]): string {
  return fields
    .map(([name, value]) => (value === null ? name : new URLSearchParams({ [name]: value }).toString()))
    .join("&")
    .replace(/%(2C|2F|3A|3D|3F)/g, decodeURIComponent);
}

export function joinParts(parts: string[]): string {
  return parts.map((part) => part.replace(/[\\,]/g, "\\$&")).join(",");
}

export function splitParts(text: string): string[] {
  const parts: string[] = [];
  let part = "";
  for (const [token, escaped] of text.matchAll(/\\([\\,])|[^\\,]+|./gs)) {
    if (token === "\\") throw malformed(`a backslash in "${text}" escapes nothing`);
    if (token === ",") parts.push(part);
    part = token === "," ? "" : part + (escaped ?? token);
  }
  return [...parts, part];
}
