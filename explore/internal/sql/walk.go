package sql

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"lakeglass/internal/sqltext"
)

// Walk visits a node and, if visit returns true, all those below it. It goes
// by reflection, so that a check built on it cannot miss a kind of node added later.
func Walk(node Node, visit func(Node) bool) { walk(reflect.ValueOf(node), visit) }

func walk(v reflect.Value, visit func(Node) bool) {
	switch v.Kind() {
	case reflect.Interface:
		walk(v.Elem(), visit)
	case reflect.Pointer:
		if node, ok := v.Interface().(Node); !v.IsNil() && (!ok || visit(node)) {
			walk(v.Elem(), visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			walk(v.Field(i), visit)
		}
	}
}

// Edit puts Text in the place of whole tokens, or between two if its span is empty.
type Edit struct {
	Span
	Text string
}

// Respell writes a part of a statement token by token, with some edits. Comments are left out, and
// quoted names and strings get their plainest spelling, so that no other parser can take them to end elsewhere.
// The text must have been parsed. Edits at one place keep their order.
func Respell(text string, part Span, edits []Edit) string {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var out strings.Builder
	l, end, edited := lexer{source: text[:part.End], at: part.Start}, part.Start, false
	write := func(s string, apart bool) {
		if apart && out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(s)
	}
	for {
		t := l.scan()
		if len(edits) > 0 && edits[0].Start <= t.Start {
			write(edits[0].Text, !strings.HasPrefix(edits[0].Text, ",") && !strings.HasSuffix(out.String(), "("))
			l.at, edits, edited = edits[0].End, edits[1:], true
			end = l.at
			continue
		}
		if t.kind == endToken {
			return out.String()
		}
		write(t.respelled(text), t.Start > end || edited && !oneOf(t.key, ") , . :"))
		end, edited = t.End, false
	}
}

func (t token) respelled(text string) string {
	switch {
	case t.kind == stringToken:
		return sqltext.QuoteText(t.text)
	case t.kind == quotedToken, t.kind == wordToken && strings.ContainsFunc(t.text, func(r rune) bool { return r > '~' }):
		return sqltext.QuoteName(t.text)
	}
	return text[t.Start:t.End]
}
