package kernel

// FewGroups is the most groups that the ...ByFewGroups kernels take. A byte
// indexes their tables, which spares the bounds checks.
const FewGroups = 256

// CombineCodes sets dst to high*base + low. Dst may be high.
func CombineCodes(dst, high, low []int32, base int32) {
	done := 0
	if SIMD {
		done = combineCodesSIMD(dst, high, low, base)
	}
	for i := done; i < len(low); i++ {
		dst[i] = high[i]*base + low[i]
	}
}

// LookupGroups sets ids to the table's entry for each code, and reports whether none was negative.
func LookupGroups(ids, table, codes []int32) bool {
	var all int32
	i := 0
	for ; i+8 <= len(codes); i += 8 {
		d, c := (*[8]int32)(ids[i:]), (*[8]int32)(codes[i:])
		g0, g1, g2, g3 := table[c[0]], table[c[1]], table[c[2]], table[c[3]]
		g4, g5, g6, g7 := table[c[4]], table[c[5]], table[c[6]], table[c[7]]
		d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7] = g0, g1, g2, g3, g4, g5, g6, g7
		all |= g0 | g1 | g2 | g3 | g4 | g5 | g6 | g7
	}
	for ; i < len(codes); i++ {
		ids[i] = table[codes[i]]
		all |= ids[i]
	}
	return all >= 0
}

// CountByFewGroups adds each group's number of rows to counts.
func CountByFewGroups(counts *[FewGroups]int64, ids []int32) {
	i := 0
	for ; i+8 <= len(ids); i += 8 {
		g := (*[8]int32)(ids[i:])
		counts[uint8(g[0])]++
		counts[uint8(g[1])]++
		counts[uint8(g[2])]++
		counts[uint8(g[3])]++
		counts[uint8(g[4])]++
		counts[uint8(g[5])]++
		counts[uint8(g[6])]++
		counts[uint8(g[7])]++
	}
	for ; i < len(ids); i++ {
		counts[uint8(ids[i])]++
	}
}

// SumByFewGroups adds up to 8192 values to their groups' sums, which start at
// zero. It reports whether all were small enough that no sum can have wrapped.
func SumByFewGroups(sums *[FewGroups]int64, ids []int32, values []int64) bool {
	const bias = 1 << 49
	var all int64
	i := 0
	for ; i+8 <= len(ids); i += 8 {
		g, v := (*[8]int32)(ids[i:]), (*[8]int64)(values[i:])
		v0, v1, v2, v3, v4, v5, v6, v7 := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
		sums[uint8(g[0])] += v0
		sums[uint8(g[1])] += v1
		sums[uint8(g[2])] += v2
		sums[uint8(g[3])] += v3
		sums[uint8(g[4])] += v4
		sums[uint8(g[5])] += v5
		sums[uint8(g[6])] += v6
		sums[uint8(g[7])] += v7
		all |= (v0 + bias) | (v1 + bias) | (v2 + bias) | (v3 + bias) | (v4 + bias) | (v5 + bias) | (v6 + bias) | (v7 + bias)
	}
	for ; i < len(ids); i++ {
		sums[uint8(ids[i])] += values[i]
		all |= values[i] + bias
	}
	return uint64(all) < 2*bias && len(ids) <= 8192
}
