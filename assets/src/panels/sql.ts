import { isMac } from "../commands/keys";
import { type Command, offerCommands } from "../commands/registry";
import { SqlBox } from "../editor/box";
import { Library } from "../editor/library";
import { showLibrary } from "../editor/library-list";
import { askName } from "../editor/name-prompt";
import { Outcome } from "../editor/outcome";
import type { QueryTab } from "../editor/query-tab";
import { QueryTabs } from "../editor/query-tabs";
import { modes, ResultModes } from "../editor/result-modes";
import { faultOf } from "../editor/sheet";
import type { StoredQuery } from "../editor/shelf";
import { TabStrip } from "../editor/tab-strip";
import type { Engine } from "../engine/types";
import type { Scene } from "../links/format";
import type { Catalog } from "../tables/catalog";
import { button, byId, element, fill, icon, iconButton, setText } from "../ui/dom";
import { plural } from "../ui/format";
import { showWarning } from "../ui/notices";
import { asSubquery, quoteName } from "../view/quote";

/** The SQL tab: statements over any open table, each query tab with its result. */
export class SqlPanel {
  private readonly library = new Library();
  private readonly tabs: QueryTabs;
  private readonly results: ResultModes;
  private readonly box = new SqlBox({ onEdit: () => this.noteEdit(), onFault: () => this.showFault(true) });
  private readonly strip = new TabStrip({ select: (tab) => this.tabs.select(tab), rename: (tab) => this.rename(tab), close: (tab) => this.close(tab) });
  private readonly fields = element("div");
  private readonly fault = element("p", { class: "sql-fault", role: "status" });
  private readonly historyButton = this.libraryButton("history", "clock", "Recent");
  private readonly savedButton = this.libraryButton("saved", "bookmark", "Saved");
  private readonly saveButton = button({ class: "button quiet", "aria-haspopup": "dialog" }, () => this.save(), "Save");
  /** The statement last offered for a table. */
  private suggestion = "";

  constructor(engine: Engine, private readonly onChange: () => void, catalog: Catalog) {
    this.results = new ResultModes(engine);
    const makeOutcome = (tab: QueryTab): Outcome =>
      new Outcome(engine, {
        onChange,
        onEditSql: (sql) => this.editResult(tab, sql),
        onFailure: (error, sql) => this.noteFailure(tab, error, sql),
        onResult: () => this.results.refresh(tab),
        onWrite: () => {
          tab.mode = "rows";
          this.showActive();
        },
      });
    this.tabs = new QueryTabs(makeOutcome, () => {
      this.showActive();
      onChange();
    });
    this.savedButton.hidden = this.saveButton.hidden = !this.library.saved.lasting;
    const panel = byId("panel-sql", HTMLElement);
    fill(panel, this.makeForm(), this.results.element);
    panel.addEventListener("keydown", (event) => this.press(event));
    this.showActive();
    offerCommands(() => this.commands());
    const firstSight = new ResizeObserver(() => {
      if (panel.clientWidth === 0) return;
      firstSight.disconnect();
      void this.box.loadCodeEditor(engine, catalog);
      this.showActive();
      const unreadable = this.tabs.shelf.unreadable + this.library.saved.unreadable + this.library.history.unreadable;
      if (unreadable > 0) showWarning(`This browser holds ${plural(unreadable, "stored statement")} that this release cannot read. A newer Lakeglass may; nothing was changed.`);
    });
    firstSight.observe(panel);
  }

  get scene(): Pick<Scene, "statement" | "row"> {
    return this.tabs.active.outcome.scene;
  }

  /** Shows a link's statement. Unless it is a plain query and `mayRun` is set, it waits for Run. */
  async restore({ statement, row }: Scene, mayRun: boolean): Promise<void> {
    const { tabs } = this;
    const tab = statement ? tabs.holding(statement) : ([tabs.active, ...tabs.all].find(({ outcome }) => !outcome.scene.statement) ?? tabs.active);
    // A plan is made of the text in the editor, and a chart runs it.
    if (!statement || !tab.outcome.holds(statement)) tab.mode = "rows";
    tabs.active = tab;
    this.showActive();
    if (!statement) {
      tab.outcome.clear();
      return;
    }
    tab.noteRun(statement.sql, tab.spanOf(statement.sql)?.start ?? 0);
    await tab.outcome.restore(statement, row, mayRun);
    this.onChange();
  }

  get lacksTable(): boolean {
    return this.tabs.active.outcome.lacksTable;
  }

  retry(): void {
    const { sheet, outcome } = this.tabs.active;
    sheet.fault = null;
    this.showActive();
    outcome.retry();
  }

  /** Offers a first statement for a table, unless there is another in the editor. */
  suggest(table: string): void {
    const tab = this.tabs.active;
    const suggestion = `SELECT *\nFROM ${quoteName(table)}\nLIMIT 100`;
    if (tab.owned || tab.sheet.text === suggestion || (tab.sheet.text !== this.suggestion && tab.sheet.text !== "")) return;
    tab.write((this.suggestion = suggestion));
    this.showActive();
  }

  /** Puts a statement in a tab, beside whatever the user has written, and runs it. */
  readonly edit = (sql: string): void => {
    const tab = this.tabs.all.find(({ sheet }) => sheet.text === sql) ?? this.tabs.vacant();
    tab.mode = "rows";
    this.runIn(tab, sql);
  };

  clearResult(): void {
    for (const { outcome } of this.tabs.all) outcome.clear();
  }

  private makeForm(): HTMLElement {
    const keys = element("span", { class: "hint keys" }, element("kbd", {}, isMac ? "⌘" : "Ctrl"), element("kbd", {}, "Enter"));
    const run = element("button", { id: "run-sql", type: "submit", class: "button primary" }, icon("play"), "Run");
    const form = element(
      "form",
      { class: "sql-editor" },
      element("div", { class: "sql-head" }, this.strip.element, iconButton("plus", "New query tab", () => this.addTab()), this.historyButton, this.savedButton),
      this.box.element,
      this.fields,
      element("div", { class: "sql-foot" }, run, keys, this.saveButton, this.fault, this.results.switch),
    );
    this.fields.addEventListener("input", () => this.tabs.store(this.tabs.active));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.run(true);
    });
    form.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.tabs.active.outcome.explorer?.cancel();
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.run(true, event.shiftKey);
    });
    return form;
  }

  private press(event: KeyboardEvent): void {
    if (event.key === "Escape") this.results.cancel();
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || event.altKey || this.saveButton.hidden) return;
    event.preventDefault();
    this.save();
  }

  private libraryButton(kind: "history" | "saved", iconName: string, label: string): HTMLElement {
    const open = (self: HTMLElement): void => showLibrary(this.library, kind, self.getBoundingClientRect(), (query) => this.open(query));
    return button({ class: "button quiet", "aria-haspopup": "dialog", "aria-label": `${label} queries` }, open, icon(iconName), element("span", {}, label));
  }

  private commands(): Command[] {
    if (!byId("tab-sql", HTMLElement).checkVisibility()) return [];
    const inFront = this.box.element.checkVisibility();
    const { active, all } = this.tabs;
    const anywhere = (label: string, act: () => void): Command => {
      const run = (): void => {
        byId("tab-sql", HTMLElement).click();
        act();
      };
      return { group: "SQL", label, run };
    };
    const here = (label: string, run: () => void, keys?: string): Command => ({ group: "SQL", label, keys, ...(inFront && { run }) });
    const saving = [
      here("Save the query", () => this.save(), "Mod+S"),
      ...this.library.saved.all.map((query) => anywhere(`Open the saved query ${query.name}`, () => this.open(query))),
    ];
    return [
      here("Run the statement at the cursor", () => this.run(true), "Mod+Enter"),
      here("Run the selected text", () => this.run(true, true), "Mod+Shift+Enter"),
      { group: "SQL", label: "Complete a name", keys: "Ctrl+Space" },
      { group: "SQL", label: "Turn lines into comments, or back", keys: "Mod+/" },
      ...modes.map((mode) => here(`Show the query's ${mode}`, () => this.results.choose(mode))),
      anywhere("New query tab", () => this.addTab()),
      here("Rename the query tab", () => this.rename(active)),
      here("Close the query tab", () => this.close(active)),
      ...all.filter((tab) => tab !== active).map((tab) => anywhere(`Go to the query tab ${tab.name}`, () => this.enter(tab))),
      anywhere("Search the query history", () => this.historyButton.click()),
      ...(this.library.saved.lasting ? saving : []),
    ];
  }

  private showActive(): void {
    const { all, active } = this.tabs;
    this.strip.show(all, active);
    this.box.show(active.sheet);
    if (this.fields.firstChild !== active.parameters.element) fill(this.fields, active.parameters.element);
    this.showFault(false);
    this.results.show(all, active);
  }

  /** A failed run has its message above the rows already. */
  private showFault(worded: boolean): void {
    const message = (worded && this.tabs.active.sheet.fault?.message) || "";
    setText(this.fault, message);
    this.fault.title = message;
  }

  private enter(tab: QueryTab): void {
    this.tabs.select(tab);
    this.box.focus();
  }

  private addTab(): void {
    this.enter(this.tabs.add());
  }

  private close(tab: QueryTab): void {
    this.tabs.close(tab);
    this.box.focus();
  }

  private rename(tab: QueryTab): void {
    askName("Name of the tab", tab.name, this.strip.boxOf(tab), () => "Rename", (name) => this.christen(tab, name));
  }

  private save(): void {
    const tab = this.tabs.active;
    if (tab.sheet.text.trim() === "") {
      showWarning("There is nothing to save yet. Write a statement first.");
      return;
    }
    askName("Save the query as", tab.name, this.saveButton.getBoundingClientRect(), (name) => (this.library.savedAs(name) ? "Replace" : "Save"), (name) => {
      this.library.save(name, { sql: tab.sheet.text, parameters: tab.parameters.values });
      this.christen(tab, name);
    });
  }

  private christen(tab: QueryTab, name: string): void {
    tab.name = name;
    this.tabs.store(tab);
    this.enter(tab);
  }

  /** It waits for Run. */
  private open({ name, sql, parameters }: StoredQuery): void {
    const tab = this.tabs.all.find(({ sheet }) => sheet.text === sql) ?? this.tabs.vacant();
    if (!tab.outcome.holds({ sql, parameters })) tab.outcome.clear();
    tab.write(sql, parameters);
    tab.mode = "rows";
    this.christen(tab, name || tab.name);
  }

  private noteEdit(): void {
    const tab = this.tabs.active;
    tab.parameters.show(tab.sheet.text);
    this.tabs.store(tab);
    this.showFault(false);
  }

  /** A result's own statement, with its filters written out, takes the place of the one that made it if the tab has no other text. */
  private editResult(tab: QueryTab, sql: string): void {
    const { values } = tab.parameters;
    this.runIn(tab.past.has(tab.sheet.text) ? tab : this.tabs.add(), sql, tab.outcome.scene.statement?.parameters ?? values);
  }

  private runIn(tab: QueryTab, sql: string, parameters?: StoredQuery["parameters"]): void {
    tab.write(sql, parameters);
    if (tab.owned) this.tabs.store(tab);
    this.enter(tab);
    this.run(false);
  }

  private run(byHand: boolean, selected = false): void {
    const tab = this.tabs.active;
    const next = tab.next(selected);
    if (!next) return;
    const { sql, parameters, start } = next;
    this.box.rest();
    // Such a statement answers in words.
    if (tab.mode === "chart" && asSubquery(sql) === null) tab.mode = "rows";
    tab.noteRun(sql, start);
    this.tabs.warnOf(this.library.record(next));
    tab.outcome.run({ sql, parameters }, byHand);
    this.showActive();
  }

  private noteFailure(tab: QueryTab, error: Error, sql: string): void {
    tab.mode = "rows";
    const offset = tab.placeOf(sql);
    const fault = offset < 0 ? null : faultOf(error, offset);
    const { sheet } = tab;
    // Whoever has gone on typing keeps the cursor.
    const goesThere = fault !== null && !tab.editedSinceRun && !tab.parameters.askFor(sheet.text.slice(fault.start, fault.end));
    sheet.fault = fault;
    if (goesThere) sheet.selection = { start: fault.start, end: fault.end };
    if (tab !== this.tabs.active) return;
    this.showActive();
    if (goesThere) this.box.focus();
  }
}
