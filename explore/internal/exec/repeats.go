package exec

import (
	"slices"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// repeatTaker is an accumulator whose first group can take values, none NULL, with how often each occurs.
type repeatTaker interface {
	addRepeated(values *vector.Vector, times []int64)
}

// takesRepeats reports whether a call's accumulator is a repeatTaker for values of a type.
func takesRepeats(call Call, t *vector.Type) bool {
	switch call.Function {
	case Count:
		return true
	case Min, Max:
		return !call.measuresIntervals()
	case Sum, Avg:
		return isRankable(t)
	case Statistic, Percentile, PercentileDisc:
		return edition.Full && hasDigit(t)
	}
	return edition.Full && call.Function == ApproxDistinct
}

// codeCounts is how often each code has occurred in the rows of an aggregate without keys.
// The calls whose arguments share those codes then go through their dictionaries once.
type codeCounts struct {
	calls  []int
	dicts  []*vector.Vector
	rows   int
	counts []int64
}

// repeats has the codeCounts of some calls at the place of the first of them.
type repeats struct {
	byCall, batch []codeCounts
	firstCall     map[*int32]int

	entries []int32
	times   []int64
	values  vector.Vector
}

// count takes on the calls whose argument is coded, and sets those arguments to nil.
func (r *repeats) count(table *groupTable, args []*vector.Vector) {
	if r.firstCall == nil {
		r.byCall, r.batch, r.firstCall = make([]codeCounts, len(args)), make([]codeCounts, len(args)), map[*int32]int{}
	}
	clear(r.firstCall)
	for i, arg := range args {
		r.batch[i].calls, r.batch[i].dicts = r.batch[i].calls[:0], r.batch[i].dicts[:0]
		call := table.calls[i]
		if arg == nil || arg.Form != vector.Dictionary || arg.Len == 0 || !takesRepeats(call, arg.Type) || call.Function == Count && !arg.MayHaveNulls() {
			continue
		}
		first, shared := r.firstCall[&arg.Codes[0]]
		if !shared {
			first, r.firstCall[&arg.Codes[0]] = i, i
		}
		r.batch[first].calls, r.batch[first].dicts = append(r.batch[first].calls, i), append(r.batch[first].dicts, arg.Dict)
	}
	for first, now := range r.batch {
		c := &r.byCall[first]
		if !slices.Equal(c.calls, now.calls) || !slices.Equal(c.dicts, now.dicts) {
			r.settle(table, c)
			c.calls, c.dicts, c.rows = append(c.calls[:0], now.calls...), append(c.dicts[:0], now.dicts...), 0
		}
		if len(c.calls) == 0 {
			continue
		}
		// A dictionary is gone through only if that costs no more than its rows would.
		arg := args[first]
		if c.rows += arg.Len; arg.Dict.Len > 2*c.rows {
			continue
		}
		c.counts = lengthened(c.counts, arg.Dict.Len)
		kernel.CountByGroups(c.counts, arg.Codes[:arg.Len])
		for _, call := range c.calls {
			args[call] = nil
		}
	}
}

// settleAll hands the accumulators all that has been counted.
func (r *repeats) settleAll(table *groupTable) {
	for i := range r.byCall {
		r.settle(table, &r.byCall[i])
	}
}

func (r *repeats) settle(table *groupTable, c *codeCounts) {
	for i, dict := range c.dicts {
		if i == 0 || dict != c.dicts[i-1] {
			r.entries, r.times = slices.Grow(r.entries[:0], len(c.counts)), slices.Grow(r.times[:0], len(c.counts))
			for entry, count := range c.counts {
				if count > 0 && dict.Valid.Has(entry) {
					r.entries, r.times = append(r.entries, int32(entry)), append(r.times, count)
				}
			}
			dict.Take(&r.values, r.entries)
		}
		if len(r.times) > 0 {
			table.accumulators[c.calls[i]].(repeatTaker).addRepeated(&r.values, r.times)
		}
	}
	c.counts = c.counts[:0]
}

func (r *repeats) memory() (size int64) {
	for i := range r.byCall {
		size += 8 * int64(cap(r.byCall[i].counts))
	}
	return size
}
