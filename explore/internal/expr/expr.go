// Package expr holds typed expressions, evaluates them over batches, and judges them against statistics.
package expr

import "lakeglass/explore/internal/vector"

// Op says what kind of node an expression is.
type Op uint8

const (
	OpColumn Op = iota
	OpLiteral
	OpCall
)

// Expr is an immutable, typed expression.
type Expr struct {
	Op     Op
	Type   *vector.Type
	Name   string        // the function, or the column as EXPLAIN shows it
	Column int           // OpColumn: an index into the batch
	Value  vector.Scalar // OpLiteral
	Args   []*Expr
}

func Column(index int, name string, t *vector.Type) *Expr {
	return &Expr{Op: OpColumn, Type: t, Name: name, Column: index}
}

func Literal(value vector.Scalar) *Expr { return &Expr{Op: OpLiteral, Type: value.Type, Value: value} }
