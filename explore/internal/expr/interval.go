package expr

import (
	"cmp"
	"errors"

	"lakeglass/explore/internal/vector"
)

// An interval's days are 24 hours long, since the time zone is UTC. Its months have no fixed length.

// intervalFunctions stand behind the operators and date_part.
func intervalFunctions() []function {
	inner := func(signature string, f func([]vector.Scalar, *vector.Type) (vector.Scalar, error), result *vector.Type, params ...*vector.Type) function {
		return fixed(signature, "", eachScalar(f), result, params...).failing().hidden()
	}
	scaler := func(name string, divides bool) function {
		return define(name+"(interval, x)", "", resolveScale, stateless(eachScalar(func(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
			return scaleInterval(args[0], args[1], divides)
		}))).failing().hidden()
	}
	return []function{
		inner("justify(x)", func(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
			months, nanos := intervalLength(args[0])
			return intervalOf(numberOf(months), nanos)
		}, spanType, spanType),
		inner("interval_length(x)", func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
			months, nanos := intervalLength(args[0])
			return nanos.add(joinMoment(30*months, 0)).as(t)
		}, vector.DecimalOf(maxDigits, 0), spanType),
		inner("compare_intervals(a, b)", compareIntervals, intType, spanType),
		inner("interval_div(a, b)", divideIntervals, bigintType, spanType),
		scaler("multiply_interval", false),
		scaler("divide_interval", true),
		define("interval_part(field, x)", "", resolveIntervalPart, stateless(eachScalar(intervalPart))).failing().hidden(),
	}
}

func intervalLength(s vector.Scalar) (months int64, nanos number) {
	wholeMonths, days, rest := s.Wide.Interval()
	return int64(wholeMonths), joinMoment(int64(days), rest)
}

// intervalOf takes whole days out of the nanoseconds, so that equal lengths have equal bits.
func intervalOf(months, nanos number) (vector.Scalar, error) {
	days, rest := nanos.quoRem(numberOf(nanosPerDay))
	return makeInterval([3]number{months, days, rest})
}

// SortKey returns what to sort by in e's place. That is e, unless it is an interval, which sorts by its length with months of 30 days.
func SortKey(e *Expr) (*Expr, error) {
	if e.Type.Kind != vector.Interval {
		return e, nil
	}
	return Call("interval_length", e)
}

func intervalComparison(op comparison, a, b *Expr) (*Expr, error) {
	var k composer
	if op != equal && op != less|greater {
		return k.result(k.call(comparisonNames[op], k.call("compare_intervals", a, b), integer(0)))
	}
	justified := func(e *Expr) *Expr {
		if e.is("justify") {
			return e
		}
		return k.call("justify", e)
	}
	if a, b = justified(a), justified(b); k.err != nil {
		return nil, k.err
	}
	return apply(comparisonNames[op], booleanType, a, b), nil
}

var errMonthsAndDays = errors.New("months cannot be measured against days, since their length varies")

func compareIntervals(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
	aMonths, aNanos := intervalLength(args[0])
	bMonths, bNanos := intervalLength(args[1])
	byMonths, byNanos := cmp.Compare(aMonths, bMonths), aNanos.compare(bNanos)
	if byMonths*byNanos < 0 {
		return vector.Scalar{}, errMonthsAndDays
	}
	return vector.Scalar{Int: int64(cmp.Or(byMonths, byNanos))}, nil
}

func divideIntervals(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
	aMonths, a := intervalLength(args[0])
	bMonths, b := intervalLength(args[1])
	switch {
	case a.sign() == 0 && b.sign() == 0:
		a, b = numberOf(aMonths), numberOf(bMonths)
	case aMonths != 0 || bMonths != 0:
		return vector.Scalar{}, errMonthsAndDays
	}
	if b.sign() == 0 {
		return vector.Scalar{}, errByZero
	}
	return a.div(b, towardZero).as(t)
}

func resolveScale(name string, args []*Expr) (*Expr, error) {
	return apply(name, spanType, args[0], numericOperand(args[1], doubleType)), nil
}

// scaleInterval rounds to whole months and microseconds, a half away from zero.
func scaleInterval(interval, factor vector.Scalar, divides bool) (vector.Scalar, error) {
	if !isFinite(factor.Float) {
		return interval, errOverflow
	}
	above, scale := decimalDigits(factor)
	below := tenTo(scale)
	if divides {
		above, below = below, above
	}
	if below.sign() == 0 {
		return interval, errByZero
	}
	months, nanos := intervalLength(interval)
	return intervalOf(numberOf(months).mul(above).div(below, halfUp), nanos.mul(above).div(below.shift(3, halfUp), halfUp).shift(3, halfUp))
}

func resolveIntervalPart(name string, args []*Expr) (*Expr, error) {
	switch string(args[0].Value.Bytes) {
	case "year", "day":
		return apply(name, intType, args...), nil
	case "month", "hour", "minute":
		return apply(name, vector.Of(vector.Int8), args...), nil
	case "second":
		return apply(name, vector.DecimalOf(8, 6), args...), nil
	}
	return nil, errors.New("an interval has only the fields year, month, day, hour, minute and second")
}

func intervalPart(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
	months, length := intervalLength(args[1])
	days, rest := length.quoRem(numberOf(nanosPerDay))
	switch nanos := int64(rest.small.Lo); string(args[0].Bytes) {
	case "year":
		return vector.Scalar{Int: months / 12}, nil
	case "month":
		return vector.Scalar{Int: months % 12}, nil
	case "hour":
		return vector.Scalar{Int: nanos / nanosPerHour}, nil
	case "minute":
		return vector.Scalar{Int: nanos / nanosPerMinute % 60}, nil
	case "second":
		return vector.Scalar{Int: nanos % nanosPerMinute / 1000}, nil
	}
	return days.as(t)
}

// intervalSign gives -1, 0 or 1.
func intervalSign(x *Expr) (*Expr, error) {
	return Call("compare_intervals", x, Literal(vector.Scalar{Type: spanType}))
}
