package plan

import (
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

var shiftNames = map[string]string{"<<": "shiftleft", ">>": "shiftright", ">>>": "shiftrightunsigned"}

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
		return c.call(n, shiftNames[n.Op], args...)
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
