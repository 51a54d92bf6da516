package exec

import (
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// Function is an aggregate function. All of them pass over NULLs.
type Function uint8

const (
	Count Function = iota
	Sum
	Avg
	Min // of any type, orderable in SQL or not
	Max
)

// Call is one aggregate. Arg is nil for COUNT(*), and numeric for Sum and Avg.
type Call struct {
	Function Function
	Arg      *expr.Expr
}

// Type is the result's type, as in Spark.
func (c Call) Type() *vector.Type {
	if c.Function == Count {
		return vector.Of(vector.Int64)
	}
	arg := c.Arg.Type
	widened := func(digits int) int {
		if arg.Precision > 38 {
			return arg.Precision + digits
		}
		return min(arg.Precision+digits, 38)
	}
	switch {
	case c.Function == Min || c.Function == Max:
		return arg
	case arg.Kind == vector.Decimal && c.Function == Sum:
		return vector.DecimalOf(widened(10), arg.Scale)
	case arg.Kind == vector.Decimal:
		return vector.DecimalOf(widened(4), min(arg.Scale+4, widened(4)))
	case c.Function == Avg || arg.IsFloat():
		return vector.Of(vector.Float64)
	case arg.Kind == vector.Uint64:
		return vector.DecimalOf(30, 0)
	}
	return vector.Of(vector.Int64)
}

// String spells the call for EXPLAIN.
func (c Call) String() string {
	arg := "*"
	if c.Arg != nil {
		arg = c.Arg.String()
	}
	return [...]string{"count", "sum", "avg", "min", "max"}[c.Function] + "(" + arg + ")"
}

// OverNothing is the call's result when there are no rows.
func (c Call) OverNothing() (vector.Scalar, error) {
	batch, err := newGroupTable(&fragment{sets: [][]*expr.Expr{nil}, calls: []Call{c}}).finish()
	if err != nil {
		return vector.Scalar{}, err
	}
	return batch.Columns[0].Get(0), nil
}

func (c Call) encode(w *wire.Writer) {
	w.Int(int(c.Function))
	w.Bool(c.Arg != nil)
	if c.Arg != nil {
		c.Arg.Encode(w)
	}
}

func decodeCall(r *wire.Reader) Call {
	call := Call{Function: Function(r.Int())}
	if r.Bool() {
		call.Arg = expr.Decode(r)
	}
	return call
}

func needsData(call Call) bool {
	return call.Function == Sum || call.Function == Avg || call.Arg != nil && call.Arg.Op == expr.OpCall
}
