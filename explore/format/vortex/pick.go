package vortex

import (
	"slices"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// A picker is an array that finds scattered rows at once, quicker than it would read each alone.
type picker interface {
	// pick makes dst the rows at from plus each offset, or returns false. The offsets ascend, and there is at least one.
	pick(s *reading, dst *vector.Vector, from int, offsets []int32) bool
}

func (s *reading) tryPick(a array, dst *vector.Vector, from int, offsets []int32) bool {
	p, able := a.(picker)
	return able && p.pick(s, dst, from, offsets)
}

// Reading a row alone costs about as much as reading this many in a range.
const loneRow = 128

// pick reads some of the rows from up to to, in the quickest way that the array has.
func (s *reading) pick(a array, dst *vector.Vector, t *vector.Type, from, to int, offsets []int32) {
	if dst.Reset(t); len(offsets) == 0 || s.tryPick(a, dst, from, offsets) {
		return
	}
	part := spare()
	defer recycle(part)
	if len(offsets)*loneRow >= to-from {
		a.read(s, part, from, to)
		part.Take(dst, offsets)
		return
	}
	for len(offsets) > 0 {
		run := 1
		for run < len(offsets) && offsets[run] == offsets[0]+int32(run) {
			run++
		}
		first := from + int(offsets[0])
		a.read(s, part, first, first+run)
		s.appendAll(dst, part)
		offsets = offsets[run:]
	}
}

func (a *chunked) pick(s *reading, dst *vector.Vector, from int, offsets []int32) bool {
	start, end := a.at(s, from+int(offsets[0]))
	return from >= start && from+int(offsets[len(offsets)-1]) < end && s.tryPick(a.opened, dst, from-start, offsets)
}

func (a *bitPacked) pick(s *reading, dst *vector.Vector, from int, offsets []int32) bool {
	to := from + int(offsets[len(offsets)-1]) + 1
	if len(offsets)*kernel.LaneBlock > (to-from)*fewPackedValues {
		return false
	}
	if s.alloc(dst, a.dtype.typ, len(offsets)); is32(dst) {
		pickPacked(a, s, vector.Values[int32](dst), from, to, offsets)
	} else {
		pickPacked(a, s, vector.Values[int64](dst), from, to, offsets)
	}
	return true
}

func pickPacked[T int32 | int64](a *bitPacked, s *reading, dst []T, from, to int, offsets []int32) {
	size := a.dtype.ptype.size()
	for i, offset := range offsets {
		at := uint(from + a.offset + int(offset))
		dst[i] = T(kernel.LaneValue(a.block(int(at/kernel.LaneBlock)), size, a.width, int(at%kernel.LaneBlock))) + T(a.base)
	}
	places, origin, values := a.patches.within(s, from, to)
	if values == nil {
		return
	}
	defer recycle(values)
	for patch, place := range places {
		if i, picked := slices.BinarySearch(offsets, place-origin); picked {
			dst[i] = vector.View[T](values.Data)[patch]
		}
	}
}
