// What a table's log states about it and its columns.
import type { Detail, Property } from "../engine/types";
import { element } from "../ui/dom";
import { formatCount } from "../ui/format";

export function aboutColumn(name: string, index: number, { columns, partitions, clustering }: Detail): HTMLElement | null {
  const column = columns[index];
  const rule = (label: string, text = ""): HTMLElement => element("li", {}, element("span", { class: "badge" }, label), text && " ", text && element("code", {}, text));
  const stated = (label: string, text: string | undefined): HTMLElement | false => !!text && rule(label, text);
  const rules = element(
    "ul",
    { class: "rules" },
    partitions.includes(name) && rule("partition"),
    clustering.includes(name) && rule("clustering"),
    column?.notNull && rule("not null"),
    stated("default", column?.default),
    stated("generated", column?.generated),
    stated("identity", column?.identity),
  );
  const comment = column?.comment ? element("p", {}, column.comment) : null;
  return comment || rules.hasChildNodes() ? element("div", { class: "stated" }, comment, rules) : null;
}

export function aboutTable({ description, partitions, clustering, constraints, features, properties }: Detail): HTMLElement | false {
  const names = (list: string[]): Node[] => (list.length > 0 ? [element("code", {}, list.join(", "))] : []);
  const pairs = (list: Property[], text: (property: Property) => string): Node[] => list.map((each) => element("code", {}, text(each)));
  const settings = pairs(properties, ({ name, value }) => `${name} = ${value}`);
  const facts: [string, (Node | string)[]][] = [
    ["Description", description ? [description] : []],
    ["Partitioned by", names(partitions)],
    ["Clustered by", names(clustering)],
    ["Constraints", pairs(constraints, ({ name, value }) => `${name} CHECK (${value})`)],
    ["Features", names(features)],
    ["Properties", settings.length > 0 ? [element("details", {}, element("summary", {}, `${formatCount(settings.length)} set`), ...settings)] : []],
  ];
  const entries = facts.filter(([, parts]) => parts.length > 0).flatMap(([label, parts]) => [element("dt", {}, label), element("dd", {}, ...parts)]);
  return entries.length > 0 && element("dl", { class: "about" }, ...entries);
}
