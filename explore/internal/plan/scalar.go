package plan

import (
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// scalarSyntax binds the rarer kinds of expression.
func (c *clause) scalarSyntax(syntax sql.Expr) *expr.Expr {
	switch n := syntax.(type) {
	case *sql.Row:
		c.refuse(n, "a row in parentheses")
	case *sql.Lambda:
		c.refuse(n, "a lambda function")
	case *sql.NamedArgument:
		c.refuse(n, "a named argument")
	case *sql.VariantPath:
		c.refuse(n, "a variant path")
	}
	panic("plan: unknown kind of expression")
}

func (c *clause) scalarCall(n *sql.Call, name string) *expr.Expr {
	switch {
	case n.WithinGroup != nil:
		c.refuse(n, "WITHIN GROUP")
	case n.Nulls.Given():
		c.refuse(n.Nulls, strings.ToUpper(n.Nulls.Text)+" NULLS")
	case name != "struct" && !slices.Contains(clockNames, name) && !expr.IsFunction(name):
		needFull()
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
	if name == "unix_timestamp" && n.Args == nil {
		return c.call(n, name, c.clock("now"))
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
