package expr

import (
	"errors"
	"math"
	"slices"

	"lakeglass/explore/internal/vector"
)

var localType = vector.TimestampOf(vector.Micros, false)

const defaultTimePattern = "yyyy-MM-dd HH:mm:ss"

func timeConversions() []function {
	parser := func(name, doc string, t *vector.Type) function {
		return define(name+"(x[, pattern])", doc, resolveParse(t), bindParsePatterned).failing()
	}
	toDate := parser("to_date", "`CAST(x AS DATE)`, or a string read by a [pattern](#date-patterns).", dateType)
	toTimestamp := parser("to_timestamp", "The same for a `timestamp`.", instantType)
	toTime := parser("to_time", "The same for a `time`.", timeType)
	count := func(name, doc string, size int64, mode rounding) function {
		return define(name+"(x)", doc, resolveEpochCount, stateless(eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
			return joinMoment(splitMoment(args[0])).div(numberOf(size), mode).as(t)
		}))).failing()
	}
	counted := func(name, doc string, size int64) function {
		return define(name+"(n)", doc, resolveFromEpoch, stateless(eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
			return fromEpoch(args[0], size, t)
		}))).failing()
	}
	return []function{
		toDate, toTimestamp, toTime,
		synonym("to_timestamp_ltz(x[, pattern])", "to_timestamp"),
		parser("to_timestamp_ntz", "The same for a `timestamp_ntz`.", localType),
		triedAs(toDate), triedAs(toTimestamp), triedAs(toTime),
		define("date_format(x, pattern)", "A date, timestamp or time, written by a pattern.", checking(1, compileTimePattern, resolveDateFormat), bindDateFormat).failing(),
		define("unix_timestamp([x, pattern])", "The seconds since 1970 of a date or timestamp, of now, or of a string, read by default as `"+defaultTimePattern+"`.",
			withDefaults(resolveUnixTimestamp, 2, word(""), word(defaultTimePattern)), bindParsePatterned).failing(),
		synonym("to_unix_timestamp(x[, pattern])", "unix_timestamp"),
		composed("from_unixtime(seconds[, pattern])", "Undoes `unix_timestamp`, giving a string.", func(k *composer, args []*Expr) *Expr {
			k.err = expect("from_unixtime", args, bigintType, stringType)
			return k.call("date_format", k.call("timestamp_seconds", args[0]), append(args, word(defaultTimePattern))[1])
		}),
		count("whole_seconds", "", nanosPerSecond, towardZero).hidden(),
		count("unix_seconds", "The seconds from 1970 to a timestamp, rounded down.", nanosPerSecond, downward),
		count("unix_millis", "The same in milliseconds.", 1e6, downward),
		count("unix_micros", "The same in microseconds.", 1e3, downward),
		fixed("unix_date(date)", "The days since 1970.", eachMoment(func(days, _ int64) int64 { return days }), intType, dateType),
		counted("timestamp_seconds", "The timestamp n seconds after 1970 began. n may have a fraction.", nanosPerSecond),
		counted("timestamp_millis", "The same in milliseconds.", 1e6),
		counted("timestamp_micros", "The same in microseconds.", 1e3),
		composed("date_from_unix_date(n)", "The date n days after 1970-01-01.", func(k *composer, args []*Expr) *Expr {
			return k.call("date_add", Literal(vector.Scalar{Type: dateType}), args[0])
		}),
	}
}

func resolveParse(t *vector.Type) resolver {
	patterned := checking(1, compileParsingPattern, typed(t, stringType))
	return func(name string, args []*Expr) (*Expr, error) {
		if len(args) == 1 || isMoment(args[0].Type) {
			return Cast(args[0], t, false)
		}
		return patterned(name, args)
	}
}

func resolveDateFormat(name string, args []*Expr) (*Expr, error) {
	x, err := momentArgument(name, args[0], true)
	if err != nil {
		return nil, err
	}
	return typed(stringType, x.Type, stringType)(name, []*Expr{x, args[1]})
}

func resolveUnixTimestamp(name string, args []*Expr) (*Expr, error) {
	switch t := args[0].Type; {
	case isMoment(t):
		return Call("whole_seconds", args[0])
	case t.Kind != vector.String && t.Kind != vector.Null:
		return nil, mismatch(name, args[0])
	}
	return resolveParse(bigintType)(name, args)
}

func resolveEpochCount(name string, args []*Expr) (*Expr, error) {
	x, err := momentArgument(name, args[0], false)
	if err != nil {
		return nil, err
	}
	return apply(name, bigintType, x), nil
}

func resolveFromEpoch(name string, args []*Expr) (*Expr, error) {
	x := numericOperand(args[0], bigintType)
	if name == "timestamp_seconds" {
		x = numericOperand(args[0], doubleType)
	}
	if !x.Type.IsNumeric() || name != "timestamp_seconds" && !isWhole(x.Type) {
		return nil, mismatch(name, args...)
	}
	return apply(name, instantType, x), nil
}

var errFinerThanMicros = errors.New("the number is finer than a microsecond")

func fromEpoch(n vector.Scalar, size int64, t *vector.Type) (vector.Scalar, error) {
	if n.Type.IsFloat() {
		micros := n.Float * float64(size/1000)
		if isFinite(micros) && math.Abs(micros) >= 1<<63 {
			return n, errOverflow
		}
		return vector.Scalar{Int: saturated(micros), Null: !isFinite(n.Float)}, nil
	}
	micros, rest := stored(n).mul(numberOf(size / 1000)).quoRem(tenTo(n.Type.Scale))
	if rest.sign() != 0 {
		return n, errFinerThanMicros
	}
	return micros.as(t)
}

func timeConstructors() []function {
	n, seconds := bigintType, vector.DecimalOf(18, 6)
	timestamp := func(signature, doc string, t *vector.Type) function {
		return define(signature, doc, resolveMakeTimestamp(t), stateless(eachScalar(makeTimestamp))).failing()
	}
	const fields = "(year[, month, day, hour, minute, second"
	instant := timestamp("make_timestamp"+fields+", zone])", "A timestamp from six fields, or from `(date[, time])`; a zone may follow either.", instantType)
	local := timestamp("make_timestamp_ntz"+fields+"])", "The same as a `timestamp_ntz`.", localType)
	ltz := synonym("make_timestamp_ltz"+fields+", zone])", "make_timestamp")
	zeros := slices.Repeat([]*Expr{integer(0)}, 7)
	interval := define("make_interval([years, months, weeks, days, hours, minutes, seconds])", "An interval of those amounts.",
		withDefaults(typed(spanType, n, n, n, n, n, n, seconds), 7, zeros...), stateless(eachScalar(intervalOfAmounts))).failing()
	return []function{
		fixed("make_date(year, month, day)", "A date from its fields.", eachScalar(makeDate), dateType, n).failing(),
		fixed("make_time(hour, minute, second)", "A time from its fields.", eachScalar(makeTime), timeType, n, n, seconds).failing(),
		instant, ltz, local, triedAs(instant), triedAs(ltz, instant.name), triedAs(local),
		interval, triedAs(interval),
		composed("make_ym_interval([years, months])", "An interval of months.", func(k *composer, args []*Expr) *Expr { return k.call("make_interval", args...) }),
		composed("make_dt_interval([days, hours, minutes, seconds])", "An interval of days and time.", func(k *composer, args []*Expr) *Expr {
			return k.call("justify", k.call("make_interval", slices.Concat(zeros[:3], args)...))
		}),
	}
}

var (
	errNoSuchDate = errors.New("there is no such date")
	errNoSuchTime = errors.New("there is no such time of day")
)

func makeDate(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
	year, month, day := args[0].Int, args[1].Int, args[2].Int
	if absInt(year) > math.MaxInt32 || month < 1 || month > 12 || day < 1 || day > monthLength(year, month) {
		return vector.Scalar{}, errNoSuchDate
	}
	return numberOf(vector.DaysFromCivil(year, month, day)).as(dateType)
}

// makeTime lets a timestamp's second be exactly 60, which starts the next minute.
func makeTime(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
	hour, minute, micros := uint64(args[0].Int), uint64(args[1].Int), uint64(args[2].Int)
	if hour > 23 || minute > 59 || micros > 60e6 || micros == 60e6 && t.Kind == vector.Time {
		return vector.Scalar{}, errNoSuchTime
	}
	return vector.Scalar{Int: int64(hour*nanosPerHour + minute*nanosPerMinute + micros*1000)}, nil
}

func resolveMakeTimestamp(t *vector.Type) resolver {
	n := bigintType
	return func(name string, args []*Expr) (*Expr, error) {
		switch count := len(args); {
		case count >= 6:
			return checking(6, findZone, typed(t, n, n, n, n, n, vector.DecimalOf(18, 6), stringType))(name, args)
		case count > 3 || count == 3 && !t.UTC:
			return nil, mismatch(name, args...)
		}
		return withDefaults(checking(2, findZone, typed(t, dateType, timeType, stringType)), 2, Literal(vector.Scalar{Type: timeType}))(name, args)
	}
}

func makeTimestamp(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
	date, clock := args[0], args[1]
	if len(args) >= 6 {
		var err error
		if date, err = makeDate(args, t); err != nil {
			return date, err
		}
		if clock, err = makeTime(args[3:], t); err != nil {
			return clock, err
		}
	}
	if last := args[len(args)-1]; last.Type.Kind == vector.String {
		zone, err := findZone(string(last.Bytes))
		if err != nil {
			return last, err
		}
		clock.Int -= offsetOfLocal(zone, date.Int, clock.Int)
	}
	return momentOf(date.Int, clock.Int, t)
}

func intervalOfAmounts(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
	var parts [3]number
	for i, name := range [...]string{"year", "month", "week", "day", "hour", "minute", "microsecond"} {
		unit := intervalUnits[name]
		parts[unit.part] = parts[unit.part].add(numberOf(args[i].Int).mul(numberOf(unit.size)))
	}
	return makeInterval(parts)
}
