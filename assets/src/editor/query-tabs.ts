import type { Statement } from "../links/format";
import { offerUndo, showWarning } from "../ui/notices";
import type { Outcome } from "./outcome";
import { QueryTab } from "./query-tab";
import { Shelf } from "./shelf";

/** The open query tabs, of which there is always one. Those that the user has written in outlast a reload. */
export class QueryTabs {
  readonly shelf = new Shelf("tab");
  readonly all: QueryTab[] = [];
  active: QueryTab;
  private warned = false;

  constructor(private readonly makeOutcome: (tab: QueryTab) => Outcome, private readonly onChange: () => void) {
    for (const stored of this.shelf.all) this.add(stored.name).load(stored);
    this.active = this.all.at(-1) ?? this.add();
    this.shelf.watch((id) => {
      for (const tab of this.all) if (tab.isOverwritten(id)) this.store(tab);
    });
  }

  add(name = this.freeName()): QueryTab {
    const tab = new QueryTab(name, this.shelf, this.makeOutcome);
    this.all.push(tab);
    return tab;
  }

  select(tab: QueryTab): void {
    this.active = tab;
    this.onChange();
  }

  close(tab: QueryTab): void {
    const index = this.all.indexOf(tab);
    this.all.splice(index, 1);
    tab.unstore();
    tab.outcome.clear();
    this.select(tab === this.active ? (this.all[index] ?? this.all.at(-1) ?? this.add()) : this.active);
    if (!tab.owned || tab.sheet.text.trim() === "") return;
    offerUndo(`Closed ${tab.name}.`, () => {
      this.all.splice(index, 0, tab);
      this.store(tab);
      this.select(tab);
    });
  }

  store(tab: QueryTab): void {
    this.warnOf(tab.store());
  }

  /** Says once that something could not be stored, and not at every key. */
  warnOf(obstacle: string | null): void {
    if (obstacle === null || this.warned) return;
    this.warned = true;
    showWarning(`What you now type or run will be gone after a reload: ${obstacle}.`);
  }

  /** A tab whose text can be replaced with nothing lost. */
  vacant(): QueryTab {
    const { active } = this;
    return !active.owned || active.sheet.text.trim() === "" ? active : this.add();
  }

  /** The tab for a statement from a link, or from Back or Forward. Its text holds the statement, unless its result already does. */
  holding(statement: Statement): QueryTab {
    const { sql, parameters } = statement;
    const tabs = [this.active, ...this.all];
    const showing = tabs.find(({ outcome }) => outcome.holds(statement));
    if (showing) return showing;
    const tab = tabs.find((each) => each.spanOf(sql)) ?? tabs.find(({ past, sheet }) => past.has(sql) && past.has(sheet.text)) ?? this.vacant();
    const span = tab.spanOf(sql);
    if (span) {
      tab.sheet.selection = { start: span.end, end: span.end };
      tab.parameters.show(tab.sheet.text, { ...tab.parameters.valuesBesides(sql), ...parameters });
    } else {
      tab.write(sql, parameters);
      if (tab.owned) this.store(tab);
    }
    return tab;
  }

  private freeName(): string {
    let number = 1;
    while (this.all.some(({ name }) => name === `Query ${number}`)) number++;
    return `Query ${number}`;
  }
}
