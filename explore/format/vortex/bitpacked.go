package vortex

import (
	"math"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// bitPacked is integers of a few bits each, in FastLanes' blocks, to which a frame of reference may add a base.
type bitPacked struct {
	dtype         *dtype
	packed        []byte
	width, offset int
	base          int64
	patches       *patches
}

// Unpacking a whole block costs about as much as finding this many values in it.
const fewPackedValues = 48

func parseBitPacked(n node) array {
	a := &bitPacked{dtype: n.dtype, packed: n.buffer(0), width: n.metadata.count(1), offset: n.metadata.count(2)}
	n.expect(n.dtype.isInteger() && a.width <= 8*n.dtype.ptype.size())
	n.expect(len(a.packed) >= (a.offset+n.rows+kernel.LaneBlock-1)/kernel.LaneBlock*128*a.width)
	var next int
	a.patches, next = n.patches(3, 0, n.dtype)
	if n.dtype.ptype.signed() && a.width == 8*n.dtype.ptype.size() {
		// The top bit is then a sign.
		return n.masking(frameOfReference{n.dtype.ptype, a, 0}, next)
	}
	return n.masking(a, next)
}

func (a *bitPacked) block(index int) []byte { return a.packed[index*128*a.width:] }

func (a *bitPacked) read(s *reading, dst *vector.Vector, from, to int) {
	if s.alloc(dst, a.dtype.typ, to-from); is32(dst) {
		unpack(a, s, vector.Values[int32](dst), from+a.offset)
	} else {
		unpack(a, s, vector.Values[int64](dst), from+a.offset)
	}
	a.patches.apply(s, dst, from, to)
}

func unpack[T int32 | int64](a *bitPacked, s *reading, dst []T, at int) {
	size, base := a.dtype.ptype.size(), T(a.base)
	for len(dst) > 0 {
		block, skip := a.block(at/kernel.LaneBlock), at%kernel.LaneBlock
		out := dst[:min(len(dst), kernel.LaneBlock-skip)]
		switch bytes := vector.BytesOf(out); {
		case len(out) <= fewPackedValues:
			for i := range out {
				out[i] = T(kernel.LaneValue(block, size, a.width, skip+i)) + base
			}
		case base == 0 && len(out) == kernel.LaneBlock && len(bytes) == size*len(out):
			kernel.UnpackLanes(bytes, block, size, a.width)
		default:
			kernel.UnpackLanes(s.laneBlock(), block, size, a.width)
			kernel.WidenUnsigned(out, s.laneBlock()[skip*size:], size, base)
		}
		dst, at = dst[len(out):], at+len(out)
	}
}

// mark moves the bounds into the frame, so that the base is never added. Where
// they take in all that the bits can hold, or none of it, nothing is unpacked.
func (a *bitPacked) mark(s *reading, marks vector.Bitmap, from, to int, test *expr.Test) bool {
	if test.Texts != nil || a.width > 32 {
		return false
	}
	most := a.base + 1<<a.width - 1
	switch low, high := max(test.Low, a.base), min(test.High, most); {
	case low > high:
		clear(marks)
	case low == a.base && high == most:
		marks[:0].Extend(0, to-from)
	case (from+a.offset)%kernel.LaneBlock != 0:
		return false
	default:
		a.markBlocks(s, marks, (from+a.offset)/kernel.LaneBlock, uint32(low-a.base), uint32(high-low))
	}
	places, origin, values := a.patches.within(s, from, to)
	if values == nil {
		return true
	}
	defer recycle(values)
	for i, place := range places {
		marks.Clear(int(place - origin))
		if value := values.Get(i).Int; value >= test.Low && value <= test.High {
			marks.Set(int(place - origin))
		}
	}
	return true
}

func (a *bitPacked) markBlocks(s *reading, marks vector.Bitmap, block int, low, span uint32) {
	wide := spare().Alloc(int32Type, kernel.LaneBlock)
	defer recycle(wide)
	size, values := a.dtype.ptype.size(), vector.Values[int32](wide)
	for ; len(marks) > 0; block++ {
		if size == 4 {
			kernel.UnpackLanes(wide.Data, a.block(block), size, a.width)
		} else {
			kernel.UnpackLanes(s.laneBlock(), a.block(block), size, a.width)
			kernel.WidenUnsigned(values, s.laneBlock(), size, 0)
		}
		var words [kernel.LaneBlock / 64]uint64
		kernel.MarkSpan(&words, (*[kernel.LaneBlock]int32)(values), low, span)
		marks = marks[copy(marks, words[:]):]
	}
}

// frameOfReference adds a base to each integer, wrapping as its type does.
type frameOfReference struct {
	ptype       ptype
	differences array
	base        int64
}

func parseFrameOfReference(n node) array {
	n.expect(n.dtype.isInteger())
	a := frameOfReference{ptype: n.dtype.ptype, differences: n.child(0, n.dtype, n.rows)}
	// Where every row is NULL, so may the base be.
	if scalarField(n.metadata).tag != nullValue {
		a.base = integerOf(n.metadata)
	}
	inner := a.differences
	if m, ok := inner.(masked); ok {
		inner = m.values
	}
	packed, ok := inner.(*bitPacked)
	if !ok || packed.base != 0 || !a.fits(packed.width) {
		return a
	}
	if packed.base = a.base; packed.patches != nil {
		packed.patches.values = frameOfReference{a.ptype, packed.patches.values, a.base}
	}
	return a.differences
}

// fits reports whether no difference of the given bits makes the sum wrap.
func (a frameOfReference) fits(width int) bool {
	most := int64(math.MaxInt64)
	if bits := 8 * a.ptype.size(); a.ptype.signed() {
		most >>= 64 - bits
	} else if bits < 64 {
		most = 1<<bits - 1
	}
	return width < 63 && a.base <= most-(1<<width-1)
}

func (a frameOfReference) read(s *reading, dst *vector.Vector, from, to int) {
	if s.flat(a.differences, dst, from, to); is32(dst) {
		addBase(vector.Values[int32](dst), a.base, a.ptype)
	} else {
		addBase(vector.Values[int64](dst), a.base, a.ptype)
	}
}

func addBase[T int32 | int64](values []T, base int64, p ptype) {
	bytes := vector.BytesOf(values)
	size := len(bytes) / len(values)
	if kernel.WidenUnsigned(values, bytes, size, T(base)); p.size() < size {
		wrap(values, p)
	}
}
