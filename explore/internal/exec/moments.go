package exec

import (
	"math"
	"math/bits"
	"slices"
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

func newMoments(call Call) *moments {
	return &moments{call: call, statistic: statisticNamed(call.Name)}
}

func (m *moments) grow(groups int) {
	m.counter.grow(groups)
	m.sums = lengthened(m.sums, groups*len(m.terms))
}

func (m *moments) memory() int64 {
	return m.counter.memory() + int64(cap(m.sums))*int64(unsafe.Sizeof(longSum{})) + m.bytes
}

func (m *moments) add(rows *groupedRows, values *vector.Vector) {
	rows.addCounts(m.counts)
	if len(m.counts) == 1 && values.Len >= manySquares && values.Type.Kind != vector.Struct && slices.Equal(m.terms, []monomial{{1, 0}, {2, 0}}) {
		addWithSquares(&m.sums[0], &m.sums[1], vector.Values[float64](values))
		m.bytes = m.sums[0].memory() + m.sums[1].memory()
		return
	}
	ys, xs := values, values
	if values.Type.Kind == vector.Struct {
		ys, xs = values.Children[0], values.Children[1]
	}
	y := vector.Values[float64](ys)
	for row, x := range vector.Values[float64](xs) {
		m.addTerms(rows.ids[row], &[2]factor{factorOf(x), factorOf(y[row])}, 1)
	}
}

func (m *moments) addRepeated(values *vector.Vector, times []int64) {
	m.counter.addRepeated(values, times)
	for row, x := range vector.Values[float64](values) {
		m.addTerms(0, &[2]factor{factorOf(x), factorOf(x)}, uint64(times[row]))
	}
}

func (m *moments) addTerms(id int32, factors *[2]factor, times uint64) {
	sums := m.of(id)
	for i := range sums {
		before := sums[i].memory()
		sums[i].addMonomial(m.terms[i], factors, times)
		m.bytes += sums[i].memory() - before
	}
}

// factor is a double, taken apart by splitFloat.
type factor struct {
	sign     int64 // 0 if it is not finite
	mantissa uint64
	exponent int
}

func factorOf(value float64) (f factor) {
	if isFinite(value) {
		f.sign, f.mantissa, f.exponent = splitFloat(value)
	}
	return f
}

func (s *longSum) addMonomial(term monomial, factors *[2]factor, times uint64) {
	first := &factors[1-min(term.x, 1)]
	words, used, sign, exponent := [5]uint64{first.mantissa}, 1, first.sign, first.exponent
	if times > 1 {
		words[1], words[0] = bits.Mul64(first.mantissa, times)
		used = 2
	}
	for i := 1; i < term.x+term.y; i++ {
		f := &factors[0]
		if i >= term.x {
			f = &factors[1]
		}
		sign, exponent = sign*f.sign, exponent+f.exponent
		var carry uint64
		for at := range used {
			high, low := bits.Mul64(words[at], f.mantissa)
			words[at], carry = bits.Add64(low, carry, 0)
			carry += high
		}
		if carry != 0 {
			words[used] = carry
			used++
		}
	}
	if sign == 0 {
		s.add(math.NaN())
	}
	for at := range used {
		s.addWord(sign, words[at], exponent+64*at)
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
	var sums powerSums
	for id, count := range m.counts {
		if count < m.fewest {
			result.SetNull(id)
			continue
		}
		sums.load(count, m.terms, m.of(int32(id)))
		value, defined := m.formula(&sums)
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
