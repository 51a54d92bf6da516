import { type Completion, type CompletionContext, type CompletionResult, insertCompletionText, pickedCompletion } from "@codemirror/autocomplete";
import type { EditorView } from "@codemirror/view";
import { hasSpark } from "../spark/access";
import { isRoot, nounWithin, tableDepth, tableName } from "../spark/names";
import { quoteName } from "../view/quote";
import { clauseWords, keywords, typeNames } from "./dialect";
import { type Field, functionNames, type Names } from "./names";
import { isName, nameOf, qualifierBefore, type Scope, scopeOf, wantsTable, wordOf } from "./scope";
import { type Token, tokenize } from "./tokens";

/** A name as it is offered. `written` is how SQL spells it, if that is not just the name. */
interface Offer {
  name: string;
  detail: string;
  boost: number;
  written?: string;
}

const keywordOptions = [...keywords, "GROUP BY", "ORDER BY", "PARTITION BY", "VERSION AS OF", "TIMESTAMP AS OF"]
  .filter((word) => !/^(GROUP|ORDER|PARTITION)$/.test(word))
  .map((label): Completion => ({ label, boost: clauseWords.has(label.split(" ")[0] ?? "") ? 1 : -2 }));
const typeOptions = typeNames.map((label): Completion => ({ label, detail: "type", boost: -2 }));
const functionOptions = functionNames.map((label): Completion => ({ label, detail: "function", apply: writeCall }));

function writeCall(view: EditorView, completion: Completion, from: number, to: number): void {
  const call = completion.label + (view.state.sliceDoc(to, to + 1) === "(" ? "" : "()");
  view.dispatch({ ...insertCompletionText(view.state, call, from, to), selection: { anchor: from + completion.label.length + 1 }, annotations: pickedCompletion.of(completion) });
}

/** Offers what can stand at the cursor: tables after FROM, a table's columns after its alias, and so on. */
export async function complete(names: Names, { state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
  const all = tokenize(state.doc.toString());
  const touched = all.find(({ start, end }) => start < pos && pos <= end);
  if (touched?.kind === "comment" || touched?.kind === "string" || (touched?.kind === "word" && /^\d/.test(touched.text))) return null;
  const typed = isName(touched) ? touched : undefined;
  const from = typed?.start ?? pos;
  const tokens = statementAround(all, from);
  const index = tokens.filter(({ end }) => end <= from).length;
  const { parts, first } = qualifierBefore(tokens, index);
  const before = tokens[index - 1];
  if (!explicit && !typed && (parts.length === 0 || touched?.text !== ".")) return null;
  if (typed?.kind === "quoted" && pos === typed.end && typed.text.length > 1 && typed.text.endsWith(typed.text.charAt(0))) return null;

  const tables = await names.tables();
  const scope = scopeOf(tokens, [...sparkTablesIn(tokens), ...tables]);
  let offers: Offer[] = [];
  let words: Completion[] = [];
  if (wantsTable(tokens, first)) {
    const onSpark = await sparkOffers(names, parts);
    offers = parts.length > 0 && onSpark.length > 0 ? onSpark : [...onSpark, ...tableOffers(names, tables, parts, scope)];
    if (parts.length === 0) words = keywordOptions.filter(({ label }) => /^(VALUES|LATERAL|SELECT|HISTORY|DETAIL|EXTENDED)$/.test(label));
  } else if (parts.length > 0) {
    offers = await memberOffers(names, parts, scope);
  } else if (before?.text === ":") {
    words = tokens[index - 2]?.text === ":" ? typeOptions : [];
  } else if (wordOf(before) === "AS" || endsOperand(before)) {
    // A new name may stand here, and one letter says too little against that.
    if (explicit || pos - from > 1) words = wordOf(before) === "AS" ? typeOptions : keywordOptions;
  } else if (index === 0) {
    words = keywordOptions;
  } else {
    offers = [...(await columnOffers(names, scope.tables.length > 0 ? scope.tables : [names.chosen ?? []].flat())), ...aliasOffers(scope)];
    words = [...functionOptions, ...keywordOptions, ...typeOptions];
  }
  if (typed?.kind === "quoted") return quotedResult(offers, typed, pos);
  const options = offers.map(({ name, detail, boost, written }) => ({ label: name, detail, boost, apply: written ?? spell(name) }));
  // Among hundreds of functions, a loose match finds any three letters somewhere.
  const resultFor = (start: string): CompletionResult => ({
    from,
    options: [...options, ...words.filter(({ label }) => `_${label}`.toLowerCase().includes(`_${start.toLowerCase()}`))],
    update: (_, wordStart, __, context) => {
      const word = context.state.sliceDoc(wordStart, context.pos);
      return wordStart === from && options.length + words.length > 0 && /^[\p{L}\p{N}\p{M}_]+$/u.test(word) ? resultFor(word) : null;
    },
  });
  return resultFor(state.sliceDoc(from, pos));
}

/** The tokens between the semicolons around a position, less comments. */
function statementAround(tokens: readonly Token[], position: number): Token[] {
  const first = tokens.findLastIndex(({ text, end }) => text === ";" && end <= position) + 1;
  const end = tokens.findIndex(({ text, start }) => text === ";" && start >= position);
  return tokens.slice(first, end < 0 ? undefined : end).filter(({ kind }) => kind !== "comment");
}

function endsOperand(token: Token | undefined): boolean {
  if (token?.kind === "word") return /^(NULL|TRUE|FALSE|END|ASC|DESC)$/.test(wordOf(token)) || !clauseWords.has(wordOf(token));
  return token?.kind === "quoted" || token?.kind === "string" || token?.text === ")" || token?.text === "]";
}

function spell(name: string): string {
  return /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !clauseWords.has(name.toUpperCase()) ? name : quoteName(name);
}

/** The quotes are replaced together with what is between them. */
function quotedResult(offers: readonly Offer[], typed: Token, pos: number): CompletionResult {
  const quote = typed.text.charAt(0);
  const options = offers.map(({ name, detail, boost }): Completion => {
    const apply = (view: EditorView, completion: Completion, from: number, to: number): void => {
      const end = view.state.sliceDoc(to, to + 1) === quote ? to + 1 : to;
      view.dispatch({ ...insertCompletionText(view.state, quote + name.replaceAll(quote, quote + quote) + quote, from - 1, end), annotations: pickedCompletion.of(completion) });
    };
    return { label: name, detail, boost, apply };
  });
  return { from: typed.start + 1, to: pos, options };
}

function tableOffers(names: Names, tables: readonly string[], parts: readonly string[], scope: Scope): Offer[] {
  const prefix = parts.map((part) => `${part.toLowerCase()}.`).join("");
  const offers = tables.filter((name) => name.toLowerCase().startsWith(prefix)).map((table): Offer => {
    const name = table.slice(prefix.length);
    const pieces = name.split(".");
    return { name, detail: names.isView(table) ? "view" : "table", boost: table === names.chosen ? 3 : 2, written: pieces.includes("") ? quoteName(name) : pieces.map(spell).join(".") };
  });
  return [...offers, ...(parts.length > 0 ? [] : scope.subqueries.map((name) => ({ name, detail: "WITH", boost: 3 })))];
}

/** One level at a time, since each is a question to the cluster. */
async function sparkOffers(names: Names, [root, ...path]: readonly string[]): Promise<Offer[]> {
  if (!hasSpark) return [];
  if (root === undefined) return [{ name: "spark", detail: "cluster", boost: 1 }];
  return isRoot(root) ? (await names.onSpark(path)).map((name) => ({ name, detail: nounWithin(path), boost: 2 })) : [];
}

/** They need not be open to have columns. */
function sparkTablesIn(tokens: readonly Token[]): string[] {
  return tokens.flatMap((token, index) => {
    const [root, ...path] = qualifierBefore(tokens, index).parts;
    return hasSpark && isName(token) && isRoot(root) && path.length === tableDepth - 1 ? [tableName([...path, nameOf(token)])] : [];
  });
}

function fieldOffers(fields: readonly Field[], table?: string): Offer[] {
  return fields.map(({ name, type }) => ({ name, detail: table === undefined ? type : `${table} · ${type}`, boost: 3 }));
}

async function columnOffers(names: Names, tables: readonly string[]): Promise<Offer[]> {
  return (await Promise.all(tables.map(async (table) => fieldOffers(await names.fields(table), tables.length > 1 ? table : undefined)))).flat();
}

function aliasOffers({ aliases, qualifiers }: Scope): Offer[] {
  const types = new Set(typeNames);
  const tables = [...qualifiers].map(([name, table]) => ({ name, detail: name === table.toLowerCase() ? "table" : table, boost: 1 }));
  return [...[...new Set(aliases)].filter((name) => !types.has(name.toUpperCase()) && !qualifiers.has(name.toLowerCase())).map((name) => ({ name, detail: "alias", boost: 2 })), ...tables];
}

/** What follows `a.`, where that is a table, a struct or a subquery. */
async function memberOffers(names: Names, parts: readonly string[], scope: Scope): Promise<Offer[]> {
  const [head = "", ...path] = parts;
  const table = scope.qualifiers.get(head.toLowerCase());
  if (table !== undefined) return fieldOffers(await names.fields(table, path));
  for (const owner of scope.tables.length > 0 ? scope.tables : [names.chosen ?? []].flat()) {
    const isColumn = head === "_metadata" || (await names.fields(owner)).some(({ name }) => name.toLowerCase() === head.toLowerCase());
    if (isColumn) return fieldOffers(await names.fields(owner, parts));
  }
  // A subquery's columns are among those that the statement reads or names.
  return path.length > 0 ? [] : [...(await columnOffers(names, scope.tables)), ...aliasOffers({ ...scope, qualifiers: new Map() })];
}
