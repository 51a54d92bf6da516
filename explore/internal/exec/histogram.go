package exec

import (
	"math/bits"
	"slices"
	"unsafe"

	"lakeglass/explore/internal/kernel"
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
	bins []bin
	// settled is how many of the first bins are in order and joined.
	settled int
	largest uint64
	ignored int
}

func (h *histogram) memory() int64 { return int64(cap(h.bins)) * int64(unsafe.Sizeof(bin{})) }

// add takes the most bins to keep, or 0 for no limit.
func (h *histogram) add(b bin, most int) {
	h.largest = max(h.largest, b.digit)
	if h.bins = append(h.bins, b); len(h.bins) > 2*h.settled+16 {
		h.settle(most)
	}
}

// addEach is add for values that occur once each.
func (h *histogram) addEach(digits []uint64, most int) {
	_, largest := kernel.Bounds(digits)
	h.largest = max(h.largest, largest)
	for some := range slices.Chunk(digits, manyBins) {
		first := len(h.bins)
		if first+len(some) > cap(h.bins) {
			// There is then room until the next settling.
			h.bins = append(make([]bin, 0, max(first, 2*h.settled+16)+len(some)), h.bins...)
		}
		h.bins = h.bins[:first+len(some)]
		added := h.bins[first:]
		for i, digit := range some {
			added[i] = bin{digit, 1}
		}
		if len(h.bins) > 2*h.settled+16 {
			h.settle(most)
		}
	}
}

// settle sorts the bins and joins those of one value.
func (h *histogram) settle(most int) {
	bins := h.bins
	if len(bins) == 0 {
		return
	}
	if len(bins)-h.settled < manyBins {
		sortBins(bins[h.settled:])
	} else {
		sortManyBins(bins[h.settled:], h.ignored)
	}
	mergeBins(bins, h.settled)
	if most > 0 && len(bins) > most {
		// Neighbours fall in one bin once the highest bit in which they differ is ignored.
		var differAt [65]int
		for i := 1; i < len(bins); i++ {
			differAt[bits.Len64(bins[i].digit^bins[i-1].digit)]++
		}
		needed := 0
		for left := len(bins) - differAt[0]; left > most || needed < h.ignored; left -= differAt[needed] {
			needed++
		}
		h.ignored = needed
	}
	last, ignored := 0, uint(h.ignored)
	for _, b := range bins[1:] {
		if kept := &bins[last]; (kept.digit^b.digit)>>ignored == 0 {
			kept.digit, kept.count = min(kept.digit, b.digit), kept.count+b.count
		} else {
			last++
			bins[last] = b
		}
	}
	h.bins, h.settled = bins[:last+1], last+1
}

func (h *histogram) encode(w *wire.Writer) {
	w.Int(h.ignored)
	w.Int64(int64(h.largest))
	w.Bytes(vector.BytesOf(unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(h.bins))), 2*len(h.bins))))
}

// merge adds what encode wrote.
func (h *histogram) merge(r *wire.Reader, most int) {
	h.ignored, h.largest = max(h.ignored, r.Int()), max(h.largest, uint64(r.Int64()))
	words := vector.View[uint64](r.Bytes())
	if h.bins = append(h.bins, unsafe.Slice((*bin)(unsafe.Pointer(unsafe.SliceData(words))), len(words)/2)...); len(h.bins) > h.settled/4*5+16 {
		h.settle(most)
	}
}
