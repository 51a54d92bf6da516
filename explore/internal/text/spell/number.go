// Package spell writes single values as text. Columns, variants and geometries
// all use it, so that a value reads the same wherever it lies.
//
// Every function appends to dst and returns it.
package spell

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"

	"lakeglass/explore/internal/vector"
)

// Float writes the fewest digits that read back as the same float of 32 or 64
// bits. As in JavaScript, an exponent appears below 1e-6 and from 1e21.
func Float(dst []byte, f float64, bitSize int) []byte {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	}
	plain := size >= 1e-6 && size < 1e21
	if bitSize == 32 {
		plain = float32(size) >= 1e-6 && float32(size) < 1e21
	}
	if plain || size == 0 {
		return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
	}
	dst = strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	if n := len(dst); dst[n-4] == 'e' && dst[n-2] == '0' {
		return append(dst[:n-2], dst[n-1]) // e-07 becomes e-7
	}
	return dst
}

// JSONFloat is Float, with quotes around the values that JSON has no number for.
// Negative zero gets a fraction, because many parsers take -0 for the integer 0.
func JSONFloat(dst []byte, f float64, bitSize int) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return append(Float(append(dst, '"'), f, bitSize), '"')
	}
	if f == 0 && math.Signbit(f) {
		return append(dst, "-0.0"...)
	}
	return Float(dst, f, bitSize)
}

// Decimal writes unscaled / 10^scale with exactly scale digits after the point.
func Decimal(dst []byte, unscaled vector.Int128, scale int) []byte {
	if unscaled.Hi < 0 {
		dst, unscaled = append(dst, '-'), unscaled.Neg()
	}
	start := len(dst)
	if unscaled.Hi == 0 {
		dst = strconv.AppendUint(dst, unscaled.Lo, 10)
	} else {
		// The magnitude is at most 2^127, so the quotient fits 64 bits.
		high, low := bits.Div64(uint64(unscaled.Hi), unscaled.Lo, 1e19)
		dst = padded(strconv.AppendUint(dst, high, 10), low, 19)
	}
	return placePoint(dst, start, scale)
}

// BigDecimal is Decimal for values of any size.
func BigDecimal(dst []byte, unscaled *big.Int, scale int) []byte {
	start := len(dst)
	if unscaled.Sign() < 0 {
		start++
	}
	return placePoint(unscaled.Append(dst, 10), start, scale)
}

// placePoint scales the digits in dst[start:].
func placePoint(dst []byte, start, scale int) []byte {
	if scale <= 0 {
		for ; scale < 0 && dst[start] != '0'; scale++ {
			dst = append(dst, '0')
		}
		return dst
	}
	digits := len(dst) - start
	if zeros := scale + 1 - digits; zeros > 0 {
		dst = slices.Grow(dst, zeros+1)[:len(dst)+zeros]
		copy(dst[start+zeros:], dst[start:start+digits])
		for i := range zeros {
			dst[start+i] = '0'
		}
	}
	point := len(dst) - scale
	dst = append(dst, 0)
	copy(dst[point+1:], dst[point:])
	dst[point] = '.'
	return dst
}

// padded writes the last width digits of v, at most 19, with leading zeros.
func padded(dst []byte, v uint64, width int) []byte {
	dst = append(dst, "0000000000000000000"[:width]...)
	for i := len(dst) - 1; v != 0 && width > 0; i, width = i-1, width-1 {
		dst[i] += byte(v % 10)
		v /= 10
	}
	return dst
}
