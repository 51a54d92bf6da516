package plan

import (
	"math"
	"strconv"
	"strings"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// setTyped is set for the functions that exec knows no name or type of.
func (b *callBinder) setTyped(function exec.Function, arg *expr.Expr, result *vector.Type) {
	b.set(function, arg)
	b.result.options.Name, b.result.options.Result = b.name, result
}

func (b *callBinder) double(i int) *expr.Expr {
	return b.cast(b.syntax.Args[i], b.numeric(i), vector.Of(vector.Float64))
}

func (b *callBinder) integer(i int) *expr.Expr {
	at, e := b.syntax.Args[i], b.operands[i]
	if e.Type.Kind == vector.Null {
		return b.cast(at, e, vector.Of(vector.Int32))
	}
	if !e.Type.IsInteger() {
		b.fail(at, "%s needs an integer, but %s is %s", b.name, b.written(at), e.Type)
	}
	return e
}

// pack makes one argument of several. The last values have the given names, and any before them are keys.
func (b *callBinder) pack(names string, values ...*expr.Expr) *expr.Expr {
	var args []*expr.Expr
	last := strings.Fields(names)
	for i, value := range values {
		name := "key" + strconv.Itoa(i+1)
		if fromEnd := len(values) - i; fromEnd <= len(last) {
			name = last[len(last)-fromEnd]
		}
		args = append(args, expr.Literal(vector.StringOf(name)), value)
	}
	return b.call(b.syntax, "named_struct", args...)
}

// constant is the value of an expression that may not depend on the row, and may be NULL.
func (b *callBinder) constant(at sql.Node, e *expr.Expr) vector.Scalar {
	if len(expr.Columns(e)) > 0 {
		b.fail(at, "%s needs a constant, but %s depends on the row", b.name, b.written(at))
	}
	return b.evaluate(at, e)
}

// known is constant, where NULL is of no use.
func (b *callBinder) known(at sql.Node, e *expr.Expr) vector.Scalar {
	value := b.constant(at, e)
	if value.Null {
		b.fail(at, "%s needs a value here, not NULL", b.name)
	}
	return value
}

// whole is a constant argument from least up to the largest int, or else a default.
func (b *callBinder) whole(i, least, otherwise int) int {
	if i >= len(b.operands) {
		return otherwise
	}
	at := b.syntax.Args[i]
	value := b.known(at, b.cast(at, b.integer(i), vector.Of(vector.Int64))).Int
	if value < int64(least) || value > math.MaxInt32 {
		b.fail(at, "%s needs a number from %d to %d, not %d", b.name, least, math.MaxInt32, value)
	}
	return int(value)
}

// flag is a constant argument that is false unless given.
func (b *callBinder) flag(i int) bool {
	return i < len(b.operands) && b.known(b.syntax.Args[i], b.boolean(i)).Int != 0
}

// saysNulls reports whether the call has IGNORE NULLS or RESPECT NULLS, as asked.
func (b *callBinder) saysNulls(word string) bool { return strings.EqualFold(b.syntax.Nulls.Text, word) }

// withinGroup binds the keys of WITHIN GROUP, and notes their directions.
func (b *callBinder) withinGroup() (keys []*expr.Expr) {
	for _, key := range b.syntax.WithinGroup {
		keys = append(keys, b.root(key.Expr))
		b.result.options.Order = append(b.result.options.Order, exec.SortKey{Descending: key.Descending, NullsLast: key.NullsLast})
	}
	return keys
}

// soleKey binds the WITHIN GROUP of a function whose values come from there.
func (b *callBinder) soleKey() (sql.Expr, *expr.Expr) {
	switch {
	case len(b.syntax.WithinGroup) != 1:
		b.fail(b.syntax, "%s needs WITHIN GROUP (ORDER BY x), with one key", b.name)
	case b.syntax.Distinct:
		b.fail(b.syntax, "%s cannot take both DISTINCT and WITHIN GROUP", b.name)
	}
	return b.syntax.WithinGroup[0].Expr, b.withinGroup()[0]
}
