package plan

import (
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// countClauses need a whole number, and convert no string by themselves.
var countClauses = []string{"LIMIT", "OFFSET", "TABLESAMPLE"}

// Parameter is the value for a :name in a statement.
type Parameter struct {
	Name  string
	Value vector.Scalar
	// Type, if it is not empty, is what the value is cast to, as SQL spells that.
	Type string
	// Used is set by Build.
	Used bool
}

func (c *clause) parameter(n *sql.Parameter) *expr.Expr {
	if len(c.expansion.open) > 0 {
		c.fail(n, "a view cannot have a parameter; filter the view where it is used")
	}
	if c.written(n) == "?" {
		c.fail(n, "a parameter needs a name, as in :day")
	}
	names := indexNames(nil)
	for _, given := range c.parameters {
		names.add(given.Name)
	}
	i := c.resolve(names, sql.Identifier{Span: n.Span, Text: n.Name})
	if i < 0 {
		c.fail(n, "no value was given for the parameter :%s%s", n.Name, sql.DidYouMean(n.Name, names.names))
	}
	given := c.parameters[i]
	given.Used = true
	e := expr.Literal(given.Value)
	c.within(n, "the parameter :"+n.Name, given.Type, func() {
		whole := c.everywhere()
		if given.Type != "" {
			t, err := sql.ParseType(given.Type)
			c.checkSyntax(err)
			e = c.explicitCast(&sql.Cast{Span: whole, Type: t}, e)
		} else if e.Type.Kind == vector.String && slices.Contains(countClauses, c.name) {
			e = c.cast(whole, e, bigint) // a command line has only text
		}
		e = expr.Literal(c.evaluate(whole, e))
	})
	note(&c.distant.values, sql.Node(n), e)
	return e
}
