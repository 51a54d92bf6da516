package plan

import (
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// scalarSyntax binds the rarer kinds of expression.
func (c *clause) scalarSyntax(syntax sql.Expr) *expr.Expr {
	switch n := syntax.(type) {
	case *sql.Row:
		return c.structOf(n, n.Items)
	case *sql.Lambda:
		c.fail(n, "a lambda can stand only in a function such as transform or filter")
	case *sql.NamedArgument:
		c.refuse(n, "a named argument")
	case *sql.VariantPath:
		return c.call(n, "variant_get", c.bind(n.Expr), expr.Literal(vector.StringOf(c.variantPath(n.Steps))))
	}
	panic("plan: unknown kind of expression")
}

func (c *clause) variantPath(steps []*sql.Literal) string {
	path := "$"
	for _, step := range steps {
		switch key := step.Text; {
		case step.Kind == sql.Number:
			path += "[" + key + "]"
		case key != "" && !strings.ContainsAny(key, ".["):
			path += "." + key
		case !strings.Contains(key, `"`):
			path += `["` + key + `"]`
		case !strings.Contains(key, "'"):
			path += "['" + key + "']"
		default:
			c.refuse(step, "a key with both kinds of quote")
		}
	}
	return path
}

func (c *clause) scalarCall(n *sql.Call, name string) *expr.Expr {
	switch {
	case name != "struct" && !slices.Contains(clockNames, name) && !expr.IsFunction(name):
		needFull()
		c.fail(n.Name, "no function %q%s", n.Name.Text, sql.DidYouMean(name, slices.Concat(aggregateNames, clockNames, expr.FunctionNames())))
	case n.WithinGroup != nil:
		c.refuse(n, "WITHIN GROUP")
	case n.Nulls.Given():
		c.refuse(n.Nulls, strings.ToUpper(n.Nulls.Text)+" NULLS")
	}
	if n.Distinct || n.Filter != nil {
		c.fail(n, "%s is not an aggregate, so it takes neither DISTINCT nor FILTER", name)
	}
	if name == "struct" {
		return c.structOf(n, n.Args)
	}
	if slices.Contains(clockNames, name) {
		if n.Args != nil {
			c.fail(n, "%s takes no arguments", name)
		}
		return c.clockAt(n, name)
	}
	if edition.Full {
		return c.fullCall(n, name)
	}
	return c.call(n, name, c.bindAll(n.Args)...)
}

// fullCall knows the functions that need more of the syntax than their arguments' values.
func (c *clause) fullCall(n *sql.Call, name string) *expr.Expr {
	if slices.ContainsFunc(n.Args, isLambda) {
		return c.callWithLambdas(n, name)
	}
	args := c.bindAll(n.Args)
	switch {
	case name == "unix_timestamp" && len(args) == 0:
		args = append(args, c.clock("now"))
	case name == "from_json" && len(args) == 2, strings.HasSuffix(name, "variant_get") && len(args) == 3:
		last := len(args) - 1
		args[last] = c.typedNull(n.Args[last], args[last])
	case name == "arrays_zip":
		return c.zipped(n, c.call(n, name, args...))
	}
	return c.call(n, name, args...)
}

// typedNull stands for the type that a constant string names.
func (c *clause) typedNull(at sql.Node, name *expr.Expr) *expr.Expr {
	if name.Op != expr.OpLiteral || name.Type.Kind != vector.String || name.Value.Null {
		c.fail(at, "a type must be a constant string, such as 'array<int>'")
	}
	t, err := sql.ParseSchema(string(name.Value.Bytes), at.Place())
	if err != nil {
		c.fail(at, "in the type, at %v", err)
	}
	return expr.Literal(vector.NullOf(c.typeOf(t)))
}

// zipped names the members of arrays_zip after the columns that they come from.
func (c *clause) zipped(n *sql.Call, e *expr.Expr) *expr.Expr {
	fields := slices.Clone(e.Type.Element().Fields)
	for i, syntax := range n.Args {
		if name, ok := syntax.(*sql.Name); ok {
			fields[i].Name = name.Parts[len(name.Parts)-1].Text
		}
	}
	return c.cast(n, e, vector.ListOf(vector.StructOf(fields...)))
}

// structOf names members as Spark does: by alias, after a column, or by place.
func (c *clause) structOf(at sql.Node, items []sql.Expr) *expr.Expr {
	var args []*expr.Expr
	for i, syntax := range items {
		name := "col" + strconv.Itoa(i+1)
		switch arg := syntax.(type) {
		case *sql.NamedArgument:
			name, syntax = arg.Name.Text, arg.Value
		case *sql.Name:
			name = arg.Parts[len(arg.Parts)-1].Text
		}
		args = append(args, expr.Literal(vector.StringOf(name)), c.bind(syntax))
	}
	return c.call(at, "named_struct", args...)
}
