package exec

import (
	"fmt"
	"math"

	"lakeglass/explore/internal/edition"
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

	// The rest are in the full build only, and have a Name and a Result.
	BitAnd
	BitOr
	BitXor
	Statistic      // of a double, or of a struct of two; the Name picks the formula
	ApproxDistinct // Size is the logarithm of the number of registers
	Percentile     // of a double, or of a struct of a double and how often it occurs
	PercentileDisc // approximate if there is a Size, which is the most values to keep

	// These take a struct whose last member is the value, and whose members all sort the rows.
	Pick    // the first value
	Collect // the array of the values, or of the first Size of them
	ListAgg // the values joined by the Separator
	Mode    // the first of the most frequent values
)

// Call is one aggregate. Arg is nil for COUNT(*), and a number or an interval for Sum and Avg.
type Call struct {
	Function Function
	Arg      *expr.Expr
	Options
}

// Options are a call's constants.
type Options struct {
	Name   string
	Result *vector.Type
	// Try turns the overflow of a Sum or Avg into NULL.
	Try bool
	// Order has directions, and no expressions, for the first members of Arg or for Arg itself. The rest ascend.
	Order []SortKey
	// Ordinal says that the member before the value rises in the order of the input.
	Ordinal bool
	// Unique keeps one of equal rows.
	Unique    bool
	Size      int
	Fractions []float64
	Separator string
}

// Type is the result's type, as in Spark.
func (c Call) Type() *vector.Type {
	if c.Result != nil {
		return c.Result
	}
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
	case c.Function == Min || c.Function == Max || arg.Kind == vector.Interval:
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
	if c.Fractions != nil {
		arg += fmt.Sprint(", ", c.Fractions)
	}
	if c.Name != "" {
		return c.Name + "(" + arg + ")"
	}
	return [...]string{"count", "sum", "avg", "min", "max"}[c.Function] + "(" + arg + ")"
}

// Key is the same for calls that differ at most in their Arg.
func (c Call) Key() string {
	var w wire.Writer
	c.Arg = nil
	c.encode(&w)
	return string(w.Data)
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
	if edition.Full {
		c.Options.encode(w)
	}
}

func decodeCall(r *wire.Reader) Call {
	call := Call{Function: Function(r.Int())}
	if r.Bool() {
		call.Arg = expr.Decode(r)
	}
	if edition.Full {
		call.Options = decodeOptions(r)
	}
	return call
}

func (o Options) encode(w *wire.Writer) {
	w.String(o.Name)
	w.Bool(o.Try)
	w.Bool(o.Ordinal)
	w.Bool(o.Unique)
	w.Int(o.Size)
	w.String(o.Separator)
	w.Bool(o.Result != nil)
	if o.Result != nil {
		o.Result.Encode(w)
	}
	w.Int(len(o.Order))
	for _, key := range o.Order {
		w.Bool(key.Descending)
		w.Bool(key.NullsLast)
	}
	w.Int(len(o.Fractions))
	for _, fraction := range o.Fractions {
		w.Int64(int64(math.Float64bits(fraction)))
	}
}

func decodeOptions(r *wire.Reader) Options {
	o := Options{Name: r.Text(), Try: r.Bool(), Ordinal: r.Bool(), Unique: r.Bool(), Size: r.Int(), Separator: r.Text()}
	if r.Bool() {
		o.Result = vector.DecodeType(r)
	}
	for range r.Count() {
		o.Order = append(o.Order, SortKey{Descending: r.Bool(), NullsLast: r.Bool()})
	}
	for range r.Count() {
		o.Fractions = append(o.Fractions, math.Float64frombits(uint64(r.Int64())))
	}
	return o
}

// needsData is false for the calls that statistics can answer.
func needsData(call Call) bool {
	return call.Function != Count && call.Function != Min && call.Function != Max ||
		call.Arg != nil && (call.Arg.Op == expr.OpCall || call.measuresIntervals())
}
