package exec

import (
	"fmt"
	"math"
	"math/big"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// exactSum is SUM or AVG of integers or decimals. Only the final value is
// checked against the result's type, so overflow does not depend on row order.
type exactSum struct {
	call Call
	counter
	sums []vector.Int128
	// excess holds what does not fit in 128 bits, for the few groups that have any.
	excess map[int32]*big.Int
}

func (s *exactSum) grow(groups int) {
	s.counter.grow(groups)
	s.sums = lengthened(s.sums, groups)
}

func (s *exactSum) memory() int64 {
	return s.counter.memory() + 16*int64(cap(s.sums)) + 128*int64(len(s.excess))
}

func (s *exactSum) add(rows *groupedRows, values *vector.Vector) {
	rows.addCounts(s.counts)
	ids, sums := rows.ids, s.sums
	switch storage := values.Type.Storage(); {
	case len(sums) == 1 && storage == vector.I32:
		s.addHalves(kernel.SumHalves(vector.Values[int32](values)))
	case len(sums) == 1 && storage == vector.I64:
		s.addHalves(kernel.SumHalves(vector.Values[int64](values)))
	case storage == vector.I32:
		for row, value := range vector.Values[int32](values) {
			sums[ids[row]] = sums[ids[row]].Add(vector.Int128From(int64(value)))
		}
	case storage == vector.I64:
		s.addInt64s(rows, vector.Values[int64](values))
	case storage == vector.U64:
		for row, value := range vector.Values[uint64](values) {
			sums[ids[row]] = sums[ids[row]].Add(vector.Int128{Lo: value})
		}
	case storage == vector.I128:
		s.addWide(ids, vector.Values[vector.Int128](values))
	case storage == vector.Bytes:
		for row, id := range ids {
			s.addExcess(id, vector.BigDecimal(values.Bytes(row)))
		}
	}
}

func (s *exactSum) addHalves(high, low int64) {
	s.sums[0] = s.sums[0].Add(vector.Int128{Lo: uint64(high) << 32, Hi: high >> 32}).Add(vector.Int128From(low))
}

func (s *exactSum) addRepeated(values *vector.Vector, times []int64) {
	s.counter.addRepeated(values, times)
	for row, digit := range digits(nil, values, false) {
		s.sums[0] = s.sums[0].Add(vector.Int128From(int64(digit ^ signBit)).Mul(vector.Int128From(times[row])))
	}
}

func (s *exactSum) addInt64s(rows *groupedRows, values []int64) {
	ids, sums := rows.ids, s.sums
	if rows.groups <= kernel.FewGroups {
		var narrow [kernel.FewGroups]int64
		if kernel.SumByFewGroups(&narrow, ids, values) {
			for id := range sums {
				sums[id] = sums[id].Add(vector.Int128From(narrow[id]))
			}
			return
		}
	}
	for row, value := range values {
		sums[ids[row]] = sums[ids[row]].Add(vector.Int128From(value))
	}
}

// addWide keeps sums below 2^126, which leaves room for any number of 64-bit values without a check.
func (s *exactSum) addWide(ids []int32, values []vector.Int128) {
	roomy := func(v vector.Int128) bool { return uint64(v.Hi+1<<62) < 1<<63 }
	for row, value := range values {
		id := ids[row]
		if sum := s.sums[id].Add(value); roomy(value) && roomy(s.sums[id]) && roomy(sum) {
			s.sums[id] = sum
		} else {
			s.addExcess(id, value.Big())
		}
	}
}

func (s *exactSum) addExcess(id int32, value *big.Int) {
	if s.excess == nil {
		s.excess = map[int32]*big.Int{}
	}
	if sum := s.excess[id]; sum != nil {
		value.Add(value, sum)
	}
	s.excess[id] = value
}

func (s *exactSum) states() []*vector.Vector {
	excess := sparseState(len(s.sums), len(s.excess) > 0, func(dst []byte, id int32) []byte {
		if value := s.excess[id]; value != nil {
			return value.Append(dst, 16)
		}
		return dst
	})
	return append(s.counter.states(), viewOf(vector.DecimalOf(38, 0), s.sums), excess)
}

func (s *exactSum) merge(ids []int32, columns []*vector.Vector) []*vector.Vector {
	columns = s.counter.merge(ids, columns)
	s.addWide(ids, vector.Values[vector.Int128](columns[0]))
	mergeSparseState(ids, columns[1], func(id int32, state []byte) {
		value, _ := new(big.Int).SetString(string(state), 16) // written by states
		s.addExcess(id, value)
	})
	return columns[2:]
}

// sparseState makes a column of each group's bytes, which may be none.
func sparseState(groups int, anyHas bool, appendState func(dst []byte, id int32) []byte) *vector.Vector {
	v := &vector.Vector{Type: vector.Of(vector.Binary), Len: groups, Offsets: make([]int32, groups+1)}
	if anyHas {
		v.Reset(v.Type)
		for id := range int32(groups) {
			v.Data = appendState(v.Data, id)
			v.EndRow()
		}
	}
	return v
}

func mergeSparseState(ids []int32, v *vector.Vector, merge func(id int32, state []byte)) {
	for row := 0; len(v.Data) > 0 && row < len(ids); row++ {
		if state := v.Bytes(row); len(state) > 0 {
			merge(ids[row], state)
		}
	}
}

func (s *exactSum) finish() (*vector.Vector, error) {
	t := s.call.Type()
	if result := s.finishNarrowSums(t); result != nil {
		return result, nil
	}
	result := vector.New(t)
	for id, count := range s.counts {
		if count == 0 {
			result.AppendNulls(1)
			continue
		}
		value, ok := vector.Scalar{}, false
		if sum, fits := s.sums[id].Int64(); fits && s.excess[int32(id)] == nil {
			value, ok = s.smallResult(t, sum, count)
		}
		if !ok {
			sum := s.sums[id].Big()
			if excess := s.excess[int32(id)]; excess != nil {
				sum.Add(sum, excess)
			}
			if value, ok = s.result(t, sum, count); !ok && s.call.Try {
				value = vector.NullOf(t)
			} else if !ok {
				return nil, fmt.Errorf("overflow: %s does not fit in %s; cast the values to a wider type first", s.call, t)
			}
		}
		result.Append(value)
	}
	return result, nil
}

// finishNarrowSums is finish for sums that all lie within 64 bits, in a type that holds any such. Otherwise it returns nil.
func (s *exactSum) finishNarrowSums(t *vector.Type) *vector.Vector {
	if s.call.Function != Sum || len(s.excess) > 0 || t.Kind != vector.Int64 && t.Storage() != vector.I128 {
		return nil
	}
	for id, sum := range s.sums {
		if _, fits := sum.Int64(); !fits || s.counts[id] == 0 {
			return nil
		}
	}
	if t.Kind != vector.Int64 {
		return viewOf(t, s.sums)
	}
	narrow := make([]int64, len(s.sums))
	for id, sum := range s.sums {
		narrow[id] = int64(sum.Lo)
	}
	return viewOf(t, narrow)
}

// smallResult is result for the usual sums, without math/big. It declines the others.
func (s *exactSum) smallResult(t *vector.Type, sum, count int64) (vector.Scalar, bool) {
	const exactInDouble = 1 << 53
	switch {
	case t.Kind == vector.Int64:
	case t.Kind == vector.Float64:
		return vector.Scalar{Type: t, Float: float64(sum) / float64(count)}, -exactInDouble < sum && sum < exactInDouble
	case t.Precision > 38 || sum <= -1e14 || sum >= 1e14:
		return vector.Scalar{}, false
	case s.call.Function == Avg:
		sum *= int64(math.Pow10(t.Scale - s.call.Arg.Type.Scale))
		half := count / 2
		if sum < 0 {
			half = -half
		}
		sum = (sum + half) / count
	}
	fits := t.Kind == vector.Int64 || t.Precision > 18 || max(sum, -sum) < int64(math.Pow10(t.Precision))
	return vector.Scalar{Type: t, Int: sum, Wide: vector.Int128From(sum)}, fits
}

func (s *exactSum) result(t *vector.Type, sum *big.Int, count int64) (vector.Scalar, bool) {
	switch {
	case t.Kind == vector.Int64:
		return vector.Int64Of(sum.Int64()), sum.IsInt64()
	case t.Kind == vector.Float64:
		exact := new(big.Float).SetInt(sum)
		mean, _ := new(big.Float).SetPrec(53).Quo(exact, new(big.Float).SetInt64(count)).Float64()
		return vector.Scalar{Type: t, Float: mean}, true
	case s.call.Function == Avg:
		roundedQuotient(sum.Mul(sum, vector.Pow10(t.Scale-s.call.Arg.Type.Scale)), count)
	}
	return vector.DecimalFromBig(t, sum)
}

// roundedQuotient divides in place. Halves round away from zero, as in Spark.
func roundedQuotient(n *big.Int, divisor int64) *big.Int {
	return n.Add(n, big.NewInt(int64(n.Sign())*(divisor/2))).Quo(n, big.NewInt(divisor))
}
