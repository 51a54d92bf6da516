package plan

import (
	"slices"
	"strconv"
	"strings"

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
	case *sql.Row:
		c.refuse(n, "a row in parentheses")
	case *sql.Subquery:
		c.refuse(n, "a subquery outside FROM and WITH")
	case *sql.Parameter:
		c.refuse(n, "a parameter")
	case *sql.Lambda:
		c.refuse(n, "a lambda function")
	case *sql.NamedArgument:
		c.refuse(n, "a named argument")
	case *sql.VariantPath:
		c.refuse(n, "a variant path")
	}
	panic("plan: unknown kind of expression")
}

func (c *clause) reference(n *sql.Name) *expr.Expr {
	first := n.Parts[0]
	if len(n.Parts) == 1 && c.prefersAlias(first) {
		return c.alias(first)
	}
	if e := c.lookUp(c.input, n.Parts); e != nil {
		return e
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
		return c.clock(name)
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

func (c *clause) operation(n *sql.Operation) *expr.Expr {
	args := c.bindAll(n.Args)
	x := args[0]
	switch n.Op {
	case "isnull", "isunknown":
		return c.call(n, "isnull", x)
	case "istrue", "isfalse":
		test := clause{planner: c.planner, name: "IS " + strings.ToUpper(n.Op[2:])}
		return c.call(n, "<=>", test.condition(n.Args[0], x), expr.Literal(vector.BooleanOf(n.Op == "istrue")))
	case "between":
		return c.call(n, "and", c.call(n, ">=", x, args[1]), c.call(n, "<=", x, args[2]))
	case "positive":
		if x.Type.Kind == vector.Interval {
			return x
		}
		return (&clause{planner: c.planner, name: "+"}).number(n.Args[0], x)
	case "exists":
		c.fail(n, "EXISTS needs a subquery")
	case "subscript":
		if key := args[1]; x.Type.Kind == vector.Struct && key.Op == expr.OpLiteral && key.Type.Kind == vector.String {
			return c.member(x, sql.Identifier{Span: n.Args[1].Place(), Text: string(key.Value.Bytes)})
		}
	case "<<", ">>", ">>>":
		c.refuse(n, "the operator "+n.Op)
	}
	if match, quantifier, ok := strings.Cut(n.Op, " "); ok {
		return c.matchSeveral(n, match, quantifier == "all", x, args[1:])
	}
	return c.call(n, n.Op, args...)
}

// matchSeveral binds LIKE ANY and LIKE ALL. NOT applies to each pattern, so
// x NOT LIKE ANY (a, b) is NOT (x LIKE a AND x LIKE b).
func (c *clause) matchSeveral(n *sql.Operation, match string, all bool, x *expr.Expr, patterns []*expr.Expr) *expr.Expr {
	for i, pattern := range patterns {
		patterns[i] = c.call(n, match, x, pattern)
	}
	switch {
	case len(patterns) == 1:
		return patterns[0]
	case all != n.Negated:
		return c.call(n, "and", patterns...)
	}
	return c.call(n, "or", patterns...)
}

func (c *clause) caseExpr(n *sql.Case) *expr.Expr {
	var operand *expr.Expr
	if n.Operand != nil {
		operand = c.bind(n.Operand)
	}
	var args []*expr.Expr
	for _, when := range n.Whens {
		condition := c.bind(when.Condition)
		if operand != nil {
			condition = c.call(when.Condition, "=", operand, condition)
		}
		args = append(args, condition, c.bind(when.Result))
	}
	otherwise := expr.Literal(vector.NullOf(vector.Of(vector.Null)))
	if n.Else != nil {
		otherwise = c.bind(n.Else)
	}
	return c.call(n, "case", append(args, otherwise)...)
}

func (c *clause) function(n *sql.Call) *expr.Expr {
	name := strings.ToLower(n.Name.Text)
	switch {
	case n.Over != nil:
		c.refuse(n.Over, "a window function (OVER)")
	case slices.Contains(otherAggregates, name):
		c.refuse(n.Name, "the aggregate "+name)
	case slices.Contains(generatorNames, name):
		c.refuse(n.Name, name)
	case n.WithinGroup != nil:
		c.refuse(n, "WITHIN GROUP")
	case n.Nulls.Given():
		c.refuse(n.Nulls, strings.ToUpper(n.Nulls.Text)+" NULLS")
	case slices.Contains(aggregateNames, name):
		return c.aggregate(n, name)
	case name != "struct" && !slices.Contains(clockNames, name) && !expr.IsFunction(name):
		c.fail(n.Name, "no function %q%s", n.Name.Text, sql.DidYouMean(name, slices.Concat(aggregateNames, clockNames, expr.FunctionNames())))
	}
	if n.Distinct || n.Filter != nil {
		c.fail(n, "%s is not an aggregate, so it takes neither DISTINCT nor FILTER", name)
	}
	if name == "struct" {
		return c.structOf(n)
	}
	if slices.Contains(clockNames, name) {
		if n.Args != nil {
			c.fail(n, "%s takes no arguments", name)
		}
		return c.clock(name)
	}
	return c.call(n, name, c.bindAll(n.Args)...)
}

// structOf names members as Spark does: by alias, after a column, or by place.
func (c *clause) structOf(n *sql.Call) *expr.Expr {
	var args []*expr.Expr
	for i, syntax := range n.Args {
		name := "col" + strconv.Itoa(i+1)
		switch arg := syntax.(type) {
		case *sql.NamedArgument:
			name, syntax = arg.Name.Text, arg.Value
		case *sql.Name:
			name = arg.Parts[len(arg.Parts)-1].Text
		}
		args = append(args, expr.Literal(vector.StringOf(name)), c.bind(syntax))
	}
	return c.call(n, "named_struct", args...)
}
