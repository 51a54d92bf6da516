package expr

import (
	"errors"
	"fmt"
	"math"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

func castFunctions() []function {
	return []function{
		{name: "cast", operator: true, signature: "CAST(x AS type)", doc: "Converts x; a value that cannot be converted is an error.",
			bind: bindCast, narrow: true, fails: func(e *Expr) bool { return castCanFail(e.Args[0].Type, e.Type) }},
		{name: "try_cast", operator: true, signature: "TRY_CAST(x AS type)", doc: "Converts x; a value that cannot be converted gives NULL.",
			bind: bindTryCast, narrow: true},
		{name: "typeof", signature: "typeof(x)", doc: "The name of x's type.", min: 1, max: 1,
			resolve: func(_ string, args []*Expr) (*Expr, error) {
				return Literal(vector.StringOf(args[0].Type.String())), nil
			}},
		{name: "widen", bind: stateless(widen)},
	}
}

// Cast converts e. With try set, a value that cannot be converted gives NULL.
func Cast(e *Expr, to *vector.Type, try bool) (*Expr, error) {
	switch {
	case crossesVariant(e.Type, to):
		return castVariant(e, to, try)
	case !canCast(e.Type, to):
		return nil, fmt.Errorf("cannot cast %s to %s", e.Type, to)
	case e.Type.Equal(to) && e.Op == OpLiteral:
		return computed(e.Value), nil
	case e.Type.Equal(to):
		return e, nil
	case try && castCanFail(e.Type, to):
		return apply("try_cast", to, e), nil
	}
	return apply("cast", to, e), nil
}

// coerce inserts a cast that is known to exist.
func coerce(e *Expr, to *vector.Type) *Expr {
	if e.Type.Equal(to) {
		return e
	}
	return fold(&Expr{Op: OpCall, Type: to, Name: "cast", Args: []*Expr{e}, implicit: true})
}

func canCast(from, to *vector.Type) bool {
	switch {
	case from.Kind == vector.Null || to.Kind == vector.String || from.Equal(to):
		return true
	case from.Kind == vector.String:
		return to.Kind > vector.Null && to.Kind <= vector.UUID
	case from.IsNumeric() || from.Kind == vector.Boolean:
		return to.IsNumeric() || to.Kind == vector.Boolean || from.IsNumeric() && to.Kind == vector.Timestamp
	case from.Kind == vector.Timestamp:
		return isMoment(to) || to.IsNumeric() || to.Kind == vector.Time
	case from.Kind == vector.Date:
		return isMoment(to)
	case to.Kind == vector.Binary:
		return from.Kind == vector.UUID || from.Kind == vector.Geometry
	case to.Kind == vector.UUID:
		return from.Kind == vector.Binary
	case from.Kind != to.Kind || len(from.Fields) != len(to.Fields):
		return false
	}
	for i, field := range from.Fields {
		if !canCast(field.Type, to.Fields[i].Type) {
			return false
		}
	}
	return true
}

func castCanFail(from, to *vector.Type) bool {
	switch {
	case from.Kind == vector.Null || to.Kind == vector.Binary || holds(to, from):
		return false
	case to.Kind == vector.String: // a damaged variant or geometry has no text
		return from.Kind >= vector.Geometry
	case from.Kind == vector.Timestamp && to.Kind == vector.Date:
		return from.Unit != vector.Micros && from.Unit != vector.Nanos
	}
	return !from.IsNumeric() || !to.IsFloat() && to.Kind != vector.Boolean
}

func bindTryCast(e *Expr) evaluator {
	run := bindCast(e)
	return func(c *call) *vector.Vector {
		result := run(c)
		c.forgive()
		return result
	}
}

func bindCast(e *Expr) evaluator {
	from, to := e.Args[0].Type, e.Type
	slow := eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) { return castScalar(args[0], t) })
	switch {
	case from.Kind == vector.Null:
		return func(c *call) *vector.Vector {
			c.out.Reset(to).AppendNulls(c.rows)
			return &c.out
		}
	case sameBits(from, to):
		return func(c *call) *vector.Vector {
			c.strict()
			return c.borrow(c.flat(0))
		}
	case to.Kind == vector.String:
		return eachText(formatter(text.AppendText))
	case isExact(from) && isExact(to) || isMoment(from) && isMoment(to):
		mode := castRounding(to)
		return firstOf(rescaler(from, to), eachNumber(func(v, _ number) (number, error) { return convertExact(v, from, to, mode), nil }))
	case from.Kind == vector.Timestamp && to.IsInteger():
		return firstOf(rescaler(from, to), slow)
	case isExact(from) && to.Kind == vector.Float64:
		return firstOf(exactToDouble, slow)
	case from.IsFloat() && to.IsFloat():
		return convertFloats
	}
	return slow
}

// firstOf runs fast, which returns nil for a batch that it cannot do.
func firstOf(fast, slow evaluator) evaluator {
	return func(c *call) *vector.Vector {
		if result := fast(c); result != nil {
			return result
		}
		return slow(c)
	}
}

func sameBits(from, to *vector.Type) bool {
	switch {
	case from.Storage() != to.Storage() || from.Scale != to.Scale || isWideDecimal(to):
		return false
	case from.Kind == vector.Timestamp:
		return to.Kind == vector.Timestamp && from.Unit == to.Unit
	case isExact(from):
		return from.Storage() != vector.Bytes && holds(to, from)
	}
	return to.Kind == vector.Binary || from.Kind == vector.Binary && to.Kind == vector.String
}

func formatter(format func([]byte, *vector.Vector, int) ([]byte, error)) func([]byte, *call, int) []byte {
	return func(dst []byte, c *call, row int) []byte {
		v, at := c.args[0].Locate(row)
		longer, err := format(dst, v, at)
		if err == nil {
			return longer
		}
		if errors.Is(err, text.ErrTooLong) {
			err = errTooLong
			c.waste(row, err)
		}
		c.fail(row, err)
		return dst
	}
}

// tick is the length in nanoseconds of one step of a date or timestamp.
func tick(t *vector.Type) int64 {
	if t.Kind == vector.Date {
		return nanosPerDay
	}
	return t.Unit.Nanoseconds()
}

// convertExact restates a stored integer in another type's scale or unit.
func convertExact(v number, from, to *vector.Type, mode rounding) number {
	if isMoment(from) {
		return v.mul(numberOf(tick(from))).div(numberOf(tick(to)), mode)
	}
	return v.shift(to.Scale-from.Scale, mode)
}

// castRounding is how Spark's casts drop digits.
func castRounding(to *vector.Type) rounding {
	switch {
	case to.Kind == vector.Decimal:
		return halfUp
	case isMoment(to):
		return downward
	}
	return towardZero
}

// rescaler is convertExact for batches that fit 64 bits.
func rescaler(from, to *vector.Type) evaluator {
	factor, divisor := pow10(max(to.Scale-from.Scale, 0)), pow10(max(from.Scale-to.Scale, 0))
	mode := castRounding(to)
	if isMoment(from) {
		size := int64(nanosPerSecond) // what an integer counts
		if isMoment(to) {
			size = tick(to)
		}
		factor, divisor, mode = uint64(max(tick(from)/size, 1)), uint64(max(size/tick(from), 1)), downward
	}
	return func(c *call) *vector.Vector {
		values, bound := c.bounded(0)
		if bound = times(bound, factor); bound > math.MaxInt64 || divisor == unbounded {
			return nil
		}
		c.strict()
		if factor == divisor {
			return c.storeInts(values, bound)
		}
		results := c.intResults()
		if factor > 1 {
			kernel.MultiplyBy(results, values, int64(factor))
		} else {
			divideAll(results, values, int64(divisor), mode)
		}
		return c.storeInts(results, bound/divisor+1)
	}
}

// Up to these a double holds an integer and a power of ten exactly, so their quotient is rounded once.
const (
	exactDoubleInt   = 1 << 53
	exactDoubleScale = 22
)

func exactToDouble(c *call) *vector.Vector {
	values, bound := c.bounded(0)
	scale := c.args[0].Type.Scale
	if bound == unbounded || scale > 0 && (bound > exactDoubleInt || scale > exactDoubleScale) {
		return nil
	}
	c.strict()
	results := vector.View[float64](c.alloc())
	kernel.ConvertNumbers(results, values)
	if scale > 0 {
		divisor := math.Pow10(scale)
		for i := range results {
			results[i] /= divisor
		}
	}
	return c.done()
}

func convertFloats(c *call) *vector.Vector {
	c.strict()
	if c.expr.Type.Kind == vector.Float64 {
		kernel.ConvertNumbers(vector.View[float64](c.alloc()), vector.View[float32](c.data(0)))
	} else {
		kernel.ConvertNumbers(vector.View[float32](c.alloc()), c.floats(0))
	}
	return c.done()
}
