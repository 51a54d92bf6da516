package kernel

// CountByGroups adds each group's number of rows to counts.
func CountByGroups(counts []int64, ids []int32) {
	for ; len(ids) >= 4; ids = ids[4:] {
		g := (*[4]int32)(ids)
		counts[g[0]]++
		counts[g[1]]++
		counts[g[2]]++
		counts[g[3]]++
	}
	for _, id := range ids {
		counts[id]++
	}
}

// SumHalves returns the sum of fewer than 2^31 values as high*2^32 + low.
func SumHalves[T int32 | int64](values []T) (high, low int64) {
	var wrapped int64
	for ; len(values) >= 4; values = values[4:] {
		v := (*[4]T)(values)
		a, b, c, d := int64(v[0]), int64(v[1]), int64(v[2]), int64(v[3])
		high, wrapped = high+a>>32+b>>32+c>>32+d>>32, wrapped+a+b+c+d
	}
	for _, v := range values {
		high, wrapped = high+int64(v)>>32, wrapped+int64(v)
	}
	return high, wrapped - high<<32
}

// MarkChanges sets the marks of the rows whose value is not that of the row before, and leaves the others.
func MarkChanges[T int32 | int64](marks []uint8, values []T) {
	values = values[:len(marks)]
	for i := 1; i < len(values); i++ {
		marks[i] |= OneIf(values[i] != values[i-1])
	}
}
