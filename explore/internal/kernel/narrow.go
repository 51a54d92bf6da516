package kernel

// Narrow lists the types that hold an integer's distance from a base.
type Narrow interface{ uint8 | uint16 | uint32 }

// Shrink writes how far each value lies above base, which must fit.
func Shrink[N Narrow, T int32 | int64](dst []N, values []T, base T) {
	i := 0
	for ; i+4 <= len(values); i += 4 {
		d, v := (*[4]N)(dst[i:]), (*[4]T)(values[i:])
		d[0], d[1], d[2], d[3] = N(v[0]-base), N(v[1]-base), N(v[2]-base), N(v[3]-base)
	}
	for ; i < len(values); i++ {
		dst[i] = N(values[i] - base)
	}
}

// Widen is the inverse of Shrink.
func Widen[N Narrow, T int32 | int64](dst []T, distances []N, base T) {
	distances = distances[:len(dst)]
	i := 0
	if SIMD {
		i = widenSIMD(dst, distances, base)
	}
	for ; i+4 <= len(dst); i += 4 {
		d, v := (*[4]T)(dst[i:]), (*[4]N)(distances[i:])
		d[0], d[1], d[2], d[3] = T(v[0])+base, T(v[1])+base, T(v[2])+base, T(v[3])+base
	}
	for ; i < len(dst); i++ {
		dst[i] = T(distances[i]) + base
	}
}

// WidenRows is Widen for some rows.
func WidenRows[N Narrow, T int32 | int64](dst []T, distances []N, base T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = T(distances[row]) + base
	}
}
