import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap, closeCompletion, completionKeymap, selectedCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, type Extension, StateField } from "@codemirror/state";
import { Decoration, EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder, type ViewUpdate } from "@codemirror/view";
import type { Engine } from "../engine/types";
import type { Catalog } from "../tables/catalog";
import type { BoxEvents } from "./box";
import { check } from "./check";
import { complete } from "./completion";
import { dialect } from "./dialect";
import { Names } from "./names";
import type { Editor, Sheet } from "./sheet";
import { theme } from "./theme";
import { type Span, statementAt, statementsIn } from "./tokens";

/** The pause in typing after which a statement is checked. */
const checkAfterMs = 500;
/** Marks a change that the page made, and not the user. */
const fromPage = Annotation.define<boolean>();

const statements = StateField.define<Span[]>({
  create: ({ doc }) => statementsIn(doc.toString()),
  update: (spans, { docChanged, newDoc }) => (docChanged ? statementsIn(newDoc.toString()) : spans),
});

const nextLine = Decoration.line({ class: "next-to-run" });

/** Among several statements, shows which one Run would take. */
const nextToRun = EditorView.decorations.compute([statements, "selection"], (state) => {
  const all = state.field(statements);
  const span = all.length > 1 ? statementAt(all, state.selection.main.to) : undefined;
  if (!span) return Decoration.none;
  const [first, last] = [state.doc.lineAt(span.start).number, state.doc.lineAt(span.end).number];
  return Decoration.set(Array.from({ length: last - first + 1 }, (_, index) => nextLine.range(state.doc.line(first + index).from)));
});

/** Enter after a word that is typed in full starts a new line. */
function acceptUnlessTyped(view: EditorView): boolean {
  const { state } = view;
  const { head } = state.selection.main;
  const word = state.wordAt(head);
  const typed = word && state.sliceDoc(word.from, head).toLowerCase();
  return typed !== selectedCompletion(state)?.label.toLowerCase() && acceptCompletion(view);
}

const keys = keymap.of([
  // The panel runs the statement.
  { key: "Mod-Enter", run: () => true },
  { key: "Escape", run: closeCompletion, stopPropagation: true },
  { key: "Enter", run: acceptUnlessTyped },
  // With nothing to accept, Tab moves the focus on.
  { key: "Tab", run: acceptCompletion },
  ...completionKeymap.filter(({ key }) => key !== "Enter" && key !== "Escape"),
  ...closeBracketsKeymap,
  ...defaultKeymap,
  ...historyKeymap,
]);

/** Left to replace a selection, Chromium carries its colour over in an inline style, which breaches the CSP. */
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data, cancelable }, view) {
    const { from, to } = view.state.selection.main;
    if (from === to || inputType !== "insertText" || data === null || !cancelable) return false;
    const insert = () => view.state.update(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    if (!view.state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, insert))) view.dispatch(insert());
    return true;
  },
  compositionstart(_, view) {
    if (!view.state.selection.main.empty) view.dispatch(view.state.replaceSelection(""), { userEvent: "delete.selection" });
  },
});

/** CodeMirror, in a shadow root: there it adopts its style sheets, while in the document it would add a style element, which the CSP forbids. */
export class CodeEditor implements Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  /** Each sheet has its own undo history. */
  private readonly states = new WeakMap<Sheet, EditorState>();
  private checking = new AbortController();
  private timer: number | undefined;

  constructor(host: HTMLElement, private sheet: Sheet, private readonly engine: Engine, catalog: Catalog, private readonly events: BoxEvents) {
    const names = new Names(engine, catalog);
    this.extensions = [
      keys, typingOver, theme, dialect, statements, nextToRun,
      history(), lineNumbers(), highlightSpecialChars(), bracketMatching(), closeBrackets(),
      placeholder("SELECT … FROM …"),
      autocompletion({ override: [(context) => complete(names, context)], defaultKeymap: false, icons: false, interactionDelay: 0, maxRenderedOptions: 8 }),
      EditorState.tabSize.of(2),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "SQL statement", tabindex: "0" }),
      EditorView.updateListener.of((update) => this.follow(update)),
    ];
    const root = host.attachShadow({ mode: "open" });
    this.view = new EditorView({ root, parent: root, state: this.stateOf(sheet) });
    this.show(sheet);
  }

  show(sheet: Sheet): void {
    const { view } = this;
    const { text, selection, fault } = sheet;
    if (sheet !== this.sheet) {
      this.rest();
      this.states.set(this.sheet, view.state);
      this.sheet = sheet;
      view.setState(this.stateOf(sheet));
    }
    const { doc, selection: { main } } = view.state;
    const changed = doc.toString() !== text;
    if (changed) this.rest();
    if (changed || main.from !== selection.start || main.to !== selection.end) {
      view.dispatch({
        ...(changed && { changes: { from: 0, to: doc.length, insert: text } }),
        selection: { anchor: selection.start, head: selection.end },
        scrollIntoView: true,
        annotations: [fromPage.of(true), isolateHistory.of("full")],
      });
    }
    view.dispatch(setDiagnostics(view.state, fault ? [{ from: fault.start, to: fault.end, severity: "error", message: fault.message }] : []));
  }

  focus(): void {
    this.view.focus();
  }

  rest(): void {
    this.stopChecking();
    closeCompletion(this.view);
  }

  private stateOf(sheet: Sheet): EditorState {
    return this.states.get(sheet) ?? EditorState.create({ doc: sheet.text, extensions: this.extensions });
  }

  private follow({ state, docChanged, selectionSet, transactions }: ViewUpdate): void {
    if (!(docChanged || selectionSet) || transactions.some((each) => each.annotation(fromPage))) return;
    const { sheet } = this;
    sheet.selection = { start: state.selection.main.from, end: state.selection.main.to };
    if (!docChanged) return;
    const marked = sheet.fault !== null;
    Object.assign(sheet, { text: state.doc.toString(), fault: null });
    if (marked) this.view.dispatch(setDiagnostics(this.view.state, []));
    this.checkSoon();
    this.events.onEdit();
  }

  private checkSoon(): void {
    this.stopChecking();
    // A name that is still being chosen is no fault.
    this.timer = window.setTimeout(() => (selectedCompletion(this.view.state) ? this.checkSoon() : void this.check(this.sheet)), checkAfterMs);
  }

  private async check(sheet: Sheet): Promise<void> {
    const { signal } = this.checking;
    const fault = await check(this.engine, sheet, signal);
    if (!fault || signal.aborted) return;
    sheet.fault = fault;
    this.show(sheet);
    this.events.onFault();
  }

  private stopChecking(): void {
    clearTimeout(this.timer);
    this.checking.abort();
    this.checking = new AbortController();
  }
}
