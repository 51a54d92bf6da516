package exec

import (
	"errors"
	"math"
	"sort"
	"unsafe"

	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

var errFrequency = errors.New("percentile needs frequencies that are not negative, and whose sum fits in a bigint")

// percentiles is a histogram for each group.
type percentiles struct {
	call       Call
	histograms []histogram
	bytes      int64
	scratch    []uint64
	// A total is the sum of a group's frequencies, or negative once one was or the sum overflowed.
	totals []int64
}

func (p *percentiles) grow(groups int) {
	p.histograms, p.totals = lengthened(p.histograms, groups), lengthened(p.totals, groups)
}

func (p *percentiles) memory() int64 {
	return int64(cap(p.histograms)*int(unsafe.Sizeof(histogram{}))+8*(cap(p.totals)+cap(p.scratch))) + p.bytes
}

func (p *percentiles) count(id int32, frequency int64) {
	if p.totals[id] < 0 || frequency < 0 {
		p.totals[id] = -1
	} else {
		p.totals[id] += frequency
	}
}

func (p *percentiles) add(rows *groupedRows, values *vector.Vector) {
	var frequencies []int64
	if values.Type.Kind == vector.Struct {
		values, frequencies = values.Children[0], vector.Values[int64](values.Children[1])
	}
	p.scratch = digits(p.scratch, values, false)
	if len(p.histograms) == 1 && frequencies == nil && values.Len > 0 {
		h := &p.histograms[0]
		p.count(0, int64(values.Len))
		h.addEach(p.scratch, p.call.Size)
		p.bytes = h.memory()
		return
	}
	p.addDigits(rows.ids, frequencies)
}

func (p *percentiles) addRepeated(values *vector.Vector, times []int64) {
	p.scratch = digits(p.scratch, values, false)
	p.addDigits(make([]int32, len(times)), times)
}

func (p *percentiles) addDigits(ids []int32, frequencies []int64) {
	for row, id := range ids {
		h, b := &p.histograms[id], bin{p.scratch[row], 1}
		if frequencies != nil {
			b.count = frequencies[row]
		}
		if p.count(id, b.count); b.count > 0 {
			p.bytes -= h.memory()
			h.add(b, p.call.Size)
			p.bytes += h.memory()
		}
	}
}

func (p *percentiles) states() []*vector.Vector {
	return []*vector.Vector{sparseState(len(p.histograms), true, func(dst []byte, id int32) []byte {
		w := wire.Writer{Data: dst}
		w.Int64(p.totals[id])
		p.histograms[id].settle(p.call.Size)
		p.histograms[id].encode(&w)
		return w.Data
	})}
}

func (p *percentiles) merge(ids []int32, columns []*vector.Vector) []*vector.Vector {
	mergeSparseState(ids, columns[0], func(id int32, state []byte) {
		h, r := &p.histograms[id], wire.Reader{Data: state}
		p.count(id, r.Int64())
		p.bytes -= h.memory()
		h.merge(&r, p.call.Size)
		p.bytes += h.memory()
	})
	return columns[1:]
}

func (p *percentiles) finish() (*vector.Vector, error) {
	result := p.call.newPercentiles()
	for id, total := range p.totals {
		if total < 0 {
			return nil, errFrequency
		}
		h := &p.histograms[id]
		h.settle(p.call.Size)
		for i := 1; i < len(h.bins); i++ {
			h.bins[i].count += h.bins[i-1].count
		}
		p.call.appendPercentiles(result, total, func(before int64) uint64 {
			if before == total-1 {
				return h.largest
			}
			return h.bins[sort.Search(len(h.bins), func(i int) bool { return h.bins[i].count > before })].digit
		})
	}
	return Converted(result, p.call.Result)
}

// newPercentiles returns an empty result, in the type that the values are ranked as. Those too wide for a digit are ranked in another than their own.
func (c Call) newPercentiles() *vector.Vector {
	t := c.Arg.Type
	if t.Kind == vector.Struct {
		t = t.Fields[0].Type
	}
	if c.Result.Kind == vector.List {
		t = vector.ListOf(t)
	}
	return vector.New(t)
}

// appendPercentiles adds the result for total values. digitAt finds the one that a number of others come before.
func (c Call) appendPercentiles(result *vector.Vector, total int64, digitAt func(before int64) uint64) {
	if total == 0 || len(c.Fractions) == 0 {
		result.AppendNulls(1)
		return
	}
	values := result
	if result.Type.Kind == vector.List {
		values = result.Children[0]
		defer result.EndRow()
	}
	at := func(position float64) vector.Scalar {
		before := total - 1
		if position < float64(before) {
			before = int64(max(position, 0))
		}
		if len(c.Order) > 0 && c.Order[0].Descending {
			before = total - 1 - before
		}
		return fromDigit(values.Type, digitAt(before))
	}
	for _, fraction := range c.Fractions {
		if c.Function == PercentileDisc {
			values.Append(at(math.Ceil(fraction*float64(total)) - 1))
			continue
		}
		// The conversions keep the compiler from fusing operations, which rounds differently.
		position := float64(fraction * float64(total-1))
		lower, higher := math.Floor(position), math.Ceil(position)
		value, next := at(lower), at(higher)
		if value.Float != next.Float {
			value.Float = float64((higher-position)*value.Float) + float64((position-lower)*next.Float)
		}
		values.Append(value)
	}
}
