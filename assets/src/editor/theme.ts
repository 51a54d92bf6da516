import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// The page's stylesheet does not reach into the editor's shadow root, but its variables do.

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--accent)" },
  { tag: tags.string, color: "var(--json-string)" },
  { tag: tags.special(tags.string), color: "var(--text)" },
  { tag: tags.number, color: "var(--json-number)" },
  { tag: [tags.typeName, tags.bool, tags.null], color: "var(--json-word)" },
  { tag: tags.comment, color: "var(--text-soft)", fontStyle: "italic" },
]);

const look = EditorView.theme({
  "&": { maxHeight: "40dvh", fontVariantLigatures: "none" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "13px/1.6 var(--mono)", fontVariantLigatures: "none", scrollbarWidth: "thin" },
  ".cm-content, .cm-gutter": { minHeight: "var(--box-height)" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 16px 0 8px" },
  ".cm-content ::selection": { background: "light-dark(#b5e0e7, #2a5d66)" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--text-faint)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "36px", padding: "0 8px" },
  ".cm-placeholder": { color: "var(--text-faint)" },
  ".cm-specialChar": { color: "var(--danger)" },
  ".next-to-run": { boxShadow: "inset 2px 0 var(--accent-line)", background: "light-dark(#fff, #12161b)" },
  "&.cm-focused .cm-matchingBracket": { background: "none", outline: "1px solid var(--line-strong)" },
  "&.cm-focused .cm-nonmatchingBracket": { background: "none" },
  ".cm-lintRange-error": { paddingBottom: "0", backgroundImage: "none", textDecoration: "underline wavy var(--danger)", textDecorationSkipInk: "none", textUnderlineOffset: "3px" },
  ".cm-lintPoint-error:after": { borderBottomColor: "var(--danger)" },
  ".cm-tooltip": { overflow: "hidden", border: "1px solid var(--line)", borderRadius: "8px", background: "var(--raised)", boxShadow: "var(--shadow)" },
  ".cm-diagnostic": { maxWidth: "min(560px, 90vw)", padding: "6px 10px", border: "none", font: "13px/1.45 var(--sans)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { minWidth: "260px", maxWidth: "min(480px, 90vw)", maxHeight: "none", padding: "4px", font: "12.5px var(--mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { display: "flex", gap: "24px", alignItems: "baseline", padding: "5px 8px", borderRadius: "5px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": { background: "var(--accent-wash)", color: "var(--text)" },
  ".cm-completionMatchedText": { color: "var(--accent)", fontWeight: "600", textDecoration: "none" },
  ".cm-completionDetail": { maxWidth: "200px", marginLeft: "auto", overflow: "hidden", color: "var(--text-soft)", fontSize: "11px", fontStyle: "normal", textOverflow: "ellipsis" },
});

export const theme = [look, syntaxHighlighting(colours)];
