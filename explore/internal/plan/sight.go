package plan

import (
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
)

// sight is what a query can name, besides the catalog and its own FROM clause.
type sight struct {
	// common holds the WITH tables, and scopes the queries around a subquery. Both have the innermost last.
	common []*relation
	scopes []*scope
}

// scope is the FROM clause around a subquery, and what the subquery uses of it.
type scope struct {
	input *relation
	// Inside the subquery, each of args is the negative column at the same place in params.
	args   *exprSet
	params []*expr.Expr
}

// bindings numbers the columns that stand for something else while a statement is bound.
type bindings struct {
	params  int
	pending []*pending
	// ordinalColumn is the one placeholder for a row's place in its input.
	ordinalColumn *expr.Expr
	facts         map[node]*nodeFacts
	sharing
}

// inScope binds a subquery that may use the columns of input.
func (p *planner) inScope(input *relation, bind func() *relation) (*relation, *scope) {
	s := &scope{input: input, args: p.newExprSet()}
	p.scopes = append(slices.Clip(p.scopes), s)
	defer func() { p.scopes = p.scopes[:len(p.scopes)-1] }()
	return bind(), s
}

// outerReference binds a name of a query further out, or returns nil.
func (p *planner) outerReference(parts []sql.Identifier) *expr.Expr {
	for _, s := range slices.Backward(p.scopes) {
		e := p.lookUp(s.input, parts)
		if e == nil {
			continue
		}
		i := s.args.add(e)
		if i == len(s.params) {
			p.params++
			s.params = append(s.params, expr.Column(-p.params, parts[len(parts)-1].Text, e.Type))
		}
		return s.params[i]
	}
	return nil
}
