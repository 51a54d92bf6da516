package vortexwrite

import (
	"math"
	"math/bits"
	"slices"

	"lakeglass/explore/internal/vector"
)

// Integers of every type are passed as int64, and u64 as its bits.

func widen(dst []int64, values []int32) {
	for i, value := range values {
		dst[i] = int64(value)
	}
}

// counts encodes offsets, lengths or indexes in the narrowest type that holds them.
func counts(values []int32) (ptype, *array) {
	wide := make([]int64, len(values))
	widen(wide, values)
	_, most := extremes(i64, wide)
	p := ptypeUpTo(int(most))
	return p, integers(p, wide, nil)
}

// integersWithNulls takes its NULLs from v. It overwrites their values with a
// neighbour's, which neither widens the range nor ends a run.
func integersWithNulls(p ptype, values []int64, v *vector.Vector) *array {
	if nullsIn(v) == 0 {
		return integers(p, values, nil)
	}
	var neighbour int64
	for row, value := range slices.Backward(values) {
		if v.Valid.Has(row) {
			neighbour = value
		}
	}
	for row := range values {
		if v.Valid.Has(row) {
			neighbour = values[row]
		}
		values[row] = neighbour
	}
	return integers(p, values, v.Valid)
}

func integers(p ptype, values []int64, valid vector.Bitmap) *array {
	if len(values) > 0 && len(valid) == 0 {
		if steady := sequence(p, values); steady != nil {
			return steady
		}
	}
	return smaller(packed(p, values, valid), runs(p, values, valid))
}

// sequence is nil unless the values are all equal, or rise by one step.
func sequence(p ptype, values []int64) *array {
	step := values[min(1, len(values)-1)] - values[0]
	for i := 1; i < len(values); i++ {
		if values[i]-values[i-1] != step || values[i] < values[i-1] {
			return nil
		}
	}
	first := integerScalar(p, values[0])
	if step == 0 {
		return leaf("vortex.constant", first)
	}
	// Readers multiply the step by the row in the type itself.
	if span := values[len(values)-1] - values[0]; values[0] < 0 && !p.signed() || uint64(span)>>(8*p.size()-1) != 0 {
		return nil
	}
	return parent("vortex.sequence", message{}.bytes(1, first).bytes(2, integerScalar(p, step)))
}

// runs is nil unless runs are four rows long, on average.
func runs(p ptype, values []int64, valid vector.Bitmap) *array {
	var ends []int32
	for row, value := range values {
		if next := row + 1; next == len(values) || values[next] != value || valid.Has(next) != valid.Has(row) {
			if ends = append(ends, int32(next)); len(ends) > len(values)/4 {
				return nil
			}
		}
	}
	if len(ends) == 0 {
		return nil
	}
	distinct, holes := make([]int64, len(ends)), vector.Vector{Len: len(ends)}
	for i, end := range ends {
		if distinct[i] = values[end-1]; !valid.Has(int(end - 1)) {
			holes.SetNull(i)
		}
	}
	q, encodedEnds := counts(ends)
	return parent("vortex.runend", numbers(int(q), len(ends)), encodedEnds, integers(p, distinct, holes.Valid))
}

func extremes(p ptype, values []int64) (least, most int64) {
	if len(values) == 0 {
		return 0, 0
	}
	var flip int64
	if !p.signed() {
		flip = math.MinInt64
	}
	least, most = math.MaxInt64, math.MinInt64
	for _, value := range values {
		least, most = min(least, value^flip), max(most, value^flip)
	}
	return least ^ flip, most ^ flip
}

const blockRows = 1024

// packed is the differences from the least value in as few bits as they need, or else the values themselves.
func packed(p ptype, values []int64, valid vector.Bitmap) *array {
	nulls := validity(&vector.Vector{Len: len(values), Valid: valid})
	base, most := extremes(p, values)
	width := max(bits.Len64(uint64(most-base)), 1)
	blocks := (len(values) + blockRows - 1) / blockRows
	if blocks*blockRows/8*width >= len(values)*p.size() {
		return leaf("vortex.primitive", narrow(values, p.size())).with(nulls)
	}
	if base > 0 && bits.Len64(uint64(most)) == width {
		base = 0
	}
	a := leaf("fastlanes.bitpacked", narrow(packLanes(values, base, width, 8*p.size()), p.size())).with(nulls)
	if a.metadata = numbers(width); base == 0 {
		return a
	}
	return parent("fastlanes.for", integerScalar(p, base), a)
}

// packLanes returns words of wordBits bits. FastLanes deals a block's values
// out to lanes, each a stream of bits, and interleaves the words of the lanes.
func packLanes(values []int64, base int64, width, wordBits int) []int64 {
	lanes := blockRows / wordBits
	var words []int64
	for block := range slices.Chunk(values, blockRows) {
		words = append(words, make([]int64, width*lanes)...)
		out := words[len(words)-width*lanes:]
		for turn := range wordBits {
			first := int(bits.Reverse8(uint8(turn/8))>>5)*16 + turn%8*128
			word, shift := turn*width/wordBits*lanes, turn*width%wordBits
			for lane, value := range block[min(first, len(block)):min(first+lanes, len(block))] {
				difference := uint64(value - base)
				out[word+lane] |= int64(difference << shift)
				if shift+width > wordBits {
					out[word+lanes+lane] |= int64(difference >> (wordBits - shift))
				}
			}
		}
	}
	return words
}

// narrow returns the low size bytes of each value.
func narrow(values []int64, size int) []byte {
	data := vector.BytesOf(values)
	if size == 8 {
		return data
	}
	out := make([]byte, len(values)*size+4)
	for i := range values {
		*(*[4]byte)(out[i*size:]) = [4]byte(data[8*i:])
	}
	return out[:len(values)*size]
}
