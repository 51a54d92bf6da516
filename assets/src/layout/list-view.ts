import { allNamedRows, count, namedRows, type Row } from "../engine/rows";
import type { Cursor, Engine } from "../engine/types";
import { exportButton } from "../exports/dialog";
import { longestValue, pager, pageRows } from "../history/parts";
import { button, element, fill, icon, searchField } from "../ui/dom";
import { plural } from "../ui/format";
import { quoteString } from "../view/quote";
import type { List } from "./lists";
import { legend, tilesSql, treemap } from "./picture";
import { callOf, type Place } from "./place";
import { sheet, type Sort } from "./sheet";

/** What a list is of, and how it reaches the rest of the tab. */
export interface Setting {
  engine: Engine;
  table: string;
  from: string;
  place: Place;
  reads: string | null;
  /** Runs work in place of any other, with progress, Cancel and its error on show. */
  run: (work: (signal: AbortSignal) => Promise<void>) => void;
  onOpen: (place: Place) => void;
  onSql: (sql: string) => void;
}

const typingMs = 250;

/** One list: its picture, and its rows a page at a time. */
export class ListView {
  private readonly figure = element("div", { class: "figure" });
  private readonly search: HTMLInputElement;
  private readonly pages = element("div", { class: "pages-slot" });
  private readonly body = element("div");
  readonly element: HTMLElement;
  private sort: Sort | null = null;
  private result: { sql: string; cursor: Cursor } | null = null;
  private typing: number | undefined;

  constructor(private readonly list: List, private readonly setting: Setting) {
    const label = `Find a ${list.noun}`;
    this.search = searchField(label);
    this.search.addEventListener("input", () => {
      clearTimeout(this.typing);
      this.typing = window.setTimeout(() => this.turnTo(0), typingMs);
    });
    const plain = `SELECT * FROM ${this.source(false)} ORDER BY ${list.order}`;
    const tools = element(
      "div",
      { class: "list-tools" },
      !list.nested && element("label", { class: "search" }, icon("search"), this.search),
      button({ class: "button small" }, () => setting.onSql(plain), "Open as query"),
      exportButton("small", () => ({
        name: `${setting.table}-${list.title.toLowerCase().replace(" ", "-")}`,
        open: (signal) => this.open(`SELECT * FROM ${this.source(setting.reads !== null)} ORDER BY ${list.order}`, signal),
      })),
      this.pages,
    );
    this.element = element("div", { class: "list-view" }, this.figure, tools, this.body);
  }

  /** `width` is that of the picture, in pixels. */
  async load(width: number, signal: AbortSignal): Promise<void> {
    const { list, setting } = this;
    if (!list.nested && !list.weightless) {
      const tiles = await allNamedRows(setting.engine, tilesSql(list, this.rows), { signal }, this.parameters);
      const pictureHeight = 220;
      if (tiles.some((tile) => count(tile, "size") > 0)) fill(this.figure, treemap(list, tiles, width / pictureHeight, this.openTile), setting.reads !== null && legend());
    }
    await this.showPage(0, signal);
  }

  close(): void {
    clearTimeout(this.typing);
    this.result?.cursor.close();
    this.result = null;
  }

  private source(reads: boolean): string {
    const call = callOf(this.list.procedure, this.setting.from, this.setting.place, reads);
    return this.list.source?.(call, reads) ?? call;
  }

  /** The list's rows, with the same names in every list for what is drawn. */
  private get rows(): string {
    const { label, size, cached } = this.list;
    const reads = this.setting.reads !== null;
    return `(SELECT *, ${label} AS label, ${size} AS size, ${reads ? `read_bytes AS bytes_read, ${cached}` : "0 AS bytes_read, 0"} AS cached FROM ${this.source(reads)})`;
  }

  private get parameters(): Record<string, string> {
    return this.setting.reads === null ? {} : { reads: this.setting.reads };
  }

  private open(sql: string, signal: AbortSignal): Promise<Cursor> {
    return this.setting.engine.query(sql, { signal, parameters: this.parameters });
  }

  private readonly openTile = (tile: Row): void => {
    if (count(tile, "parts") === 1 && tile[this.list.identity[0] ?? ""] !== null) {
      this.openRow(tile);
      return;
    }
    [this.sort, this.search.value] = [null, ""];
    this.turnTo(Math.floor(count(tile, "place") / pageRows), () => this.body.scrollIntoView({ block: "nearest" }));
  };

  private readonly openRow = (row: Row): void => {
    if (this.list.open) this.setting.onOpen(this.list.open(row));
  };

  private turnTo(page: number, then?: () => void): void {
    this.setting.run((signal) => this.showPage(page, signal).then(then));
  }

  private async showPage(page: number, signal: AbortSignal): Promise<void> {
    const { list, sort } = this;
    const sought = this.search.value.trim();
    const searched = list.identity.includes("file_path") && list.noun !== "column chunk" ? "label || ' ' || file_path" : "label";
    const where = sought === "" ? "" : ` WHERE contains(lower(${searched}), lower(${quoteString(sought)}))`;
    const sql = `SELECT * FROM ${this.rows}${where} ORDER BY ${sort ? `${sort.by} ${sort.descending ? "DESC" : "ASC"} NULLS LAST, ` : ""}${list.order}`;
    if (this.result?.sql !== sql) {
      const cursor = await this.open(sql, signal);
      this.result?.cursor.close();
      this.result = { sql, cursor };
    }
    const { cursor } = this.result;
    const rows = await namedRows(cursor, page * pageRows, pageRows, { signal, maxCellBytes: longestValue });
    const total = cursor.total ?? (await cursor.count({ signal })).total;
    signal.throwIfAborted();

    const onSort = (next: Sort | null, heading: string): void => {
      this.sort = next;
      this.turnTo(0, () => this.body.querySelector<HTMLElement>(`[data-heading="${heading}"]`)?.focus());
    };
    const onTurn = (next: number, control: string): void => this.turnTo(next, () => this.pages.querySelector<HTMLElement>(control)?.focus());
    fill(this.pages, total > pageRows ? pager(`Pages of ${list.noun}s`, page, total, onTurn) : element("span", { class: "hint", role: "status" }, plural(total, list.noun)));
    const nothing = sought === "" ? `There are no ${list.noun}s here.` : `No ${list.noun} matches.`;
    fill(this.body, total === 0 ? element("p", { class: "nothing" }, nothing) : sheet(list, rows, { reads: this.setting.reads !== null, sort, onSort, onOpen: this.openRow }));
  }
}
