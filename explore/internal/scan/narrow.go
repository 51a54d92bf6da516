package scan

import (
	"math"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// narrowed is integers as their distances from a base, in the fewest bytes that hold them. One of the slices is set.
type narrowed struct {
	base  int64
	bytes []uint8
	pairs []uint16
	quads []uint32
}

// narrow takes values from low to high, and reports whether those lie close enough.
func narrow[T int32 | int64](values []T, low, high T) (n narrowed, ok bool) {
	n.base = int64(low)
	switch span := uint64(int64(high) - int64(low)); {
	case span <= math.MaxUint8:
		n.bytes = make([]uint8, len(values))
		kernel.Shrink(n.bytes, values, low)
	case span <= math.MaxUint16:
		n.pairs = make([]uint16, len(values))
		kernel.Shrink(n.pairs, values, low)
	case span <= math.MaxUint32:
		n.quads = make([]uint32, len(values))
		kernel.Shrink(n.quads, values, low)
	default:
		return n, false
	}
	return n, true
}

// narrowValues is narrow for a flat vector of any type.
func narrowValues(v *vector.Vector) (narrowed, bool) {
	switch v.Type.Storage() {
	case vector.I32:
		low, high := kernel.Bounds(vector.Values[int32](v))
		return narrow(vector.Values[int32](v), low, high)
	case vector.I64:
		low, high := kernel.Bounds(vector.Values[int64](v))
		return narrow(vector.Values[int64](v), low, high)
	}
	return narrowed{}, false
}

func (n *narrowed) memory() int64 { return int64(len(n.bytes) + 2*len(n.pairs) + 4*len(n.quads)) }

// widen fills dst with the given rows, or with the first if those are nil.
func widen[T int32 | int64](dst []T, n *narrowed, rows []int32) {
	switch {
	case n.bytes != nil:
		widenFrom(dst, n.bytes, T(n.base), rows)
	case n.pairs != nil:
		widenFrom(dst, n.pairs, T(n.base), rows)
	default:
		widenFrom(dst, n.quads, T(n.base), rows)
	}
}

func widenFrom[N kernel.Narrow, T int32 | int64](dst []T, distances []N, base T, rows []int32) {
	if rows == nil {
		kernel.Widen(dst, distances, base)
	} else {
		kernel.WidenRows(dst, distances, base, rows)
	}
}
