// Package expr holds typed expressions, evaluates them over batches, and judges them against statistics.
//
// The semantics are Spark SQL's in ANSI mode; docs/functions.md lists where they differ.
package expr

import (
	"bytes"
	"math"
	"slices"

	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// Op says what kind of node an expression is.
type Op uint8

const (
	OpColumn Op = iota
	OpLiteral
	OpCall
	// OpParameter is a lambda's parameter, while its body is being bound.
	OpParameter
)

// Expr is an immutable, typed expression.
type Expr struct {
	Op     Op
	Type   *vector.Type
	Name   string        // the function, or the column as EXPLAIN shows it
	Column int           // OpColumn: an index into the batch
	Value  vector.Scalar // OpLiteral
	Args   []*Expr

	member   int   // which member a "member" call takes
	lambda   *Expr // see lambda.go
	folded   bool  // a literal that was computed, and not written
	implicit bool  // a cast that the user did not write, and String leaves out
}

func Column(index int, name string, t *vector.Type) *Expr {
	return &Expr{Op: OpColumn, Type: t, Name: name, Column: index}
}

func Literal(value vector.Scalar) *Expr { return &Expr{Op: OpLiteral, Type: value.Type, Value: value} }

var (
	voidType    = vector.Of(vector.Null)
	booleanType = vector.Of(vector.Boolean)
	intType     = vector.Of(vector.Int32)
	bigintType  = vector.Of(vector.Int64)
	doubleType  = vector.Of(vector.Float64)
	stringType  = vector.Of(vector.String)
	binaryType  = vector.Of(vector.Binary)
	dateType    = vector.Of(vector.Date)
	timeType    = vector.Of(vector.Time)
	spanType    = vector.Of(vector.Interval)
	instantType = vector.TimestampOf(vector.Micros, true)
)

func null(t *vector.Type) *Expr { return Literal(vector.NullOf(t)) }
func boolean(v bool) *Expr      { return Literal(vector.BooleanOf(v)) }
func integer(v int64) *Expr     { return Literal(vector.Scalar{Type: intType, Int: v}) }

func (e *Expr) is(name string) bool { return e.Op == OpCall && e.Name == name }
func (e *Expr) isNull() bool        { return e.Op == OpLiteral && e.Value.Null }

// isValue reports whether e is a literal other than NULL.
func (e *Expr) isValue() bool { return e.Op == OpLiteral && !e.Value.Null }

// apply builds a call whose arguments already have the right types.
func apply(name string, t *vector.Type, args ...*Expr) *Expr {
	return fold(&Expr{Op: OpCall, Type: t, Name: name, Args: args})
}

// fold evaluates a call on literals. One that fails is kept, to fail only if a row reaches it.
func fold(e *Expr) *Expr {
	if slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Op != OpLiteral }) || isTooLarge(e.Type) {
		return e
	}
	result, err := Compile(e).Eval(&vector.Batch{Len: 1})
	if err != nil || !fitsLiteral(result[0], 0) {
		return e
	}
	return computed(result[0].Get(0))
}

func computed(value vector.Scalar) *Expr {
	return &Expr{Op: OpLiteral, Type: value.Type, Value: value, folded: true}
}

// with returns the same call on other arguments of the same types.
func (e *Expr) with(args ...*Expr) *Expr {
	changed := *e
	changed.Args = args
	return &changed
}

// Equal reports whether two expressions are the same computation. Column names do not count.
func Equal(a, b *Expr) bool {
	return a == b || a != nil && b != nil && sameNode(a, b) && slices.EqualFunc(a.Args, b.Args, Equal)
}

func sameNode(a, b *Expr) bool {
	switch {
	case a.Op != b.Op || !a.Type.Equal(b.Type):
		return false
	case a.Op == OpColumn:
		return a.Column == b.Column
	case a.Op == OpLiteral:
		return identical(a.Value, b.Value)
	}
	return a.Name == b.Name && a.member == b.member && Equal(a.lambda, b.lambda)
}

// identical tells -0.0 from 0.0, as SQL's equality does not.
func identical(a, b vector.Scalar) bool {
	if a.Null || b.Null {
		return a.Null == b.Null
	}
	sameFloat := math.Float64bits(a.Float) == math.Float64bits(b.Float) || math.IsNaN(a.Float) && math.IsNaN(b.Float)
	return a.Int == b.Int && sameFloat && a.Wide == b.Wide && bytes.Equal(a.Bytes, b.Bytes) && slices.EqualFunc(a.Items, b.Items, identical)
}

// Columns returns the columns that the expressions read, sorted and distinct.
func Columns(exprs ...*Expr) []int {
	columns := appendColumns(nil, exprs)
	slices.Sort(columns)
	return slices.Compact(columns)
}

func appendColumns(columns []int, exprs []*Expr) []int {
	for _, e := range exprs {
		switch {
		case e == nil:
		case e.Op == OpColumn:
			columns = append(columns, e.Column)
		default:
			columns = appendColumns(columns, e.Args)
		}
	}
	return columns
}

// Replace rewrites e from the top down. f returns a replacement of the same
// type, which is not descended into, or nil. Calls that change are simplified
// again, so a comparison with a widened column comes back to the bare column.
func Replace(e *Expr, f func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	if replacement := f(e); replacement != nil {
		return replacement
	}
	args := make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = Replace(arg, f)
	}
	if slices.Equal(args, e.Args) {
		return e
	}
	if _, compares := comparisons[e.Name]; compares || e.Name == "in" && args[0].is("cast") || e.Name == "and" || e.Name == "or" {
		if simpler, err := Call(e.Name, args...); err == nil {
			return simpler
		}
	}
	return fold(e.with(args...))
}

// Conjuncts returns the operands of an AND, or else e itself.
func Conjuncts(e *Expr) []*Expr {
	switch {
	case e == nil:
		return nil
	case e.is("and"):
		return slices.Clone(e.Args)
	}
	return []*Expr{e}
}

// CanFail reports whether e may raise an error for some input.
func CanFail(e *Expr) bool {
	if e == nil || e.Op != OpCall {
		return false
	}
	fails := functions[e.Name].fails
	return fails != nil && fails(e) || slices.ContainsFunc(e.Args, CanFail)
}

func (e *Expr) Encode(w *wire.Writer) {
	w.Int(int(e.Op))
	if e.Op == OpLiteral {
		e.Value.Encode(w)
		return
	}
	e.Type.Encode(w)
	w.String(e.Name)
	w.Int(e.Column)
	w.Int(e.member)
	w.Bool(e.implicit)
	w.Int(len(e.Args))
	for _, arg := range e.Args {
		arg.Encode(w)
	}
	if w.Bool(e.lambda != nil); e.lambda != nil {
		e.lambda.Encode(w)
	}
}

// Decode reads what Encode wrote. The result is of use only if r.Err is nil.
func Decode(r *wire.Reader) *Expr {
	op := Op(r.Int())
	if op == OpLiteral {
		return Literal(vector.DecodeScalar(r))
	}
	e := &Expr{Op: op, Type: vector.DecodeType(r), Name: r.Text(), Column: r.Int(), member: r.Int(), implicit: r.Bool()}
	for range r.Count() {
		e.Args = append(e.Args, Decode(r))
	}
	if r.Bool() {
		e.lambda = Decode(r)
	}
	return e
}
