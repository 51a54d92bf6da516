package expr

import (
	"errors"
	"math"

	"lakeglass/explore/internal/vector"
)

func isTemporal(t *vector.Type) bool { return isMoment(t) || t.Kind == vector.Interval }

func resolveTimeArithmetic(name string, a, b *Expr) (*Expr, error) {
	wrong := mismatch(name, a, b)
	if name == "+" && !isMoment(a.Type) && (isMoment(b.Type) || a.Type.Kind != vector.Interval) || name == "*" && b.Type.Kind == vector.Interval {
		a, b = b, a
	}
	x, y := a.Type, b.Type
	untyped := func(t *vector.Type) bool { return t.Kind == vector.String || t.Kind == vector.Null }
	switch {
	case name == "*" && x.Kind == vector.Interval && (y.IsInteger() || y.Kind == vector.Null):
		return apply(name, spanType, a, coerce(b, bigintType)), nil
	case name == "*" && x.Kind == vector.Interval && (y.IsNumeric() || untyped(y)):
		return Call("multiply_interval", a, b)
	case name == "/" && x.Kind == vector.Interval && (y.IsNumeric() || untyped(y)):
		return Call("divide_interval", a, b)
	case name == "div" && x.Kind == vector.Interval && y.Kind == vector.Interval:
		return Call("interval_div", a, b)
	case name != "+" && name != "-":
		return nil, wrong
	case x.Kind == vector.Date && y.IsInteger() && name == "+":
		return Call("date_add", a, b)
	case x.Kind == vector.Date && y.IsInteger():
		return Call("date_sub", a, b)
	case x.Kind == vector.Interval && y.Kind == vector.Interval:
		return apply(name, spanType, a, b), nil
	case name == "+" && y.Kind == vector.Null:
		return null(x), nil
	case x.Kind == vector.Null && y.Kind == vector.Interval || x.Kind == vector.Interval && y.Kind == vector.Null:
		return null(spanType), nil
	case name == "+" && x.Kind == vector.Interval && untyped(y):
		return resolveTimeArithmetic(name, coerce(b, instantType), a)
	case untyped(x) && y.Kind == vector.Interval:
		return resolveTimeArithmetic(name, coerce(a, instantType), b)
	case isMoment(x) && y.Kind == vector.Interval:
		return apply(name, shiftedType(x, b), a, b), nil
	case name == "-" && (isMoment(x) || untyped(x)) && (isMoment(y) || untyped(y)):
		if untyped(x) {
			a = coerce(a, y)
		} else if untyped(y) {
			b = coerce(b, x)
		}
		return apply(name, spanType, a, b), nil
	}
	return nil, wrong
}

// shiftedType is the type of a date or timestamp moved by an interval: its own, if that is fine enough.
func shiftedType(t *vector.Type, interval *Expr) *vector.Type {
	nanos := int64(1000) // a column's intervals are taken to have Spark's microseconds
	if interval.Op == OpLiteral {
		_, _, nanos = interval.Value.Wide.Interval()
	}
	utc := t.UTC || t.Kind == vector.Date
	switch {
	case nanos == 0 || t.Kind == vector.Timestamp && nanos%tick(t) == 0:
		return t
	case nanos%1000 == 0:
		return vector.TimestampOf(vector.Micros, utc)
	}
	return vector.TimestampOf(vector.WideNanos, utc)
}

var errTooFine = errors.New("the interval is finer than the timestamp's unit")

func bindTimeArithmetic(e *Expr) evaluator {
	sign := int64(1)
	if e.Name == "-" {
		sign = -1
	}
	switch {
	case isMoment(e.Type):
		return eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
			days, nanos := splitMoment(args[0])
			months, moreDays, moreNanos := args[1].Wide.Interval()
			if moreNanos%tick(t) != 0 {
				return vector.Scalar{}, errTooFine
			}
			days = addMonths(days, sign*int64(months)) + sign*(int64(moreDays)+moreNanos/nanosPerDay)
			return momentOf(days, nanos+sign*(moreNanos%nanosPerDay), t)
		})
	case isMoment(e.Args[0].Type):
		return eachScalar(func(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
			days, nanos := joinMoment(splitMoment(args[0])).add(joinMoment(splitMoment(args[1])).neg()).quoRem(numberOf(nanosPerDay))
			return makeInterval([3]number{{}, days, nanos})
		})
	}
	return eachScalar(func(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
		parts, others := intervalParts(args[0]), intervalParts(args[1])
		for i, part := range parts {
			if e.Name == "*" {
				parts[i] = part.mul(numberOf(args[1].Int))
			} else {
				parts[i] = part.add(others[i].mul(numberOf(sign)))
			}
		}
		return makeInterval(parts)
	})
}

func intervalParts(s vector.Scalar) [3]number {
	months, days, nanos := s.Wide.Interval()
	return [3]number{numberOf(int64(months)), numberOf(int64(days)), numberOf(nanos)}
}

// eachDays computes a date or a count from two dates or counts.
func eachDays(f func(a, b int64) int64) evaluator {
	return func(c *call) *vector.Vector {
		c.strict()
		a, _ := c.int64s(0)
		b, _ := c.int64s(1)
		results := c.intResults()
		for row := range results {
			// Any count past this overflows a date, and none up to it overflows on the way.
			const limit = 4 * math.MaxInt32
			results[row] = f(a[row], min(max(b[row], -limit), limit))
		}
		return c.storeInts(results, 0)
	}
}
