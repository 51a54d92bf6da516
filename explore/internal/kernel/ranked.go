package kernel

import "math/bits"

// RankedSet is integers that lie close together, with a bit for each that could be among them.
type RankedSet struct {
	Low int64
	// A word has 32 bits, and above them the number of members in the words before.
	// The last has no member, and stands for all that is out of range.
	Words []uint64
}

// RankedWords is the length of a set from low to high.
func RankedWords(low, high int64) uint64 { return uint64(high-low)>>5 + 2 }

// NewRankedSet takes members, which may repeat, and the least and the greatest of them.
func NewRankedSet[T int32 | int64](members []T, low, high int64) RankedSet {
	words := make([]uint64, RankedWords(low, high))
	for _, member := range members {
		at := uint64(int64(member) - low)
		words[at>>5] |= 1 << (at & 31)
	}
	var before uint64
	for i, word := range words {
		words[i] = before<<32 | word
		before += uint64(bits.OnesCount64(word))
	}
	return RankedSet{low, words}
}

// Len is the number of members.
func (s RankedSet) Len() int { return int(s.Words[len(s.Words)-1] >> 32) }

// High is the greatest member.
func (s RankedSet) High() int64 {
	last := len(s.Words) - 2
	return s.Low + int64(32*last+bits.Len32(uint32(s.Words[last]))-1)
}

// CountBetween is the number of members from low to high, which lie in the set's range unless low is the greater.
func (s RankedSet) CountBetween(low, high int64) int {
	if low > high {
		return 0
	}
	below := func(at uint64) int {
		word := s.Words[at>>5]
		return int(word>>32) + bits.OnesCount64(word&(1<<(at&31)-1))
	}
	return below(uint64(high-s.Low)+1) - below(uint64(low-s.Low))
}

// All yields the members in order.
func (s RankedSet) All(yield func(int64) bool) {
	for i, word := range s.Words {
		for rest := uint32(word); rest != 0; rest &= rest - 1 {
			if !yield(s.Low + int64(32*i+bits.TrailingZeros32(rest))) {
				return
			}
		}
	}
}

// Ranks writes how many members are less than each value, or -1 if the value is not one.
func Ranks[T int32 | int64](dst []int32, values []T, set RankedSet) {
	words, low, outside := set.Words, set.Low, uint64(len(set.Words)-1)<<5
	rank := func(v T) int32 {
		at := min(uint64(int64(v)-low), outside)
		word := words[at>>5]
		upTo := word << (63 - at&31)
		return int32((int64(word>>32)+int64(bits.OnesCount64(upTo)))&(int64(upTo)>>63) - 1)
	}
	i := 0
	for ; i+4 <= len(dst); i += 4 {
		d, v := (*[4]int32)(dst[i:]), (*[4]T)(values[i:])
		d[0], d[1], d[2], d[3] = rank(v[0]), rank(v[1]), rank(v[2]), rank(v[3])
	}
	for ; i < len(dst); i++ {
		dst[i] = rank(values[i])
	}
}

// MarkRanked marks the values that are in the set.
func MarkRanked[T int32 | int64](dst []uint8, values []T, set RankedSet) {
	words, low, outside := set.Words, set.Low, uint64(len(set.Words)-1)<<5
	has := func(v T) uint8 {
		at := min(uint64(int64(v)-low), outside)
		return uint8(words[at>>5] >> (at & 31) & 1)
	}
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		d, v := (*[8]uint8)(dst[i:]), (*[8]T)(values[i:])
		d[0], d[1], d[2], d[3] = has(v[0]), has(v[1]), has(v[2]), has(v[3])
		d[4], d[5], d[6], d[7] = has(v[4]), has(v[5]), has(v[6]), has(v[7])
	}
	for ; i < len(dst); i++ {
		dst[i] = has(values[i])
	}
}

// Bounds returns the least and the greatest of some values, of which there is at least one.
func Bounds[T int32 | int64 | uint64](values []T) (low, high T) {
	low, high = values[0], values[0]
	for ; len(values) >= 8; values = values[8:] {
		v := (*[8]T)(values)
		v0, v1, v2, v3, v4, v5, v6, v7 := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
		low, high = min(low, v0, v1, v2, v3, v4, v5, v6, v7), max(high, v0, v1, v2, v3, v4, v5, v6, v7)
	}
	for _, v := range values {
		low, high = min(low, v), max(high, v)
	}
	return low, high
}
