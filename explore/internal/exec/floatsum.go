package exec

import (
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// floatSum is SUM or AVG of floats. It keeps each sum exactly and rounds once,
// so that the answer does not depend on the order of rows or the number of workers.
//
// Two doubles hold a sum while its values span about 106 bits. Values that
// would lose a bit there go to the group's longSum.
type floatSum struct {
	average bool
	counter
	high, low []float64
	long      map[int32]*longSum
	widened   []float64
}

func (s *floatSum) grow(groups int) {
	s.counter.grow(groups)
	s.high, s.low = lengthened(s.high, groups), lengthened(s.low, groups)
}

func (s *floatSum) memory() int64 {
	return s.counter.memory() + 16*int64(cap(s.high)) + longSumBytes*int64(len(s.long))
}

func (s *floatSum) add(rows *groupedRows, values *vector.Vector) {
	rows.addCounts(s.counts)
	if values.Type.Kind == vector.Float64 {
		s.addAll(rows.ids, vector.Values[float64](values))
		return
	}
	s.widened = vector.Resized(s.widened, values.Len)
	for row, value := range vector.Values[float32](values) {
		s.widened[row] = float64(value)
	}
	s.addAll(rows.ids, s.widened)
}

// twoSum returns a+b rounded, and exactly what the rounding lost (Knuth).
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	part := sum - a
	return sum, (a - (sum - part)) + (b - part)
}

func (s *floatSum) addAll(ids []int32, values []float64) {
	highs, lows := s.high, s.low
	for row, value := range values {
		id := ids[row]
		high, rest := twoSum(highs[id], value)
		// An infinity, a NaN or an overflow makes lost a NaN.
		if low, lost := twoSum(lows[id], rest); lost == 0 {
			highs[id], lows[id] = high, low
		} else {
			s.longSumOf(id).add(value)
		}
	}
}

func (s *floatSum) longSumOf(id int32) *longSum {
	if s.long == nil {
		s.long = map[int32]*longSum{}
	}
	sum := s.long[id]
	if sum == nil {
		sum = new(longSum)
		s.long[id] = sum
	}
	return sum
}

func (s *floatSum) states() []*vector.Vector {
	long := sparseState(len(s.high), len(s.long) > 0, func(dst []byte, id int32) []byte {
		w := wire.Writer{Data: dst}
		if sum := s.long[id]; sum != nil {
			sum.encode(&w)
		}
		return w.Data
	})
	double := vector.Of(vector.Float64)
	return append(s.counter.states(), viewOf(double, s.high), viewOf(double, s.low), long)
}

func (s *floatSum) merge(ids []int32, columns []*vector.Vector) []*vector.Vector {
	columns = s.counter.merge(ids, columns)
	s.addAll(ids, vector.Values[float64](columns[0]))
	s.addAll(ids, vector.Values[float64](columns[1]))
	mergeSparseState(ids, columns[2], func(id int32, state []byte) { s.longSumOf(id).merge(&wire.Reader{Data: state}) })
	return columns[3:]
}

func (s *floatSum) finish() (*vector.Vector, error) {
	result := viewOf(vector.Of(vector.Float64), s.high)
	for id, count := range s.counts {
		sum := s.high[id] + s.low[id]
		if long := s.long[int32(id)]; long != nil {
			long.add(s.high[id])
			long.add(s.low[id])
			sum = long.round()
		}
		if count == 0 {
			result.SetNull(id)
		} else if s.average {
			sum /= float64(count)
		}
		s.high[id] = sum
	}
	return result, nil
}
