package exec

import (
	"errors"
	"math"
	"slices"
	"sort"
	"unsafe"

	"lakeglass/explore/internal/expr"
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
	for row, id := range rows.ids {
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
	t := p.call.Arg.Type
	if t.Kind == vector.Struct {
		t = t.Fields[0].Type
	}
	result := vector.New(t)
	values := result
	if p.call.Result.Kind == vector.List {
		result = vector.New(vector.ListOf(t))
		values = result.Children[0]
	}
	for id, total := range p.totals {
		if total < 0 {
			return nil, errFrequency
		}
		if total == 0 || len(p.call.Fractions) == 0 {
			result.AppendNulls(1)
			continue
		}
		p.appendPercentiles(values, &p.histograms[id], total)
		if result != values {
			result.EndRow()
		}
	}
	if result.Type.Equal(p.call.Result) {
		return result, nil
	}
	// Values too wide for a digit were ranked as doubles, as in Spark.
	back, err := expr.Cast(expr.Column(0, "", result.Type), p.call.Result, false)
	if err != nil {
		return nil, err
	}
	cast, err := expr.Compile(back).Eval(&vector.Batch{Len: result.Len, Columns: []*vector.Vector{result}})
	if err != nil {
		return nil, err
	}
	return cast[0].Flatten(new(vector.Vector)), nil
}

func (p *percentiles) appendPercentiles(dst *vector.Vector, h *histogram, total int64) {
	h.settle(p.call.Size)
	if len(p.call.Order) > 0 && p.call.Order[0].Descending {
		slices.Reverse(h.bins)
	}
	for i := 1; i < len(h.bins); i++ {
		h.bins[i].count += h.bins[i-1].count
	}
	// at finds the value that has a number of others before it.
	at := func(before float64) vector.Scalar {
		if h.ignored > 0 && before+1 >= float64(total) {
			return fromDigit(dst.Type, h.largest)
		}
		return fromDigit(dst.Type, h.bins[sort.Search(len(h.bins)-1, func(i int) bool { return float64(h.bins[i].count) > before })].digit)
	}
	for _, fraction := range p.call.Fractions {
		if p.call.Function == PercentileDisc {
			dst.Append(at(math.Ceil(fraction*float64(total)) - 1))
			continue
		}
		// The conversions keep the compiler from fusing operations, which rounds differently.
		position := float64(fraction * float64(total-1))
		lower, higher := math.Floor(position), math.Ceil(position)
		value, next := at(lower), at(higher)
		if value.Float != next.Float {
			value.Float = float64((higher-position)*value.Float) + float64((position-lower)*next.Float)
		}
		dst.Append(value)
	}
}
