package plan

import (
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// aliasRule says how the select list's names compete with the input's columns.
type aliasRule uint8

const (
	noAliases aliasRule = iota
	columnsFirst
	keysFirst // a column wins only if it is grouped by
	aliasesFirst
)

// clause binds the expressions of one part of a query.
type clause struct {
	*planner
	name       string
	input      *relation
	selection  *selection // nil where neither aliases nor groups are in sight
	aliases    aliasRule
	aggregates bool
	// grouped marks the second binding of an aggregating selection.
	grouped bool
	// steps allows what takes a step of its own, such as a subquery, and windows allows OVER.
	steps, windows bool
	// locals are the parameters of the lambdas around, innermost last.
	locals []*expr.Expr
}

// root binds a whole expression.
func (c *clause) root(syntax sql.Expr) *expr.Expr { return c.spend(syntax, c.bind(syntax)) }

func (c *clause) bind(syntax sql.Expr) *expr.Expr {
	if c.grouped {
		return c.rebind(syntax)
	}
	e := c.build(syntax)
	c.checkSize(syntax, e)
	if c.aggregates {
		c.selection.first[syntax] = e
	}
	return e
}

func (c *clause) bindAll(list []sql.Expr) []*expr.Expr {
	bound := make([]*expr.Expr, len(list))
	for i, syntax := range list {
		bound[i] = c.bind(syntax)
	}
	return bound
}

// condition checks that e, which was bound from at, is true or false.
func (c *clause) condition(at sql.Node, e *expr.Expr) *expr.Expr {
	if e.Type.Kind != vector.Boolean && e.Type.Kind != vector.Null {
		c.fail(at, "%s needs a boolean, but %s is %s", c.name, c.written(at), e.Type)
	}
	return c.cast(at, e, vector.Of(vector.Boolean))
}

func (c *clause) build(syntax sql.Expr) *expr.Expr {
	switch n := syntax.(type) {
	case *sql.Literal:
		return expr.Literal(c.literal(n))
	case *sql.Name:
		return c.reference(n)
	case *sql.Operation:
		if query := subqueryOf(n); query != nil {
			found := c.subqueryTest(n, query)
			if n.Negated {
				return c.call(n, "not", found)
			}
			return found
		}
		if n.Negated {
			return c.call(n, "not", c.operation(n))
		}
		return c.operation(n)
	case *sql.Call:
		return c.function(n)
	case *sql.Case:
		return c.caseExpr(n)
	case *sql.Cast:
		return c.explicitCast(n, c.bind(n.Expr))
	case *sql.Member:
		return c.member(c.bind(n.Expr), n.Name)
	case *sql.Star:
		c.fail(n, "* can stand only in the select list or in count(*)")
	case *sql.Subquery:
		return c.once(n, func() *expr.Expr { return c.scalarSubquery(n) })
	case *sql.Parameter:
		return c.parameter(n)
	}
	return c.scalarSyntax(syntax)
}

func (c *clause) reference(n *sql.Name) *expr.Expr {
	first := n.Parts[0]
	for _, local := range slices.Backward(c.locals) {
		if strings.EqualFold(local.Name, first.Text) {
			return c.memberPath(local, n.Parts[1:])
		}
	}
	if len(n.Parts) == 1 && c.prefersAlias(first) {
		return c.alias(first)
	}
	if e := c.lookUp(c.input, n.Parts); e != nil {
		return e
	}
	if c.steps && (c.aliases == noAliases || c.selection.names.alike(first.Text) == nil) {
		if e := c.outerReference(n.Parts); e != nil {
			return e
		}
	}
	var aliases []string
	if s := c.selection; s != nil && s.names.alike(first.Text) != nil {
		if c.aliases == noAliases {
			c.fail(first, "%s cannot use the alias %q; repeat its expression", c.name, first.Text)
		}
		return c.memberPath(c.alias(first), n.Parts[1:])
	} else if c.aliases != noAliases {
		aliases = s.names.names
	}
	if name := strings.ToLower(first.Text); len(n.Parts) == 1 && first.Quote == 0 &&
		name != "now" && slices.Contains(clockNames, name) {
		return c.clockAt(n, name)
	}
	c.noColumn(c.input, n.Parts, aliases)
	return nil
}

func (c *clause) prefersAlias(name sql.Identifier) bool {
	if c.aliases < keysFirst {
		return false
	}
	s := c.selection
	found := s.names.find(name.Text)
	columns := c.input.names().find(name.Text)
	switch {
	case len(found) == 0:
		return false
	case len(columns) != 1:
		return true
	case s.names.names[found[0]] != name.Text && len(c.input.names().alike(name.Text)) > 1:
		return false // case matters among these names
	}
	return c.aliases == aliasesFirst || s.keys.find(c.input.column(columns[0])) < 0
}

func (c *clause) alias(name sql.Identifier) *expr.Expr {
	s := c.selection
	found := s.names.find(name.Text)
	e := s.outputs[found[0]].expr
	for _, other := range found[1:] {
		if !expr.Equal(e, s.outputs[other].expr) {
			c.ambiguous(name, s.names.names[found[0]], s.names.names[other])
		}
	}
	return e
}

func (c *clause) function(n *sql.Call) *expr.Expr {
	name := strings.ToLower(n.Name.Text)
	switch {
	case n.Over != nil:
		return c.once(n, func() *expr.Expr { return c.over(n, name) })
	case isGenerator(n):
		c.fail(n.Name, "%s must be a whole item of the select list, or stand in FROM or LATERAL VIEW", name)
	case name == "grouping" || name == "grouping_id":
		return c.groupingCall(n)
	case isRandom(name):
		return c.random(n)
	case edition.Full && isWindowFunction(name):
		c.fail(n, "%s needs a window: add OVER (ORDER BY ...)", name)
	case isAggregate(name):
		return c.aggregate(n, name)
	}
	return c.scalarCall(n, name)
}
