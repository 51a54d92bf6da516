package kernel

// Number lists the types that arithmetic runs in. Integers wrap: the caller
// proves with Magnitude that they will not.
type Number interface{ int64 | float32 | float64 }

// Magnitude returns a number that no value exceeds in absolute value, and that is at most twice too large.
func Magnitude(values []int64) uint64 {
	var all int64
	if SIMD {
		all, values = magnitudeSIMD(values)
	}
	for ; len(values) >= 8; values = values[8:] {
		v := (*[8]int64)(values)
		all |= (v[0] ^ v[0]>>63) | (v[1] ^ v[1]>>63) | (v[2] ^ v[2]>>63) | (v[3] ^ v[3]>>63) |
			(v[4] ^ v[4]>>63) | (v[5] ^ v[5]>>63) | (v[6] ^ v[6]>>63) | (v[7] ^ v[7]>>63)
	}
	for _, v := range values {
		all |= v ^ v>>63
	}
	return uint64(all) + 1
}

// Add writes a + b.
func Add[T Number](dst, a, b []T) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		d, x, y := (*[8]T)(dst[i:]), (*[8]T)(a[i:]), (*[8]T)(b[i:])
		d[0], d[1], d[2], d[3] = x[0]+y[0], x[1]+y[1], x[2]+y[2], x[3]+y[3]
		d[4], d[5], d[6], d[7] = x[4]+y[4], x[5]+y[5], x[6]+y[6], x[7]+y[7]
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] + b[i]
	}
}

// Subtract writes a - b.
func Subtract[T Number](dst, a, b []T) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		d, x, y := (*[8]T)(dst[i:]), (*[8]T)(a[i:]), (*[8]T)(b[i:])
		d[0], d[1], d[2], d[3] = x[0]-y[0], x[1]-y[1], x[2]-y[2], x[3]-y[3]
		d[4], d[5], d[6], d[7] = x[4]-y[4], x[5]-y[5], x[6]-y[6], x[7]-y[7]
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] - b[i]
	}
}

// Multiply writes a * b.
func Multiply[T Number](dst, a, b []T) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		d, x, y := (*[8]T)(dst[i:]), (*[8]T)(a[i:]), (*[8]T)(b[i:])
		d[0], d[1], d[2], d[3] = x[0]*y[0], x[1]*y[1], x[2]*y[2], x[3]*y[3]
		d[4], d[5], d[6], d[7] = x[4]*y[4], x[5]*y[5], x[6]*y[6], x[7]*y[7]
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] * b[i]
	}
}

// MultiplyCoded writes a * dict[codes], which saves flattening the coded operand.
func MultiplyCoded(dst, a, dict []int64, codes []int32) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		d, x, c := (*[8]int64)(dst[i:]), (*[8]int64)(a[i:]), (*[8]int32)(codes[i:])
		d[0], d[1], d[2], d[3] = x[0]*dict[c[0]], x[1]*dict[c[1]], x[2]*dict[c[2]], x[3]*dict[c[3]]
		d[4], d[5], d[6], d[7] = x[4]*dict[c[4]], x[5]*dict[c[5]], x[6]*dict[c[6]], x[7]*dict[c[7]]
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] * dict[codes[i]]
	}
}

// MultiplyBy writes a * factor.
func MultiplyBy(dst, a []int64, factor int64) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		d, x := (*[8]int64)(dst[i:]), (*[8]int64)(a[i:])
		d[0], d[1], d[2], d[3] = x[0]*factor, x[1]*factor, x[2]*factor, x[3]*factor
		d[4], d[5], d[6], d[7] = x[4]*factor, x[5]*factor, x[6]*factor, x[7]*factor
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] * factor
	}
}

// Divide writes a / b and reports whether any divisor was zero.
func Divide(dst, a, b []float64) (byZero bool) {
	var zero uint8
	i := 0
	for ; i+4 <= len(dst); i += 4 {
		d, x, y := (*[4]float64)(dst[i:]), (*[4]float64)(a[i:]), (*[4]float64)(b[i:])
		zero |= OneIf(y[0] == 0) | OneIf(y[1] == 0) | OneIf(y[2] == 0) | OneIf(y[3] == 0)
		d[0], d[1], d[2], d[3] = x[0]/y[0], x[1]/y[1], x[2]/y[2], x[3]/y[3]
	}
	for ; i < len(dst); i++ {
		zero |= OneIf(b[i] == 0)
		dst[i] = a[i] / b[i]
	}
	return zero != 0
}

// ConvertNumbers converts each value as Go does.
func ConvertNumbers[D, S int32 | Number](dst []D, src []S) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		d, s := (*[8]D)(dst[i:]), (*[8]S)(src[i:])
		d[0], d[1], d[2], d[3] = D(s[0]), D(s[1]), D(s[2]), D(s[3])
		d[4], d[5], d[6], d[7] = D(s[4]), D(s[5]), D(s[6]), D(s[7])
	}
	for ; i < len(dst); i++ {
		dst[i] = D(src[i])
	}
}

// ExtendTo128 writes each value as two words, the low one first.
func ExtendTo128(dst, src []int64) {
	for ; len(src) >= 4; dst, src = dst[8:], src[4:] {
		d, s := (*[8]int64)(dst), (*[4]int64)(src)
		d[0], d[1], d[2], d[3] = s[0], s[0]>>63, s[1], s[1]>>63
		d[4], d[5], d[6], d[7] = s[2], s[2]>>63, s[3], s[3]>>63
	}
	for i, v := range src {
		dst[2*i], dst[2*i+1] = v, v>>63
	}
}

// NarrowFrom128 is the inverse of ExtendTo128, and reports whether every value fitted.
func NarrowFrom128(dst, src []int64) bool {
	var lost int64
	for ; len(dst) >= 4; dst, src = dst[4:], src[8:] {
		d, s := (*[4]int64)(dst), (*[8]int64)(src)
		lost |= (s[1] ^ s[0]>>63) | (s[3] ^ s[2]>>63) | (s[5] ^ s[4]>>63) | (s[7] ^ s[6]>>63)
		d[0], d[1], d[2], d[3] = s[0], s[2], s[4], s[6]
	}
	for i := range dst {
		lost |= src[2*i+1] ^ src[2*i]>>63
		dst[i] = src[2*i]
	}
	return lost == 0
}
