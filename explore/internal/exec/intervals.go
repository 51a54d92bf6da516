package exec

import (
	"fmt"
	"math/big"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

const (
	dayLength = 24 * 60 * 60 * 1e9
	// intervalStep is a microsecond, or a month: what a mean or a percentile is a whole number of.
	intervalStep = 1000
)

var lengthType = vector.DecimalOf(38, 0)

// ofIntervals is a sum, mean, extreme or percentile of intervals, by way of their lengths.
// Months have no length in days, so a group may have only one of the two, as in Spark.
type ofIntervals struct {
	call    Call
	lengths accumulator
	// These count the values that have months, and that have days or time.
	monthly, timed counter
}

func (c Call) measuresIntervals() bool {
	return c.Function != Count && c.Function != ApproxDistinct && c.Arg.Type.Kind == vector.Interval
}

func newOfIntervals(call Call) accumulator {
	inner := Call{Function: call.Function, Arg: expr.Column(0, "", lengthType)}
	switch call.Function {
	case Sum, Avg:
		inner.Function = Sum
		return &intervalSum{ofIntervals{call: call, lengths: newAccumulator(inner)}}
	case Percentile, PercentileDisc:
		double := vector.Of(vector.Float64)
		inner.Arg, inner.Options = expr.Column(0, "", double), call.Options
		if inner.Result = double; call.Result.Kind == vector.List {
			inner.Result = vector.ListOf(double)
		}
	}
	return &ofIntervals{call: call, lengths: newAccumulator(inner)}
}

// lengthOf is an interval in nanoseconds, or in months times intervalStep.
func lengthOf(interval vector.Int128) (length vector.Int128, monthly, timed bool) {
	months, days, nanos := interval.Interval()
	length = vector.Int128From(int64(days)).Mul(vector.Int128From(dayLength)).Add(vector.Int128From(nanos))
	return length.Add(vector.Int128From(int64(months) * intervalStep)), months != 0, length != vector.Int128{}
}

func (o *ofIntervals) grow(groups int) {
	o.lengths.grow(groups)
	o.monthly.grow(groups)
	o.timed.grow(groups)
}

func (o *ofIntervals) memory() int64 {
	return o.lengths.memory() + o.monthly.memory() + o.timed.memory()
}

func (o *ofIntervals) add(rows *groupedRows, values *vector.Vector) {
	ranks := o.call.Function == Percentile || o.call.Function == PercentileDisc
	lengths := new(vector.Vector).Alloc(lengthType, values.Len)
	if ranks {
		lengths.Alloc(vector.Of(vector.Float64), values.Len)
	}
	for row, interval := range vector.Values[vector.Int128](values) {
		length, monthly, timed := lengthOf(interval)
		if monthly {
			o.monthly.counts[rows.ids[row]]++
		}
		if timed {
			o.timed.counts[rows.ids[row]]++
		}
		if ranks {
			steps, _ := length.FloorDiv(intervalStep)
			if small, fits := steps.Int64(); fits {
				vector.Values[float64](lengths)[row] = float64(small)
			} else {
				vector.Values[float64](lengths)[row], _ = steps.Big().Float64()
			}
		} else {
			vector.Values[vector.Int128](lengths)[row] = length
		}
	}
	o.lengths.add(rows, lengths)
}

func (o *ofIntervals) states() []*vector.Vector {
	return append(o.lengths.states(), o.monthly.states()[0], o.timed.states()[0])
}

func (o *ofIntervals) merge(ids []int32, columns []*vector.Vector) []*vector.Vector {
	return o.timed.merge(ids, o.monthly.merge(ids, o.lengths.merge(ids, columns)))
}

func (c Call) mixedIntervals() error {
	return fmt.Errorf("%s meets both months and days, which cannot be measured against each other", c)
}

func (o *ofIntervals) finish() (*vector.Vector, error) {
	lengths, err := o.lengths.finish()
	if err != nil {
		return nil, err
	}
	result := vector.New(o.call.Type())
	for id := range lengths.Len {
		if o.monthly.counts[id] > 0 && o.timed.counts[id] > 0 {
			return nil, o.call.mixedIntervals()
		}
		value, fits := o.interval(id, lengths.Get(id))
		if !fits && !o.call.Try {
			return nil, fmt.Errorf("overflow: %s does not fit in an interval", o.call)
		}
		value.Null = value.Null || !fits
		result.Append(value)
	}
	return result, nil
}

// interval turns a group's length, or its list of lengths, back.
func (o *ofIntervals) interval(id int, length vector.Scalar) (_ vector.Scalar, fits bool) {
	if length.Null || length.Type.Kind == vector.List {
		for i, item := range length.Items {
			length.Items[i], _ = o.interval(id, item) // a percentile lies between two intervals
		}
		return length, true
	}
	step, total := big.NewInt(intervalStep), length.Big()
	if length.Type.IsFloat() {
		big.NewFloat(length.Float).Int(total)
		total.Mul(total, step)
	} else if o.call.Function == Avg {
		divisor := o.lengths.(*exactSum).counts[id] * intervalStep
		total.Mul(roundedQuotient(total, divisor), step)
	}
	var months, days, nanos big.Int
	if o.monthly.counts[id] > 0 {
		months.Quo(total, step)
	} else {
		days.QuoRem(total, big.NewInt(dayLength), &nanos)
	}
	packed := vector.MakeInterval(int32(months.Int64()), int32(days.Int64()), nanos.Int64())
	return vector.Scalar{Wide: packed}, months.BitLen() < 32 && days.BitLen() < 32
}

// intervalSum is the reversible ofIntervals.
type intervalSum struct{ ofIntervals }

func (s *intervalSum) negate() {
	s.lengths.(reversible).negate()
	s.monthly.negate()
	s.timed.negate()
}

func (s *intervalSum) cumulate() {
	s.lengths.(reversible).cumulate()
	s.monthly.cumulate()
	s.timed.cumulate()
}

// intervalOrder compares rows of a flat vector of intervals by length.
func (c Call) intervalOrder(values *vector.Vector) (func(a, b int32) int, error) {
	intervals := vector.Values[vector.Int128](values)
	var anyMonthly, anyTimed bool
	for row, interval := range intervals {
		if _, monthly, timed := lengthOf(interval); values.Valid.Has(row) {
			anyMonthly, anyTimed = anyMonthly || monthly, anyTimed || timed
		}
	}
	if anyMonthly && anyTimed {
		return nil, c.mixedIntervals()
	}
	return func(a, b int32) int {
		x, _, _ := lengthOf(intervals[a])
		y, _, _ := lengthOf(intervals[b])
		return x.Compare(y)
	}, nil
}
