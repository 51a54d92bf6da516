package kernel

import (
	"encoding/binary"
	"math/bits"
)

// BestString returns the first of the least or the greatest of some strings, of which there is at least one.
// It compares a word at a time, which bytes.Compare does not in WebAssembly.
func BestString(data []byte, offsets []int32, greatest bool) (best int) {
	leader := data[offsets[0]:offsets[1]]
	for row := 1; row < len(offsets)-1; row++ {
		value := data[offsets[row]:offsets[row+1]]
		at, common := 0, min(len(value), len(leader))
		for ; at+8 <= common; at += 8 {
			if differ := binary.LittleEndian.Uint64(value[at:]) ^ binary.LittleEndian.Uint64(leader[at:]); differ != 0 {
				at += bits.TrailingZeros64(differ) >> 3
				break
			}
		}
		for at < common && value[at] == leader[at] {
			at++
		}
		order := len(value) - len(leader)
		if at < common {
			order = int(value[at]) - int(leader[at])
		}
		if order != 0 && order > 0 == greatest {
			best, leader = row, value
		}
	}
	return best
}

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
