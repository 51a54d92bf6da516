package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// subqueryOf returns the subquery that an EXISTS or IN tests, or nil.
func subqueryOf(syntax sql.Expr) *sql.Subquery {
	n, ok := syntax.(*sql.Operation)
	if !ok || (n.Op != "exists" || len(n.Args) != 1) && (n.Op != "in" || len(n.Args) != 2) {
		return nil
	}
	subquery, _ := n.Args[len(n.Args)-1].(*sql.Subquery)
	return subquery
}

// subquery is a query that is run, as it were, for each row of another.
type subquery struct {
	*planner
	*relation
	scope *scope
}

func (c *clause) subquery(n *sql.Subquery) subquery {
	c.needSteps(n, "a subquery")
	r, s := c.inScope(c.input, func() *relation { return c.query(n.Query) })
	return subquery{c.planner, r, s}
}

// once gives the same placeholder to the same text, so that it is computed once and can be grouped by.
func (c *clause) once(syntax sql.Expr, bind func() *expr.Expr) *expr.Expr {
	if !c.windows || c.locals != nil {
		// Where it may not stand, binding it again gives the error.
		if known := c.known(syntax); known != nil && c.locals == nil && !c.pendingOf(known).late {
			return known
		}
		return bind()
	}
	if c.known(syntax) == nil {
		c.selection.subqueries[c.text[syntax.Place().Start:syntax.Place().End]] = bind()
	}
	return c.known(syntax)
}

func (c *clause) known(syntax sql.Expr) *expr.Expr {
	if c.selection == nil {
		return nil
	}
	return c.selection.subqueries[c.text[syntax.Place().Start:syntax.Place().End]]
}

func (c *clause) scalarSubquery(n *sql.Subquery) *expr.Expr {
	s := c.subquery(n)
	if len(s.fields) != 1 {
		c.fail(n, "a subquery that stands for one value must select one column, not %d", len(s.fields))
	}
	return c.placeholder("subquery", s.fields[0].Type, &pending{
		args: s.scope.args.list,
		attach: func(top node, args []*expr.Expr) (node, *expr.Expr) {
			top, values := s.untie(top, args).paired(exec.Single)
			return top, values[0]
		},
	})
}

// subqueryTest binds EXISTS or IN, without its NOT. The operands of IN follow the scope's arguments.
func (c *clause) subqueryTest(n *sql.Operation, query *sql.Subquery) *expr.Expr {
	var operands []*expr.Expr
	if n.Op == "in" {
		items := n.Args[:1]
		if row, ok := n.Args[0].(*sql.Row); ok {
			items = row.Items
		}
		operands = c.bindAll(items)
	}
	s := c.subquery(query)
	if n.Op == "in" && len(operands) != len(s.fields) {
		c.fail(query, "IN compares %s, but this subquery selects %s", counted(len(operands), "value"), counted(len(s.fields), "column"))
	}
	for i, operand := range operands {
		c.call(n, "=", operand, s.column(i))
	}
	outer := len(s.scope.args.list)
	return c.placeholder("found", boolean, &pending{
		args: slices.Concat(s.scope.args.list, operands),
		attach: func(top node, args []*expr.Expr) (node, *expr.Expr) {
			return s.contains(top, args[:outer], args[outer:])
		},
		restrict: func(top node, args []*expr.Expr, negated bool) node {
			t := s.untie(top, args[:outer])
			conditions := append(t.conditions, s.equalities(args[outer:], t.outputs)...)
			switch {
			case t.right == nil:
				return nil
			case !negated:
				return &joinNode{exec.Semi, t.left, t.right, conditions}
			case len(operands) == 0:
				return &joinNode{exec.Anti, t.left, t.right, conditions}
			}
			return nil
		},
	})
}

func (p *planner) equalities(a, b []*expr.Expr) []*expr.Expr {
	tests := make([]*expr.Expr, len(a))
	for i := range a {
		tests[i] = p.apply("=", a[i], b[i])
	}
	return tests
}

// exists attaches whether the subquery has a row that meets some further conditions on its columns.
func (s subquery) exists(top node, args []*expr.Expr, further func(outputs []*expr.Expr) []*expr.Expr) (node, *expr.Expr) {
	t := s.untie(top, args)
	conditions := append(t.conditions, further(t.outputs)...)
	if t.right == nil {
		return t.left, s.apply("<=>", s.allOf(conditions), literalTrue)
	}
	return s.lastColumn(&joinNode{exec.Mark, t.left, t.right, conditions})
}

// contains attaches IN, or EXISTS if there are no operands. Without a match, IN is NULL if some row might have matched.
func (s subquery) contains(top node, args, operands []*expr.Expr) (node, *expr.Expr) {
	top, found := s.exists(top, args, func(outputs []*expr.Expr) []*expr.Expr { return s.equalities(operands, outputs) })
	if len(operands) == 0 {
		return top, found
	}
	anyNull := func(values []*expr.Expr) *expr.Expr {
		return s.anyOf(mapped(values, func(e *expr.Expr) *expr.Expr { return s.apply("isnull", e) }))
	}
	// Asked for each side's NULLs apart, neither question compares every row with every other.
	undecided := func(outputs []*expr.Expr, nulls *expr.Expr) []*expr.Expr {
		if len(operands) == 1 {
			return []*expr.Expr{nulls}
		}
		return []*expr.Expr{nulls, s.apply("isnull", s.allOf(s.equalities(operands, outputs)))}
	}
	top, nullInside := s.exists(top, args, func(outputs []*expr.Expr) []*expr.Expr { return undecided(outputs, anyNull(outputs)) })
	top, nullOutside := s.exists(top, args, func(outputs []*expr.Expr) []*expr.Expr { return undecided(outputs, anyNull(operands)) })
	unknown := expr.Literal(vector.NullOf(boolean))
	return top, s.apply("or", found, s.apply("and", s.apply("or", nullInside, nullOutside), unknown))
}

// untied is a subquery that no longer depends on the query around it.
type untied struct {
	*planner
	// For each row of left, the subquery's rows are the outputs of those rows of right that meet the conditions.
	// Right is nil if there is at most one such row, and left has all that is needed of it.
	left, right         node
	outputs, conditions []*expr.Expr
}

// untie moves the subquery's uses of outer columns into the conditions of a join.
func (s subquery) untie(top node, args []*expr.Expr) untied {
	d := &decorrelation{planner: s.planner, outer: top, params: s.scope.params, args: args}
	t := d.peel(s.node)
	t.outputs = t.outputs[:len(s.fields)]
	return t
}

// paired joins the two sides. The values are NULL for a row of left that is kept without a match.
func (t untied) paired(kind exec.JoinKind, further ...*expr.Expr) (node, []*expr.Expr) {
	conditions := slices.Concat(t.conditions, further)
	top, present := t.left, t.allOf(conditions)
	switch {
	case t.right == nil && kind == exec.Inner:
		return t.filtered(top, conditions...), t.outputs
	case kind == exec.Inner:
		return &joinNode{kind, t.left, t.right, conditions}, t.outputs
	case t.right != nil:
		top, present = t.lastColumn(&joinNode{kind, t.left, t.extended(t.right, literalTrue), conditions})
	}
	return top, mapped(t.outputs, func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpColumn && t.right != nil && e.Column >= t.widthOf(t.left) || present == literalTrue {
			return e
		}
		return t.onlyIf(t.everywhere(), present, e)
	})
}
