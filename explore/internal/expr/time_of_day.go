package expr

import (
	"errors"
	"fmt"

	"lakeglass/explore/internal/vector"
)

func timeOfDayFunctions() []function {
	count := func(unit string, size int64, t *vector.Type) function {
		return fixed("time_to_"+unit+"(time)", "The "+unit+" since midnight.",
			eachInt(func(c *call, row int) int64 { return c.int(0, row) / size }), t, timeType).failing()
	}
	counted := func(unit string) function {
		return composed("time_from_"+unit+"(n)", "Undoes `time_to_"+unit+"`.", func(k *composer, args []*Expr) *Expr {
			elapsed := k.call("-", k.call("timestamp_"+unit, args...), Literal(vector.Scalar{Type: instantType}))
			return k.call("+", Literal(vector.Scalar{Type: timeType}), elapsed)
		})
	}
	return []function{
		composed("time_diff(unit, start, end)", "`timestampdiff` for two times.", func(k *composer, args []*Expr) *Expr {
			return k.call("timestampdiff", args[0], onFirstDay(k, args[1]), onFirstDay(k, args[2]))
		}),
		composed("time_trunc(unit, time)", "`date_trunc` for a time.", func(k *composer, args []*Expr) *Expr {
			return k.cast(k.call("date_trunc", args[0], onFirstDay(k, args[1])), timeType)
		}),
		count("seconds", 1e3, vector.DecimalOf(14, 6)), count("millis", 1e6, bigintType), count("micros", 1e3, bigintType),
		counted("seconds"), counted("millis"), counted("micros"),
		fixed("on_first_day(time)", "", relabel, vector.TimestampOf(vector.Nanos, false), timeType).hidden(),
		fixed("time_add(time, interval)", "", eachScalar(addToTime), timeType, timeType, spanType).failing().hidden(),
	}
}

// onFirstDay makes a time a timestamp on 1970-01-01.
func onFirstDay(k *composer, e *Expr) *Expr {
	if !castsImplicitly(e.Type, timeType) {
		return k.keep(nil, fmt.Errorf("%s is %s, and not a time", e.sql(maxShown), e.Type))
	}
	return k.call("on_first_day", e)
}

// resolveClockArithmetic resolves an operator with a time on one side.
func resolveClockArithmetic(name string, a, b *Expr) (*Expr, error) {
	var k composer
	switch x, y := a.Type.Kind, b.Type.Kind; {
	case name == "+" && x == vector.Interval:
		return Call("time_add", b, a)
	case name == "+" && y == vector.Interval:
		return Call("time_add", a, b)
	case name == "-" && y == vector.Interval:
		return k.result(k.call("time_add", a, k.call("negative", b)))
	case name == "-" && x == y:
		return k.result(k.call("-", onFirstDay(&k, a), onFirstDay(&k, b)))
	}
	return nil, mismatch(name, a, b)
}

var errOutsideDay = errors.New("overflow: the time is outside the day")

func addToTime(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
	months, nanos := intervalLength(args[1])
	if nanos = nanos.add(numberOf(args[0].Int)); months != 0 || nanos.sign() < 0 || nanos.compare(numberOf(nanosPerDay)) >= 0 {
		return vector.Scalar{}, errOutsideDay
	}
	return nanos.as(t)
}
