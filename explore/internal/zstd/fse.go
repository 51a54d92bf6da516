package zstd

import (
	"math/bits"
	"unsafe"
)

const maxAccuracy = 9

// fseTable decodes finite state entropy: each state gives a value and says how to reach the next state.
type fseTable struct {
	states   [1 << maxAccuracy]fseState
	accuracy int // the bits of a state
	ready    bool
}

// The value of a state is base plus extraBits of input. The state after it is next plus nextBits of input.
type fseState struct {
	base, extraMask              uint32
	next, nextMask               uint16
	extraBits, nextBits, allBits uint8
}

func (t *fseTable) at(state int) *fseState { return &t.states[state&(len(t.states)-1)] }

func (t *fseTable) indexOf(s *fseState) int {
	return int((uintptr(unsafe.Pointer(s)) - uintptr(unsafe.Pointer(&t.states))) / unsafe.Sizeof(*s))
}

func (s *fseState) value(input uint64) int { return int(s.base) + int(input&uint64(s.extraMask)) }

func (s *fseState) successor(input uint64) int { return int(s.next) + int(input&uint64(s.nextMask)) }

// alphabet is the symbols of one kind of table.
type alphabet struct {
	symbols     []fseState // as states that lead to state 0
	maxAccuracy int
	predefined  fseTable
}

// newAlphabet makes symbols that cover the values from first on, without gaps.
func newAlphabet(first uint32, extraBits []uint8, maxAccuracy int) *alphabet {
	a := &alphabet{maxAccuracy: maxAccuracy}
	for _, extra := range extraBits {
		a.symbols = append(a.symbols, fseState{base: first, extraMask: 1<<extra - 1, extraBits: extra, allBits: extra})
		first += 1 << extra
	}
	return a
}

func (a *alphabet) withDefault(accuracy int, counts ...int16) *alphabet {
	a.predefined.build(a, counts, accuracy)
	return a
}

// rare is the count of a symbol whose probability is below one state's worth.
const rare = -1

// build fills the table from counts that add up to its size.
func (t *fseTable) build(a *alphabet, counts []int16, accuracy int) {
	var symbolOf [1 << maxAccuracy]uint8
	var seen [64]uint16
	size := 1 << accuracy
	common := size
	for symbol, count := range counts {
		if seen[symbol] = uint16(count); count == rare {
			common--
			symbolOf[common], seen[symbol] = uint8(symbol), 1
		}
	}
	at, step := 0, size>>1+size>>3+3
	for symbol, count := range counts {
		for ; count > 0; count-- {
			symbolOf[at] = uint8(symbol)
			for at = (at + step) & (size - 1); at >= common; {
				at = (at + step) & (size - 1)
			}
		}
	}
	for i, symbol := range symbolOf[:size] {
		state, n := &t.states[i], seen[symbol&63]
		*state = a.symbols[symbol]
		seen[symbol&63]++
		state.nextBits = uint8(accuracy + 1 - bits.Len16(n))
		state.next, state.nextMask = n<<(state.nextBits&15)-uint16(size), 1<<(state.nextBits&15)-1
		state.allBits += state.nextBits
	}
	t.accuracy, t.ready = accuracy, true
}

// readTable builds t from the description in the input from at, and returns where that ends, or -1.
func (d *decoder) readTable(t *fseTable, a *alphabet, at, end int) int {
	if at >= end {
		return -1
	}
	accuracy, bit := int(d.input[at]&15)+5, 8*at+4
	if accuracy > a.maxAccuracy {
		return -1
	}
	var counts [64]int16
	symbols := 0
	for left := 1 << accuracy; left > 0; symbols++ {
		if symbols >= len(a.symbols) || bit > 8*end {
			return -1
		}
		// Values run from 0 to left+1. The smallest of them are spelled with a bit less.
		width := bits.Len(uint(left + 1))
		short, half := 1<<width-left-2, 1<<(width-1)
		value := int(d.above(bit)) & (2*half - 1)
		switch {
		case value&(half-1) < short:
			value, width = value&(half-1), width-1
		case value >= half:
			value -= short
		}
		count := value - 1
		counts[symbols], left, bit = int16(count), left-max(count, -count), bit+width
		for more := count == 0; more && bit <= 8*end; bit += 2 {
			zeros := int(d.above(bit) & 3)
			symbols, more = symbols+zeros, zeros == 3
		}
	}
	if bit > 8*end {
		return -1
	}
	t.build(a, counts[:symbols], accuracy)
	return (bit + 7) >> 3
}

// streamTop returns the position above the first bit of the backward stream in the input from start to end, or -1.
func (d *decoder) streamTop(start, end int) int {
	if end <= start || d.input[end-1] == 0 {
		return -1
	}
	return 8*(end-1) + bits.Len8(d.input[end-1]) - 1
}

func lowBits(value uint64, count uint8) int { return int(value & (1<<(count&63) - 1)) }
