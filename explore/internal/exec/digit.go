package exec

import (
	"math"

	"lakeglass/explore/internal/vector"
)

const signBit = 1 << 63

// hasDigit reports whether one unsigned word can stand for each value, in order.
func hasDigit(t *vector.Type) bool { return t.Storage() <= vector.F64 }

// digits writes the word of each row of a flat vector. All NaNs get the largest.
// The zeros get one word unless apart is set, when -0 comes first.
func digits(dst []uint64, v *vector.Vector, apart bool) []uint64 {
	dst = vector.Resized(dst, v.Len)
	switch v.Type.Storage() {
	case vector.Bits8:
		for i, value := range vector.Values[uint8](v) {
			dst[i] = uint64(value) ^ signBit
		}
	case vector.I32:
		for i, value := range vector.Values[int32](v) {
			dst[i] = uint64(value) ^ signBit
		}
	case vector.I64:
		for i, value := range vector.Values[uint64](v) {
			dst[i] = value ^ signBit
		}
	case vector.U64:
		copy(dst, vector.Values[uint64](v))
	case vector.F32:
		for i, value := range vector.Values[float32](v) {
			dst[i] = floatDigit(float64(value), apart)
		}
	case vector.F64:
		for i, value := range vector.Values[float64](v) {
			dst[i] = floatDigit(value, apart)
		}
	}
	return dst
}

func floatDigit(value float64, apart bool) uint64 {
	if math.IsNaN(value) {
		return math.MaxUint64
	}
	if value == 0 && !apart {
		return signBit
	}
	word := math.Float64bits(value)
	return word ^ (uint64(int64(word)>>63) | signBit)
}

// fromDigit is the inverse of digits.
func fromDigit(t *vector.Type, digit uint64) vector.Scalar {
	s := vector.Scalar{Type: t, Int: int64(digit ^ signBit)}
	switch {
	case t.Storage() == vector.U64:
		s.Int = int64(digit)
	case !t.IsFloat():
	case digit == math.MaxUint64:
		s.Float = math.NaN()
	case digit >= signBit:
		s.Float = math.Float64frombits(digit ^ signBit)
	default:
		s.Float = math.Float64frombits(^digit)
	}
	return s
}
