package plan

import (
	"errors"
	"fmt"

	"lakeglass/explore/internal/sql"
)

// An inset is SQL that is bound as part of a statement without being in its text, such as a view's query.
type inset struct {
	// label names it in messages: "the view recent".
	label string
	// at is where the text around it calls for it.
	at    sql.Span
	outer string
}

// within binds another text. That sees the catalog, and nothing of the query around it.
func (p *planner) within(at sql.Node, label, text string, bind func()) {
	outer, around := p.text, p.sight
	p.insets = append(p.insets, inset{label, at.Place(), outer})
	p.text, p.sight = text, sight{}
	defer func() { p.text, p.sight, p.insets = outer, around, p.insets[:len(p.insets)-1] }()
	bind()
}

// checkSyntax takes the error from parsing the current text.
func (p *planner) checkSyntax(err error) {
	if fault, ok := errors.AsType[*sql.Error](err); ok {
		p.fail(sql.Span{Start: fault.Start, End: fault.End}, "%s", fault.Message)
	}
}

// errorAt places a fault in the statement, which is the only text that its author has in sight.
func (p *planner) errorAt(at sql.Span, message string) *sql.Error {
	if len(p.insets) == 0 {
		return sql.ErrorAt(p.text, at, message)
	}
	first, last := p.insets[0], p.insets[len(p.insets)-1]
	label := last.label
	if label != first.label {
		label = fmt.Sprintf("%s, which %s uses", label, first.label)
	}
	return sql.ErrorAt(first.outer, first.at, fmt.Sprintf("in %s: %s", label, message))
}
