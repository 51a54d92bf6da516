import { count, type Row } from "../engine/rows";
import { element } from "../ui/dom";
import { formatBytes, formatShare, plural } from "../ui/format";
import type { List } from "./lists";

/** Past this many parts, neighbours that are each under a hundredth of the bytes share a tile. */
const mostTiles = 120;
/** How many tiles have room for a long label in a square as high as the picture. */
const roomyTiles = 4;

/** The tiles of a list's rows, in the list's own order. Every row is in one. */
export function tilesSql(list: List, rows: string): string {
  return `SELECT min(place) AS place, count(*) AS parts, min_by(label, place) AS first_label, max_by(label, place) AS last_label,
    sum(size) AS size, sum(bytes_read) AS bytes_read, sum(size * cached) AS cached${list.identity.map((name) => `, min(${name}) AS ${name}`).join("")}
    FROM (SELECT *, row_number() OVER (ORDER BY ${list.order}) - 1 AS place, count(*) OVER () AS places, sum(size) OVER () AS total FROM ${rows})
    GROUP BY CASE WHEN places <= ${mostTiles} OR size * 100.0 >= total THEN place ELSE -1 - place * ${mostTiles} DIV places END ORDER BY 1`;
}

interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** Cuts a box across its longer side where the sizes balance, and so on down. Neighbours stay neighbours. */
function divide(tiles: Row[], box: Box, aspect: number): [Row, Box][] {
  if (tiles.length <= 1) return tiles.map((tile) => [tile, box]);
  const total = tiles.reduce((sum, tile) => sum + count(tile, "size"), 0);
  let [cut, before] = [1, count(tiles[0], "size")];
  while (cut < tiles.length - 1 && before + count(tiles[cut], "size") / 2 < total / 2) before += count(tiles[cut++], "size");
  const share = before / total;
  // Labels are wide, so tiles should be too.
  const [first, second] = box.width * aspect > 2 * box.height
    ? [{ ...box, width: box.width * share }, { ...box, left: box.left + box.width * share, width: box.width * (1 - share) }]
    : [{ ...box, height: box.height * share }, { ...box, top: box.top + box.height * share, height: box.height * (1 - share) }];
  return [...divide(tiles.slice(0, cut), first, aspect), ...divide(tiles.slice(cut), second, aspect)];
}

/** What was read of a part and what the cache answered for, side by side. */
function overlay(read: number, cached: number, size: number): HTMLElement[] {
  return Object.entries({ read, cached }).filter(([, bytes]) => bytes > 0).map(([kind, bytes]) => {
    const fill = element("span", { class: `fill ${kind}` });
    fill.style.width = `${Math.min(100, (100 * bytes) / size)}%`;
    return fill;
  });
}

/** The list below it has the same facts and actions for the keyboard and for screen readers. */
export function treemap(list: List, all: Row[], aspect: number, onOpen: (tile: Row) => void): HTMLElement {
  const tiles = all.filter((tile) => count(tile, "size") > 0);
  const total = tiles.reduce((sum, tile) => sum + count(tile, "size"), 0);
  const picture = element("div", { class: "treemap", role: "img", "aria-label": `Where the bytes go, by ${list.noun}. The table below has the figures.` });
  for (const [tile, box] of divide(tiles, { left: 0, top: 0, width: 100, height: 100 }, aspect)) {
    const [size, read, cached, parts] = [count(tile, "size"), count(tile, "bytes_read"), count(tile, "cached"), count(tile, "parts")];
    const label = parts > 1 ? plural(parts, list.noun) : (tile.first_label ?? "");
    const title = [
      parts > 1 ? `${label}, from ${tile.first_label ?? ""} to ${tile.last_label ?? ""}` : label,
      `${formatBytes(size)}, ${formatShare(size, total)} of the bytes`,
      ...(read > 0 ? [`${formatBytes(read)} read`] : []),
      ...(cached > 0 ? [`Answered by the cache${cached < size ? ", in part" : ""}`] : []),
    ].join("\n");
    const opens = parts > 1 || list.open !== undefined;
    // Small tiles have room only for what tells them apart.
    const brief = list.identity.includes("row_group") && tiles.length > aspect * roomyTiles ? label.replace(/^Row group /, "") : label;
    const caption = element("span", { class: parts > 1 ? "caption several" : brief.length < 4 ? "caption brief" : "caption" }, element("bdi", {}, brief), parts === 1 && element("span", {}, formatBytes(size)));
    const drawn = element("div", { class: opens ? "tile opens" : "tile", title }, ...overlay(read, cached, size), caption);
    for (const side of ["left", "top", "width", "height"] as const) drawn.style[side] = `${box[side]}%`;
    if (opens) drawn.addEventListener("click", () => onOpen(tile));
    picture.append(drawn);
  }
  return picture;
}

export function legend(): HTMLElement {
  const entry = (kind: string, text: string): HTMLElement => element("li", {}, element("span", { class: `swatch ${kind}` }), text);
  return element("ul", { class: "legend" }, entry("read", "Read by the last query"), entry("cached", "Answered by the cache"), entry("unread", "Not read"));
}

/** Draws a read_map: where, from a part's first byte to its last, the query read. */
export function strip(map: string | null | undefined): HTMLElement {
  const drawn = element("span", { class: "strip", "aria-hidden": "true" });
  for (const { 0: run, index } of (map ?? "").matchAll(/9+|[1-8]+/g)) {
    const part = element("span", { class: run.startsWith("9") ? "read" : "read partly" });
    Object.assign(part.style, { left: `${index}%`, width: `${run.length}%` });
    drawn.append(part);
  }
  return drawn;
}

/** A row's bytes, as long as they are beside the largest row's, with what was read of them. */
export function bar(row: Row, largest: number): HTMLElement {
  const size = count(row, "size");
  const drawn = strip(row.read_map);
  drawn.append(...overlay(row.read_map ? 0 : count(row, "bytes_read"), count(row, "cached") * size, size));
  drawn.style.width = `${(100 * size) / Math.max(largest, 1)}%`;
  return drawn;
}
