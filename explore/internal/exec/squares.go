package exec

import (
	"math"
	"slices"
)

const (
	// manySquares is how many values repay going through the bins.
	manySquares = 256
	// A mantissa is cut in two, so that the sums of its parts' products over this many values fit in a word.
	lowMantissaBits = 27
	squaresAtOnce   = 1024
)

// squareBin sums the mantissas of values with one exponent, and the three parts of their squares.
type squareBin struct {
	exponent          uint64 // as stored
	sum               int64
	high, middle, low uint64
}

// addWithSquares adds values to one sum and their squares to another, exactly.
func addWithSquares(sum, squares *longSum, values []float64) {
	const notFinite = 0x7ff
	var bins [64]squareBin
	empty := func(b *squareBin) {
		exponent := max(int(b.exponent), 1) - 1075
		if b.exponent == notFinite {
			sum.add(math.NaN())
			squares.add(math.NaN())
		} else if b.high|b.low != 0 {
			sum.addWord(b.sum>>63|1, uint64(max(b.sum, -b.sum)), exponent)
			squares.addWord(1, b.high, 2*exponent+2*lowMantissaBits)
			squares.addWord(1, b.middle, 2*exponent+lowMantissaBits+1)
			squares.addWord(1, b.low, 2*exponent)
		}
		*b = squareBin{}
	}
	for part := range slices.Chunk(values, squaresAtOnce) {
		for _, value := range part {
			word := math.Float64bits(value)
			exponent, sign := word>>52&notFinite, int64(word)>>63
			b := &bins[exponent%uint64(len(bins))]
			if b.exponent != exponent {
				empty(b)
				b.exponent = exponent
			}
			mantissa := word&(1<<52-1) | min(exponent, 1)<<52
			high, low := mantissa>>lowMantissaBits, mantissa&(1<<lowMantissaBits-1)
			b.sum += int64(mantissa) ^ sign - sign
			b.high, b.middle, b.low = b.high+high*high, b.middle+high*low, b.low+low*low
		}
		for i := range bins {
			empty(&bins[i])
		}
	}
}
