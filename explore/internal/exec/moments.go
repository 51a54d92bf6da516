package exec

import (
	"math/bits"
	"unsafe"

	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// moments keeps the exact sums of powers of x and y that a statistic is a formula of.
// With nothing rounded on the way, the textbook formulas suffer no cancellation.
type moments struct {
	call Call
	statistic
	counter
	sums  []longSum // a group's terms lie together
	bytes int64
}

// monomial is a power of x times a power of y, of degree 4 at most.
type monomial struct{ x, y int }

func newMoments(call Call) *moments { return &moments{call: call, statistic: statisticNamed(call.Name)} }

func (m *moments) grow(groups int) {
	m.counter.grow(groups)
	m.sums = lengthened(m.sums, groups*len(m.terms))
}

func (m *moments) memory() int64 {
	return m.counter.memory() + int64(cap(m.sums))*int64(unsafe.Sizeof(longSum{})) + m.bytes
}

func (m *moments) add(rows *groupedRows, values *vector.Vector) {
	rows.addCounts(m.counts)
	x, y := values, values
	if values.Type.Kind == vector.Struct {
		y, x = values.Children[0], values.Children[1]
	}
	xs, ys := vector.Values[float64](x), vector.Values[float64](y)
	for i, term := range m.terms {
		for row, id := range rows.ids {
			sum := &m.sums[int(id)*len(m.terms)+i]
			before := sum.memory()
			sum.addMonomial(term, xs[row], ys[row])
			m.bytes += sum.memory() - before
		}
	}
}

func (s *longSum) addMonomial(term monomial, x, y float64) {
	words, used, sign, exponent := [4]uint64{1}, 1, int64(1), 0
	for i := range term.x + term.y {
		factor := x
		if i >= term.x {
			factor = y
		}
		if !isFinite(factor) {
			s.add(factor)
			return
		}
		factorSign, mantissa, shift := splitFloat(factor)
		sign, exponent = sign*factorSign, exponent+shift
		var carry uint64
		for at, word := range words[:used] {
			high, low := bits.Mul64(word, mantissa)
			words[at], carry = bits.Add64(low, carry, 0)
			carry += high
		}
		if carry != 0 {
			words[used] = carry
			used++
		}
	}
	for at, word := range words[:used] {
		s.addWord(sign, word, exponent+64*at)
	}
}

func (m *moments) of(id int32) []longSum { return m.sums[int(id)*len(m.terms):][:len(m.terms)] }

func (m *moments) states() []*vector.Vector {
	return append(m.counter.states(), sparseState(len(m.counts), true, func(dst []byte, id int32) []byte {
		w := wire.Writer{Data: dst}
		for _, sum := range m.of(id) {
			sum.encode(&w)
		}
		return w.Data
	}))
}

func (m *moments) merge(ids []int32, columns []*vector.Vector) []*vector.Vector {
	columns = m.counter.merge(ids, columns)
	mergeSparseState(ids, columns[0], func(id int32, state []byte) {
		r, sums := wire.Reader{Data: state}, m.of(id)
		for i := range sums {
			m.bytes -= sums[i].memory()
			sums[i].merge(&r)
			m.bytes += sums[i].memory()
		}
	})
	return columns[1:]
}

func (m *moments) finish() (*vector.Vector, error) {
	result := new(vector.Vector).Alloc(vector.Of(vector.Float64), len(m.counts))
	values := vector.Values[float64](result)
	for id, count := range m.counts {
		if count < m.fewest {
			result.SetNull(id)
			continue
		}
		value, defined := m.formula(newPowerSums(count, m.terms, m.of(int32(id))))
		switch {
		case defined:
			values[id] = value.round()
		case m.call.Name == "corr":
			return nil, errConstantInCorrelation
		default:
			result.SetNull(id)
		}
	}
	return result, nil
}
