package expr

import (
	"fmt"
	"strings"

	"lakeglass/explore/internal/vector"
)

func timeFunctions() []function {
	part := func(name, doc string, f func(days, nanos int64) int64) function {
		return function{name: name, signature: name + "(x)", doc: doc, min: 1, max: 1,
			resolve: resolvePart, bind: stateless(eachMoment(f)), monotonic: name == "year"}
	}
	days := func(name, signature, doc string, result, second *vector.Type, f func(a, b int64) int64) function {
		return function{name: name, signature: signature, doc: doc, min: 2, max: 2,
			resolve: resolveDays(result, second), bind: stateless(eachDays(f)), fails: always, monotonic: name == "date_add"}
	}
	return []function{
		part("year", "The year of a date or timestamp.", func(days, _ int64) int64 { return yearOf(days) }),
		part("quarter", "1 to 4.", func(days, _ int64) int64 { return (monthOf(days) + 2) / 3 }),
		part("month", "1 to 12.", func(days, _ int64) int64 { return monthOf(days) }),
		part("weekofyear", "The ISO week, 1 to 53.", isoWeek),
		part("day", "The day of the month.", func(days, _ int64) int64 { _, _, day := vector.CivilFromDays(days); return day }),
		{name: "dayofmonth", signature: "dayofmonth(x)", doc: "`day`", min: 1, max: 1, resolve: alias("day")},
		part("dayofweek", "1 for Sunday to 7 for Saturday.", func(days, _ int64) int64 { return weekday(days+1) + 1 }),
		part("weekday", "0 for Monday to 6 for Sunday.", func(days, _ int64) int64 { return weekday(days) }),
		part("dayofyear", "1 to 366.", func(days, _ int64) int64 { return dayOfYear(days) }),
		part("hour", "The hour of a timestamp or time.", func(_, nanos int64) int64 { return vector.FloorDiv(nanos, nanosPerHour) }),
		part("minute", "0 to 59.", func(_, nanos int64) int64 { return nanos / nanosPerMinute % 60 }),
		part("second", "0 to 59.", func(_, nanos int64) int64 { return nanos / nanosPerSecond % 60 }),
		{name: "date_part", signature: "date_part(field, x)", min: 2, max: 2, resolve: resolveDatePart, bind: bindSeconds,
			doc: "`EXTRACT(field FROM x)`: year, yearofweek, quarter, month, week, day, dow, dow_iso, doy, hour, minute, or second with its fraction. x may be an interval."},
		{name: "date_trunc", signature: "date_trunc(unit, x)", min: 2, max: 2, resolve: resolveTruncate, bind: bindTruncate, fails: always, monotonic: true,
			doc: "The timestamp at the start of x's year, quarter, month, week, day, hour, minute, second, millisecond or microsecond."},
		{name: "last_day", signature: "last_day(date)", doc: "The last day of the month.", min: 1, max: 1,
			resolve: typed(dateType, dateType), bind: stateless(eachMoment(lastDay)), fails: always, monotonic: true},
		days("date_add", "date_add(date, days)", "The date some days later.", dateType, bigintType, func(a, b int64) int64 { return a + b }),
		days("date_sub", "date_sub(date, days)", "The date some days earlier.", dateType, bigintType, func(a, b int64) int64 { return a - b }),
		days("datediff", "datediff(end, start)", "The days from start to end.", intType, dateType, func(a, b int64) int64 { return a - b }),
		days("add_months", "add_months(date, months)", "The same day some months later, or that month's last.", dateType, bigintType, addMonths),
	}
}

func resolveDays(result, second *vector.Type) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		if (name == "date_add" || name == "date_sub") && !isWhole(args[1].Type) {
			return nil, mismatch(name, args...)
		}
		return typed(result, dateType, second)(name, args)
	}
}

func castTo(t *vector.Type) resolver {
	return func(_ string, args []*Expr) (*Expr, error) { return Cast(args[0], t, false) }
}

func yearOf(days int64) int64    { year, _, _ := vector.CivilFromDays(days); return year }
func monthOf(days int64) int64   { _, month, _ := vector.CivilFromDays(days); return month }
func dayOfYear(days int64) int64 { return days - vector.DaysFromCivil(yearOf(days), 1, 1) + 1 }

func lastDay(days, _ int64) int64 {
	year, month, _ := vector.CivilFromDays(days)
	return vector.DaysFromCivil(year, month+1, 0)
}

// isoWeek uses that a week belongs to the year of its Thursday.
func isoWeek(days, _ int64) int64 { return (dayOfYear(days-weekday(days)+3) + 6) / 7 }

// momentArgument reads strings as timestamps. A time will do for the parts of a clock.
func momentArgument(name string, x *Expr, clock bool) (*Expr, error) {
	switch kind := x.Type.Kind; {
	case kind == vector.String || kind == vector.Null:
		return coerce(x, instantType), nil
	case isMoment(x.Type) || clock && kind == vector.Time:
		return x, nil
	}
	return nil, mismatch(name, x)
}

func resolvePart(name string, args []*Expr) (*Expr, error) {
	clock := name == "hour" || name == "minute" || name == "second"
	if args[0].Type.Kind == vector.String && !clock {
		args[0] = coerce(args[0], dateType)
	}
	x, err := momentArgument(name, args[0], clock)
	if err != nil {
		return nil, err
	}
	return apply(name, intType, x), nil
}

// eachMoment computes an integer from the day and the time of day of the last argument.
func eachMoment(f func(days, nanos int64) int64) evaluator {
	return func(c *call) *vector.Vector {
		c.strict()
		last := len(c.args) - 1
		results, t := c.intResults(), c.args[last].Type
		if t.Storage() == vector.I128 {
			for row, v := range vector.View[vector.Int128](c.data(last)) {
				days, nanos := v.FloorDiv(nanosPerDay)
				results[row] = f(int64(days.Lo), nanos)
			}
			return c.storeInts(results, 0)
		}
		size := int64(1)
		if t.Kind != vector.Time {
			size = tick(t)
		}
		values, _ := c.int64s(last)
		perDay := nanosPerDay / size
		for row, v := range values {
			days := vector.FloorDiv(v, perDay)
			results[row] = f(days, (v-days*perDay)*size)
		}
		return c.storeInts(results, 0)
	}
}

// datePartNames lists Spark's spellings of each field, after the function that extracts it.
var datePartNames = [...]string{
	"year y years yr yrs", "yearofweek", "quarter qtr", "month mon mons months", "weekofyear week w weeks", "day d days",
	"dayofweek dow", "weekday dayofweek_iso dow_iso", "dayofyear doy", "hour h hours hr hrs",
	"minute m min mins minutes", "second s sec seconds secs",
}

// truncationNames does the same for the units of date_trunc.
var truncationNames = [...]string{
	"year yyyy yy", "quarter", "month mm mon", "week", "day dd", "hour", "minute", "second", "millisecond", "microsecond",
}

// spelled returns the first word of the line that has a constant's text among its words.
func spelled(name string, field *Expr, lines []string) (string, error) {
	if !field.isValue() || field.Type.Kind != vector.String {
		return "", fmt.Errorf("the first argument of %s must be a constant string, such as 'month'", name)
	}
	wanted := strings.ToLower(string(field.Value.Bytes))
	for _, line := range lines {
		for word := range strings.FieldsSeq(line) {
			if word == wanted {
				first, _, _ := strings.Cut(line, " ")
				return first, nil
			}
		}
	}
	return "", fmt.Errorf("%s has no field %s; try year, quarter, month, week, day, hour, minute or second", name, field)
}

func resolveDatePart(name string, args []*Expr) (*Expr, error) {
	field, err := spelled(name, args[0], datePartNames[:])
	if err != nil {
		return nil, err
	}
	if args[1].Type.Kind == vector.Interval {
		return Call("interval_part", word(field), args[1])
	}
	if field == "second" {
		x, err := momentArgument(name, args[1], true)
		if err != nil {
			return nil, err
		}
		t := vector.DecimalOf(8, 6)
		if x.Type.Kind == vector.Time || x.Type.Unit >= vector.Nanos {
			t = vector.DecimalOf(11, 9)
		}
		return apply(name, t, args[0], x), nil
	}
	part, err := Call(field, args[1])
	if err != nil || field != "weekday" {
		return part, err
	}
	return Call("+", part, integer(1))
}

func bindSeconds(e *Expr) evaluator {
	unit := int64(pow10(9 - e.Type.Scale))
	return eachMoment(func(_, nanos int64) int64 { return nanos % nanosPerMinute / unit })
}

func resolveTruncate(name string, args []*Expr) (*Expr, error) {
	unit, err := spelled(name, args[0], truncationNames[:])
	if err != nil {
		return nil, err
	}
	x, err := momentArgument(name, args[1], false)
	if err != nil {
		return nil, err
	}
	t := x.Type
	if t.Kind == vector.Date {
		t = instantType
	}
	return apply(name, t, Literal(vector.StringOf(unit)), x), nil
}

func bindTruncate(e *Expr) evaluator {
	unit := string(e.Args[0].Value.Bytes)
	months, step := map[string]int64{"year": 12, "quarter": 3, "month": 1}[unit], int64(nanosPerDay)
	if size := intervalUnits[unit]; size.part == 2 {
		step = size.size
	}
	week := unit == "week"
	startDay := func(days int64) int64 {
		if week {
			return days - weekday(days)
		}
		if months == 0 {
			return days
		}
		year, month, day := vector.CivilFromDays(days)
		if months == 1 {
			return days - day + 1
		}
		return vector.DaysFromCivil(year, month-(month-1)%months, 1)
	}
	slow := eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
		days, nanos := splitMoment(args[1])
		return momentOf(startDay(days), nanos-nanos%step, t)
	})
	size := tick(e.Type)
	coarser := max(step, size)
	perDay, perStep := nanosPerDay/size, coarser/size
	fast := eachMoment(func(days, nanos int64) int64 { return startDay(days)*perDay + vector.FloorDiv(nanos, coarser)*perStep })
	return func(c *call) *vector.Vector {
		// A year earlier than this is still far from overflow.
		if _, bound := c.bounded(1); e.Type.Storage() == vector.I64 && times(bound, uint64(tick(c.args[1].Type)/size)) <= 1<<62 {
			return fast(c)
		}
		return slow(c)
	}
}
