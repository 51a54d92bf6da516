package vortex

import (
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// Each power is the literal, rounded once, since a product would differ from the writer's in the last bit.
var (
	powers64 = [...]float64{
		1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23,
	}
	inverses64 = [...]float64{
		1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12,
		1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18, 1e-19, 1e-20, 1e-21, 1e-22, 1e-23,
	}
	powers32   = [...]float32{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10}
	inverses32 = [...]float32{1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10}
)

// alp is floats that are integers times 10^f times 10^-e, and patches for the rest.
type alp struct {
	typ      *vector.Type
	integers array
	e, f     int
	patches  *patches
}

// sameSize returns the integer type of a float's size.
func (n node) sameSize(signed bool) (ptype, *vector.Type) {
	n.expect(n.dtype.isFloat() && n.dtype.ptype != f16)
	p, t := u64, int64Type
	if n.dtype.ptype == f32 {
		p, t = u32, int32Type
	}
	if signed {
		p += i8
	}
	return p, t
}

func parseALP(n node) array {
	p, t := n.sameSize(true)
	a := alp{typ: n.dtype.typ, integers: n.integers(0, p, t, n.rows), e: n.metadata.count(1), f: n.metadata.count(2)}
	a.patches, _ = n.patches(3, 1, n.dtype)
	return a
}

func (a alp) read(s *reading, dst *vector.Vector, from, to int) {
	if s.flat(a.integers, dst, from, to); is32(dst) {
		kernel.ScaleToFloat32(vector.Values[int32](dst), powers32[a.f], inverses32[a.e])
	} else {
		kernel.ScaleToFloat64(vector.Values[int64](dst), powers64[a.f], inverses64[a.e])
	}
	dst.Type = a.typ
	a.patches.apply(s, dst, from, to)
}

// alpRD cuts each float's bits in two. The left part is a code into a small dictionary, or a patch.
type alpRD struct {
	typ         *vector.Type
	left, right array
	rightWidth  int
	dictionary  [256]int32
	patches     *patches
}

func parseALPRD(n node) array {
	p, t := n.sameSize(false)
	left := n.metadata.ptype(4)
	a := &alpRD{typ: n.dtype.typ, left: n.integers(0, left, int32Type, n.rows), right: n.integers(1, p, t, n.rows), rightWidth: n.metadata.count(1)}
	n.hold(int64(unsafe.Sizeof(*a)))
	a.patches, _ = n.patches(5, 2, numbers(left, int32Type))
	entries := a.dictionary[:0:len(a.dictionary)]
	for f := range n.metadata.each(3) {
		if f.bytes == nil {
			entries = append(entries, int32(f.number))
		}
		for packed := f.bytes; len(packed) > 0; {
			entry, size := protowire.ConsumeVarint(packed)
			entries, packed = append(entries, int32(entry)), packed[size:]
		}
	}
	n.expect(len(entries) <= len(a.dictionary) && a.rightWidth < 8*p.size())
	return a
}

func (a *alpRD) read(s *reading, dst *vector.Vector, from, to int) {
	left := s.temporary(a.left, from, to)
	defer recycle(left)
	parts := vector.Values[int32](left)
	for i, code := range parts {
		parts[i] = a.dictionary[uint8(code)]
	}
	a.patches.apply(s, left, from, to)
	if s.flat(a.right, dst, from, to); is32(dst) {
		joinBits(vector.Values[uint32](dst), parts, a.rightWidth)
	} else {
		joinBits(vector.Values[uint64](dst), parts, a.rightWidth)
	}
	dst.Type, dst.Valid = a.typ, append(dst.Valid[:0], left.Valid...)
}

func joinBits[T uint32 | uint64](right []T, left []int32, width int) {
	for i, part := range left[:len(right)] {
		right[i] |= T(part) << (width & 63)
	}
}
