import { offerUndo, showConfirmation } from "../ui/notices";
import { newId, Shelf, type StoredQuery } from "./shelf";

const mostRuns = 200;
/** A tenth of what browsers allow a site, so that the history leaves room for what the user chose to keep. */
const mostCharacters = 500_000;

type Query = Pick<StoredQuery, "sql" | "parameters">;

export function sameQuery(a: Query, b: Query): boolean {
  return a.sql === b.sql && JSON.stringify(a.parameters) === JSON.stringify(b.parameters);
}

/** The statements that were run, and those that the user has saved by name. */
export class Library {
  readonly history = new Shelf("history");
  readonly saved = new Shelf("saved");

  /** Puts a run at the top of the history. Returns what stood in the way, if anything did. */
  record({ sql, parameters }: Query): string | null {
    const run = { name: "", sql, parameters, time: Date.now() };
    let room = mostCharacters - JSON.stringify(run).length;
    if (room < 0) return null;
    const earlier = this.history.all.reverse();
    const repeated = earlier.find((each) => sameQuery(each, run));
    earlier.filter((each) => each !== repeated).forEach((each, index) => {
      room -= JSON.stringify(each).length;
      if (room < 0 || index + 1 >= mostRuns) this.history.remove(each.id);
    });
    return this.history.put(repeated?.id ?? newId(), run);
  }

  savedAs(name: string): StoredQuery | null {
    return this.saved.get(name.toLowerCase());
  }

  /** It throws if the query cannot be stored. */
  save(name: string, { sql, parameters }: Query): void {
    const replaced = this.savedAs(name);
    putOrFail(this.saved, name.toLowerCase(), { name, sql, parameters, time: Date.now() });
    if (replaced && !sameQuery(replaced, { sql, parameters })) offerUndo(`Replaced the saved query ${name}.`, () => putOrFail(this.saved, name.toLowerCase(), replaced));
    else showConfirmation(`Saved ${name}`);
  }

  remove(shelf: Shelf, items: readonly (StoredQuery & { id: string })[], message: string): void {
    for (const { id } of items) shelf.remove(id);
    offerUndo(message, () => {
      for (const item of items) {
        const newer = shelf.get(item.id);
        if (newer && !sameQuery(newer, item)) throw new Error(`There is another saved query named ${item.name} now.`);
        putOrFail(shelf, item.id, item);
      }
    });
  }
}

function putOrFail(shelf: Shelf, id: string, query: StoredQuery): void {
  const obstacle = shelf.put(id, query);
  if (obstacle) throw new Error(`${query.name || "The query"} was not saved: ${obstacle}.`);
}
