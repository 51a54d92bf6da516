package exec

import (
	"math/bits"
	"sync"

	"lakeglass/explore/internal/vector"
)

// manyBins is how many make it worth clearing sortManyBins's tables.
const manyBins = 2048

var spareBins = sync.Pool{New: func() any { return new([]bin) }}

// mergeBins makes one run of the two that meet at a place.
func mergeBins(bins []bin, middle int) {
	if middle == 0 || middle == len(bins) || bins[middle-1].digit <= bins[middle].digit {
		return
	}
	spare := spareBins.Get().(*[]bin)
	defer spareBins.Put(spare)
	*spare = append((*spare)[:0], bins[middle:]...)
	second, i := *spare, middle-1
	for j := len(second) - 1; j >= 0; j-- {
		b := second[j]
		for ; i >= 0 && bins[i].digit > b.digit; i-- {
			bins[i+j+1] = bins[i]
		}
		bins[i+j+1] = b
	}
}

// sortManyBins sorts by all but the ignored bits, from the lowest of the others.
func sortManyBins(bins []bin, ignored int) {
	const widest = 11
	low, high, falls := bins[0].digit, bins[0].digit, false
	for _, b := range bins {
		falls = falls || b.digit < high
		low, high = min(low, b.digit), max(high, b.digit)
	}
	low = low >> ignored << ignored
	varying := bits.Len64((high - low) >> ignored)
	if !falls || varying == 0 {
		return
	}
	spare := spareBins.Get().(*[]bin)
	defer spareBins.Put(spare)
	*spare = vector.Resized(*spare, len(bins))
	from, to, passes := bins, *spare, (varying+widest-1)/widest
	width := (varying + passes - 1) / passes
	for pass := range passes {
		var places [1 << widest]int
		shift, mask := uint(ignored+pass*width)&63, uint64(1<<width-1)&(1<<widest-1)
		for _, b := range from {
			places[(b.digit-low)>>shift&mask]++
		}
		for key, place := 0, 0; key <= int(mask); key++ {
			places[key], place = place, place+places[key]
		}
		for _, b := range from {
			place := &places[(b.digit-low)>>shift&mask]
			to[*place] = b
			*place++
		}
		from, to = to, from
	}
	if passes%2 == 1 {
		copy(bins, from)
	}
}

// sortBins is a radix sort from the highest bit that varies. It needs no second array.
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
