package kernel

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// The Mark kernels write 1 or 0 for each row of dst.

// Ordered lists the types that the machine compares.
type Ordered interface {
	int32 | int64 | uint64 | float32 | float64
}

// MarkLess marks a < b, where NaN is largest. Only NaN differs from itself, a test that integers compile away.
func MarkLess[T Ordered](dst []uint8, a, b []T) {
	less := func(x, y T) uint8 { return OneIf(x < y) | OneIf(y != y)&OneIf(x == x) }
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		d, x, y := (*[8]uint8)(dst[i:]), (*[8]T)(a[i:]), (*[8]T)(b[i:])
		d[0], d[1], d[2], d[3] = less(x[0], y[0]), less(x[1], y[1]), less(x[2], y[2]), less(x[3], y[3])
		d[4], d[5], d[6], d[7] = less(x[4], y[4]), less(x[5], y[5]), less(x[6], y[6]), less(x[7], y[7])
	}
	for ; i < len(dst); i++ {
		dst[i] = less(a[i], b[i])
	}
}

// MarkEqual marks a = b, where NaN equals NaN.
func MarkEqual[T Ordered](dst []uint8, a, b []T) {
	same := func(x, y T) uint8 { return OneIf(x == y) | OneIf(y != y)&OneIf(x != x) }
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		d, x, y := (*[8]uint8)(dst[i:]), (*[8]T)(a[i:]), (*[8]T)(b[i:])
		d[0], d[1], d[2], d[3] = same(x[0], y[0]), same(x[1], y[1]), same(x[2], y[2]), same(x[3], y[3])
		d[4], d[5], d[6], d[7] = same(x[4], y[4]), same(x[5], y[5]), same(x[6], y[6]), same(x[7], y[7])
	}
	for ; i < len(dst); i++ {
		dst[i] = same(a[i], b[i])
	}
}

const eightMarks = 0x0101010101010101

// FlipMarks writes the opposite of each mark of src.
func FlipMarks(dst, src []uint8) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		binary.LittleEndian.PutUint64(dst[i:], ^binary.LittleEndian.Uint64(src[i:])&eightMarks)
	}
	for ; i < len(dst); i++ {
		dst[i] = ^src[i] & 1
	}
}

// MergeMarks sets the marks of dst where src, flipped if flip is 1, is marked.
func MergeMarks(dst, src []uint8, flip uint8) {
	i, flips := 0, eightMarks*uint64(flip)
	for ; i+8 <= len(dst); i += 8 {
		binary.LittleEndian.PutUint64(dst[i:], binary.LittleEndian.Uint64(dst[i:])|(binary.LittleEndian.Uint64(src[i:])^flips)&eightMarks)
	}
	for ; i < len(dst); i++ {
		dst[i] |= (src[i] ^ flip) & 1
	}
}

// IntSet is a fixed set of integers: a hash table in which most lookups are one probe.
type IntSet struct {
	slots  []int64
	filler int64 // the member that free slots hold, so that they match nothing else
	shift  uint
	factor uint64
	spill  []int64 // sorted members whose slot was taken
}

// NewIntSet returns the set of members, of which there is at least one.
func NewIntSet(members []int64) *IntSet {
	size := min(bits.Len(uint(len(members)))+4, 20)
	s := &IntSet{slots: make([]int64, 1<<size), filler: members[0], shift: uint(64 - size), factor: 0x9e3779b97f4a7c15}
	// Small sets soon find a factor without collisions, and then need no second look.
	for attempt := 0; !s.fill(members) && attempt < 32 && len(members) <= 128; attempt++ {
		s.factor = s.factor*0xd1342543de82ef95 + 2
	}
	s.fill(members)
	slices.Sort(s.spill)
	return s
}

func (s *IntSet) fill(members []int64) bool {
	first := s.filler
	for i := range s.slots {
		s.slots[i] = first
	}
	s.spill = s.spill[:0]
	for _, member := range members {
		if slot := s.slot(member); slot != s.slot(first) && s.slots[slot] == first {
			s.slots[slot] = member
		} else if s.slots[slot] != member {
			s.spill = append(s.spill, member)
		}
	}
	return len(s.spill) == 0
}

func (s *IntSet) slot(v int64) uint64 { return uint64(v) * s.factor >> (s.shift & 63) }

// MarkIn marks the values that are in the set.
func MarkIn[T int32 | int64](dst []uint8, values []T, set *IntSet) {
	slots, factor, shift := set.slots, set.factor, set.shift&63
	has := func(v T) uint8 { return OneIf(slots[uint64(v)*factor>>shift] == int64(v)) }
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		d, v := (*[8]uint8)(dst[i:]), (*[8]T)(values[i:])
		d[0], d[1], d[2], d[3] = has(v[0]), has(v[1]), has(v[2]), has(v[3])
		d[4], d[5], d[6], d[7] = has(v[4]), has(v[5]), has(v[6]), has(v[7])
	}
	for ; i < len(dst); i++ {
		dst[i] = has(values[i])
	}
	if len(set.spill) == 0 {
		return
	}
	free := set.filler
	for i, v := range values[:len(dst)] {
		if at := set.slot(int64(v)); dst[i] == 0 && (slots[at] != free || at == set.slot(free)) {
			_, found := slices.BinarySearch(set.spill, int64(v))
			dst[i] = OneIf(found)
		}
	}
}
