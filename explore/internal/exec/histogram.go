package exec

import (
	"math/bits"
	"unsafe"

	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// bin counts the values that agree in all but a histogram's ignored bits. It keeps the least of them.
type bin struct {
	digit uint64
	count int64
}

// histogram is how often each value occurs. Held to a number of bins, it ignores
// the fewest low bits that leave no more than that. This depends on the values
// alone, where the usual quantile sketches also depend on their order.
type histogram struct {
	bins     []bin
	settleAt int
	largest  uint64
	ignored  int
}

func (h *histogram) memory() int64 { return int64(cap(h.bins)) * int64(unsafe.Sizeof(bin{})) }

// add takes the most bins to keep, or 0 for no limit.
func (h *histogram) add(b bin, most int) {
	h.largest = max(h.largest, b.digit)
	if h.bins = append(h.bins, b); len(h.bins) > h.settleAt+16 {
		h.settle(most)
	}
}

// settle sorts the bins and joins those of one value.
func (h *histogram) settle(most int) {
	before := len(h.bins)
	sortBins(h.bins)
	if most > 0 && before > most {
		// Neighbours fall in one bin once the highest bit in which they differ is ignored.
		var differAt [65]int
		for i := 1; i < before; i++ {
			differAt[bits.Len64(h.bins[i].digit^h.bins[i-1].digit)]++
		}
		needed := 0
		for left := before - differAt[0]; left > most; left -= differAt[needed] {
			needed++
		}
		h.ignored = max(h.ignored, needed)
	}
	joined := h.bins[:min(1, before)]
	for _, b := range h.bins[len(joined):] {
		if last := &joined[len(joined)-1]; (last.digit^b.digit)>>h.ignored == 0 {
			last.count += b.count
		} else {
			joined = append(joined, b)
		}
	}
	h.bins, h.settleAt = joined, 2*len(joined)
}

func (h *histogram) encode(w *wire.Writer) {
	w.Int(h.ignored)
	w.Int64(int64(h.largest))
	w.Bytes(vector.BytesOf(unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(h.bins))), 2*len(h.bins))))
}

// merge adds what encode wrote.
func (h *histogram) merge(r *wire.Reader, most int) {
	h.ignored, h.largest = max(h.ignored, r.Int()), max(h.largest, uint64(r.Int64()))
	for words := vector.View[uint64](r.Bytes()); len(words) > 0; words = words[2:] {
		h.add(bin{words[0], int64(words[1])}, most)
	}
}

// sortBins is a radix sort from the highest bit that varies. Unlike radixSort, it needs no second array.
func sortBins(bins []bin) {
	if len(bins) <= 48 {
		for i := 1; i < len(bins); i++ {
			for j := i; j > 0 && bins[j].digit < bins[j-1].digit; j-- {
				bins[j], bins[j-1] = bins[j-1], bins[j]
			}
		}
		return
	}
	var varying uint64
	for _, b := range bins {
		varying |= b.digit ^ bins[0].digit
	}
	shift := max(bits.Len64(varying)-8, 0)
	var next, ends [256]int
	for _, b := range bins {
		ends[uint8(b.digit>>shift)]++
	}
	for i := 1; i < len(ends); i++ {
		next[i] = ends[i-1]
		ends[i] += next[i]
	}
	start := 0
	for i, end := range &ends {
		for next[i] < end {
			home := &next[uint8(bins[next[i]].digit>>shift)]
			bins[next[i]], bins[*home] = bins[*home], bins[next[i]]
			*home++
		}
		if shift > 0 && end-start > 1 {
			sortBins(bins[start:end])
		}
		start = end
	}
}
