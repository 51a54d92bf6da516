package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// withExprs returns the same directions on other expressions.
func withExprs(keys []exec.SortKey, exprs []*expr.Expr) []exec.SortKey {
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i].Expr = exprs[i]
	}
	return keys
}

func mapped[From, To any](list []From, f func(From) To) []To {
	result := make([]To, len(list))
	for i, item := range list {
		result[i] = f(item)
	}
	return result
}

func shifted(exprs []*expr.Expr, by int) []*expr.Expr {
	return mapped(exprs, func(e *expr.Expr) *expr.Expr { return exec.Shifted(e, by) })
}

var (
	boolean      = vector.Of(vector.Boolean)
	literalTrue  = expr.Literal(vector.BooleanOf(true))
	literalFalse = expr.Literal(vector.BooleanOf(false))
)

// apply calls a function on arguments that are known to suit it.
func (p *planner) apply(name string, args ...*expr.Expr) *expr.Expr {
	return p.call(p.everywhere(), name, args...)
}

func (p *planner) allOf(conditions []*expr.Expr) *expr.Expr {
	return p.junction("and", literalTrue, conditions)
}
func (p *planner) anyOf(conditions []*expr.Expr) *expr.Expr {
	return p.junction("or", literalFalse, conditions)
}

func (p *planner) junction(name string, none *expr.Expr, conditions []*expr.Expr) *expr.Expr {
	switch len(conditions) {
	case 0:
		return none
	case 1:
		return conditions[0]
	}
	return p.apply(name, conditions...)
}

func (p *planner) filtered(input node, conditions ...*expr.Expr) node {
	if len(conditions) == 0 {
		return input
	}
	return &filterNode{input, p.allOf(conditions)}
}

// extended returns a node with some more columns.
func (p *planner) extended(input node, more ...*expr.Expr) node {
	return &projectNode{input, append(p.columnsOf(input), more...)}
}
