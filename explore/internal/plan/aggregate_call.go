package plan

import (
	"strconv"
	"strings"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

type aggregateCall struct {
	function exec.Function
	options  exec.Options
	// args is empty for count(*), and has several entries only for a distinct count.
	args     []*expr.Expr
	distinct bool
	// name is the call as it was written.
	name string
}

// plain is the call without DISTINCT, on its first argument.
func (c aggregateCall) plain() exec.Call {
	call := exec.Call{Function: c.function, Options: c.options}
	if len(c.args) > 0 {
		call.Arg = c.args[0]
	}
	return call
}

// identity is an expression that equal calls share.
func (c aggregateCall) identity() *expr.Expr {
	return &expr.Expr{Op: expr.OpCall, Type: c.plain().Type(), Args: c.args, Name: c.plain().Key() + strconv.FormatBool(c.distinct)}
}

// callBinder binds one call of an aggregate or window function.
type callBinder struct {
	clause
	syntax *sql.Call
	// operands are the arguments as they were written.
	operands []*expr.Expr
	windowed bool
	result   aggregateCall
}

// newCallBinder checks the form of a call, and binds its arguments.
func (c *clause) newCallBinder(syntax *sql.Call, name string, windowed bool) *callBinder {
	f := aggregatesByName[name]
	switch n := len(syntax.Args); {
	case syntax.WithinGroup != nil && !f.withinGroup:
		c.fail(syntax, "%s does not take WITHIN GROUP", name)
	case syntax.Nulls.Given() && !f.nulls:
		c.fail(syntax.Nulls, "%s does not take %s NULLS", name, strings.ToUpper(syntax.Nulls.Text))
	case f.min == 1 && f.max == 1 && n != 1:
		c.fail(syntax, "%s takes one argument", name)
	case n < f.min || n > f.max:
		c.fail(syntax, "%s is called as %s", name, f.signature(name))
	}
	b := &callBinder{clause: *c, syntax: syntax, windowed: windowed, result: aggregateCall{distinct: syntax.Distinct, name: c.written(syntax)}}
	if name != "count" || !isLoneStar(syntax) {
		for _, arg := range syntax.Args {
			b.operands = append(b.operands, c.root(arg))
		}
	}
	b.name = name
	return b
}

func isLoneStar(call *sql.Call) bool {
	star, ok := call.Args[0].(*sql.Star)
	return ok && len(call.Args) == 1 && star.Qualifier == nil && star.Except == nil && !call.Distinct
}

// filtered binds all of an aggregate call but OVER.
func (b *callBinder) filtered() aggregateCall {
	aggregatesByName[b.name].bind(b)
	call, filter := b.result, b.syntax.Filter
	if call.distinct {
		for i := range min(len(call.args), len(b.operands)) {
			b.comparable(i)
		}
	}
	if filter != nil {
		b.name = "FILTER"
		passes := b.condition(filter, b.root(filter))
		if call.args == nil {
			call.args = []*expr.Expr{expr.Literal(vector.BooleanOf(true))}
		}
		for i, arg := range call.args {
			call.args[i] = b.spend(b.syntax, b.onlyIf(b.syntax, passes, arg))
		}
	}
	return call
}

// onlyIf is value where condition holds, and otherwise NULL, which aggregates pass over.
func (p *planner) onlyIf(at sql.Node, condition, value *expr.Expr) *expr.Expr {
	return p.call(at, "case", condition, value, expr.Literal(vector.NullOf(value.Type)))
}

// ifKnown is value, or NULL if any of the others is.
func (p *planner) ifKnown(at sql.Node, value *expr.Expr, others ...*expr.Expr) *expr.Expr {
	known := make([]*expr.Expr, len(others))
	for i, other := range others {
		known[i] = p.call(at, "isnotnull", other)
	}
	if len(known) > 1 {
		known[0] = p.call(at, "and", known...)
	}
	return p.onlyIf(at, known[0], value)
}

// whereAllKnown is NULL if any of the values is.
func (p *planner) whereAllKnown(at sql.Node, values []*expr.Expr) *expr.Expr {
	if len(values) == 1 {
		return values[0]
	}
	return p.ifKnown(at, expr.Literal(vector.BooleanOf(true)), values...)
}

func (b *callBinder) set(function exec.Function, arg *expr.Expr) {
	b.result.function, b.result.args = function, []*expr.Expr{arg}
}

func (b *callBinder) numeric(i int) *expr.Expr { return b.number(b.syntax.Args[i], b.operands[i]) }
func (b *callBinder) boolean(i int) *expr.Expr { return b.condition(b.syntax.Args[i], b.operands[i]) }

// orInterval is the first argument if that is an interval, and otherwise what check makes of it.
func (b *callBinder) orInterval(check func(i int) *expr.Expr) *expr.Expr {
	if b.operands[0].Type.Kind != vector.Interval {
		return check(0)
	}
	needFull()
	return b.operands[0]
}

func (b *callBinder) comparable(i int) *expr.Expr {
	return b.sortable(b.syntax.Args[i], b.operands[i])
}

func (b *callBinder) sortable(at sql.Node, e *expr.Expr) *expr.Expr {
	if !e.Type.Orderable() {
		b.fail(at, "%s cannot compare %s, which is %s", b.name, e, e.Type)
	}
	return e
}

func (b *callBinder) count() {
	if b.result.distinct {
		b.result.args = append(b.result.args, b.operands...)
	} else if b.operands != nil {
		if arg := b.whereAllKnown(b.syntax, b.operands); arg.Op != expr.OpLiteral || arg.Value.Null {
			b.set(exec.Count, arg)
		}
	}
}

func (b *callBinder) countIf() {
	b.set(exec.Count, b.onlyIf(b.syntax, b.boolean(0), expr.Literal(vector.BooleanOf(true))))
}

// extreme binds an aggregate that DISTINCT makes no difference to.
func (b *callBinder) extreme(function exec.Function, arg *expr.Expr) {
	b.result.distinct = false
	b.set(function, arg)
}

// number checks the argument of sum or avg. Spark reads strings as doubles there.
func (c *clause) number(at sql.Node, e *expr.Expr) *expr.Expr {
	if e.Type.Kind == vector.Null || e.Type.Kind == vector.String {
		return c.cast(at, e, vector.Of(vector.Float64))
	}
	if !e.Type.IsNumeric() {
		c.fail(at, "%s needs a number, but %s is %s", c.name, c.written(at), e.Type)
	}
	return e
}
