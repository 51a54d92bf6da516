package expr

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"lakeglass/explore/internal/vector"
)

func namedTimes() []function {
	formatted := func(name, doc, pattern string) function {
		return composed(name+"(date)", doc, func(k *composer, args []*Expr) *Expr {
			k.err = expect(name, args, dateType)
			return k.call("date_format", args[0], word(pattern))
		})
	}
	return []function{
		synonym("dateadd(date, days)", "date_add"),
		synonym("date_diff(end, start)", "datediff"),
		synonym("datepart(field, x)", "date_part"),
		define("yearofweek(x)", "", resolvePart, stateless(eachMoment(func(days, _ int64) int64 { return yearOf(days - weekday(days) + 3) }))).hidden(),
		formatted("dayname", "`Mon` to `Sun`.", "E"),
		formatted("monthname", "`Jan` to `Dec`.", "MMM"),
		define("trunc(date, unit)", "The first day of the year, quarter, month or week; NULL for any other unit.", resolveTruncateDate, nil),
		fixed("next_day(date, weekday)", "The first later date that is the weekday: `'MO'`, `'Mon'` or `'Monday'`.", eachScalar(nextDay), dateType, dateType, stringType).failing(),
		define("months_between(end, start[, round])", "Whole between the same or last days of months; otherwise a month counts 31 days. Rounded to 8 digits unless round is false.",
			withDefaults(typed(doubleType, instantType, instantType, booleanType), 3, boolean(true)), stateless(eachScalar(monthsBetween))),
		define("timestampadd(unit, n, x)", "x moved by n units, from `YEAR` to `MICROSECOND`. `dateadd` and `date_add` take these arguments too.",
			resolveTimestampAdd, bindTimestampAdd).failing(),
		define("timestampdiff(unit, start, end)", "The whole units from start to end. `datediff`, `date_diff` and `timediff` take these arguments too.",
			resolveTimestampDiff, bindTimestampDiff).failing(),
		define("time_bucket(interval, x[, origin])", "The start of the bucket that holds x. Buckets are counted from origin, by default the start of 1970.",
			withDefaults(resolveBucket, 3, Literal(vector.Scalar{Type: localType})), stateless(eachScalar(bucket))).failing(),
	}
}

func resolveTruncateDate(name string, args []*Expr) (*Expr, error) {
	if err := expect(name, args, dateType, stringType); err != nil {
		return nil, err
	}
	if args[1].Op != OpLiteral {
		return nil, errors.New("the unit of trunc must be a constant string, such as 'month'")
	}
	if _, err := spelled(name, args[1], truncationNames[:4]); err != nil {
		return null(dateType), nil
	}
	var k composer
	return k.result(k.cast(k.call("date_trunc", args[1], args[0]), dateType))
}

var errWeekday = errors.New("there is no such day of the week")

func nextDay(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
	given := string(args[1].Bytes)
	for days := args[0].Int + 1; days <= args[0].Int+7; days++ {
		name := time.Weekday(weekday(days + 1)).String()
		if strings.EqualFold(given, name) || strings.EqualFold(given, name[:3]) || strings.EqualFold(given, name[:2]) {
			return numberOf(days).as(t)
		}
	}
	return vector.Scalar{}, errWeekday
}

func monthsBetween(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
	const secondsPerDay = nanosPerDay / nanosPerSecond
	var months, day, seconds [2]int64
	last := true
	for i := range 2 {
		days, nanos := splitMoment(args[i])
		year, month, dayOfMonth := vector.CivilFromDays(days)
		months[i], day[i], seconds[i] = 12*year+month, dayOfMonth, dayOfMonth*secondsPerDay+nanos/nanosPerSecond
		last = last && dayOfMonth == monthLength(year, month)
	}
	between := float64(months[0] - months[1])
	if day[0] != day[1] && !last {
		if between += float64(seconds[0]-seconds[1]) / (31 * secondsPerDay); args[2].Int == 1 {
			between = math.Floor(float64(between*1e8)+0.5) / 1e8
		}
	}
	return vector.Scalar{Float: between}, nil
}

// timeUnit is a number of months, or else of nanoseconds.
type timeUnit struct{ months, nanos int64 }

func findTimeUnit(e *Expr) (timeUnit, error) {
	name := strings.ToLower(string(e.Value.Bytes))
	switch unit, known := intervalUnits[name]; {
	case !e.isString():
	case name == "quarter":
		return timeUnit{months: 3}, nil
	case name == "dayofyear":
		return timeUnit{nanos: nanosPerDay}, nil
	case known && name != "nanosecond":
		return [...]timeUnit{{months: unit.size}, {nanos: unit.size * nanosPerDay}, {nanos: unit.size}}[unit.part], nil
	}
	return timeUnit{}, fmt.Errorf("%s is not a unit; write YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND", e)
}

// timestampFor is the timestamp, of microseconds or finer, that holds x.
func timestampFor(x *Expr) *vector.Type {
	if x.Type.Kind != vector.Timestamp {
		return instantType
	}
	return vector.TimestampOf(max(x.Type.Unit, vector.Micros), x.Type.UTC)
}

func resolveTimestampAdd(name string, args []*Expr) (*Expr, error) {
	if _, err := findTimeUnit(args[0]); err != nil {
		return nil, err
	}
	t := timestampFor(args[2])
	return typed(t, stringType, bigintType, t)(name, args)
}

func bindTimestampAdd(e *Expr) evaluator {
	unit, _ := findTimeUnit(e.Args[0])
	return eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
		days, nanos := splitMoment(args[2])
		n := args[1].Int
		if unit.months != 0 && absInt(n) > math.MaxInt32 {
			return vector.Scalar{}, errOverflow
		}
		return joinMoment(addMonths(days, n*unit.months), nanos).add(numberOf(n).mul(numberOf(unit.nanos))).div(numberOf(tick(t)), downward).as(t)
	})
}

func resolveTimestampDiff(name string, args []*Expr) (*Expr, error) {
	if _, err := findTimeUnit(args[0]); err != nil {
		return nil, err
	}
	return typed(bigintType, stringType, timestampFor(args[1]), timestampFor(args[2]))(name, args)
}

func bindTimestampDiff(e *Expr) evaluator {
	unit, _ := findTimeUnit(e.Args[0])
	return eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
		startDay, startTime := splitMoment(args[1])
		endDay, endTime := splitMoment(args[2])
		if unit.months == 0 {
			return joinMoment(endDay-startDay, endTime-startTime).div(numberOf(unit.nanos), towardZero).as(t)
		}
		// The last day counts only if its time of day is reached.
		if endDay > startDay && endTime < startTime {
			endDay--
		} else if endDay < startDay && endTime > startTime {
			endDay++
		}
		packed := func(days int64) int64 {
			year, month, day := vector.CivilFromDays(days)
			return (12*year+month)*32 + day
		}
		return vector.Int64Of((packed(endDay) - packed(startDay)) / 32 / unit.months), nil
	})
}

func resolveBucket(name string, args []*Expr) (*Expr, error) {
	t := timestampFor(args[1])
	return typed(t, spanType, t)(name, args)
}

var errBucket = errors.New("the interval must be positive, and of months or else of days and time")

func bucket(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
	months, size := intervalLength(args[0])
	if (months == 0) == (size.sign() == 0) || months < 0 || size.sign() < 0 {
		return vector.Scalar{}, errBucket
	}
	days, nanos := splitMoment(args[1])
	originDay, originTime := splitMoment(args[2])
	if months == 0 {
		start := joinMoment(days-originDay, nanos-originTime).div(size, downward).mul(size).add(joinMoment(originDay, originTime))
		return start.div(numberOf(tick(t)), downward).as(t)
	}
	elapsed := 12*(yearOf(days)-yearOf(originDay)) + monthOf(days) - monthOf(originDay)
	elapsed = vector.FloorDiv(elapsed, months) * months
	if start := addMonths(originDay, elapsed); start > days || start == days && originTime > nanos {
		elapsed -= months
	}
	return momentOf(addMonths(originDay, elapsed), originTime, t)
}
