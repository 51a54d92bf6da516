package vortex

import (
	"encoding/binary"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// primitive is numbers as the machine stores them.
type primitive struct {
	dtype *dtype
	data  []byte
}

func parsePrimitive(n node) array {
	n.expect(n.dtype.kind == primitiveKind)
	return n.masking(primitive{n.dtype, n.values(0, n.dtype.ptype.size())}, 0)
}

func (a primitive) read(s *reading, dst *vector.Vector, from, to int) {
	s.alloc(dst, a.dtype.typ, to-from)
	p := a.dtype.ptype
	switch data := a.data[from*p.size() : to*p.size()]; {
	case len(data) == len(dst.Data):
		copy(dst.Data, data)
	case p == f16:
		vector.WidenFloat16(dst.Data, data)
	case is32(dst):
		widen(vector.Values[int32](dst), data, p)
	default:
		widen(vector.Values[int64](dst), data, p)
	}
}

func widen[T int32 | int64](dst []T, data []byte, p ptype) {
	if p.signed() {
		kernel.WidenSigned(dst, data, p.size())
	} else {
		kernel.WidenUnsigned(dst, data, p.size(), 0)
	}
}

// wrap gives integers the values that arithmetic in a narrower type would have given them.
func wrap[T int32 | int64](values []T, p ptype) {
	spare := 64 - 8*p.size()
	for i, value := range values {
		if p.signed() {
			values[i] = T(int64(value) << spare >> spare)
		} else {
			values[i] = T(uint64(value) << spare >> spare)
		}
	}
}

// bits is booleans, eight to a byte.
type bits struct {
	data   []byte
	offset int
}

func parseBits(n node) array {
	a := bits{n.buffer(0), n.metadata.count(1)}
	n.expect(n.dtype.kind == boolKind && a.offset+n.rows <= 8*len(a.data))
	return n.masking(a, 0)
}

// word returns 64 bits from a row on. Those past the end are 0.
func (a bits) word(row int) uint64 {
	var padded [9]byte
	copy(padded[:], a.data[(row+a.offset)/8:])
	shift := (row + a.offset) % 8
	return binary.LittleEndian.Uint64(padded[:])>>shift | uint64(padded[8])<<(64-shift)
}

func (a bits) read(s *reading, dst *vector.Vector, from, to int) {
	s.alloc(dst, boolType.typ, to-from)
	for start := 0; start < dst.Len; start += 64 {
		word, out := a.word(from+start), dst.Data[start:min(start+64, dst.Len)]
		for i := range out {
			out[i] = byte(word >> (i & 63) & 1)
		}
	}
}

type byteBools []byte

func parseByteBools(n node) array {
	n.expect(n.dtype.kind == boolKind)
	return n.masking(byteBools(n.values(0, 1)), 0)
}

func (a byteBools) read(s *reading, dst *vector.Vector, from, to int) {
	s.alloc(dst, boolType.typ, to-from)
	for i, b := range a[from:to] {
		dst.Data[i] = kernel.OneIf(b != 0)
	}
}

// sequence is a first value and a step.
type sequence struct {
	typ        *vector.Type
	base, step int64
}

func parseSequence(n node) array {
	n.expect(n.dtype.isInteger())
	return sequence{n.dtype.typ, integerOf(n.metadata.child(1)), integerOf(n.metadata.child(2))}
}

func (a sequence) read(s *reading, dst *vector.Vector, from, to int) {
	s.alloc(dst, a.typ, to-from)
	if first := a.base + int64(from)*a.step; is32(dst) {
		count(vector.Values[int32](dst), int32(first), int32(a.step))
	} else {
		count(vector.Values[int64](dst), first, a.step)
	}
}

func count[T int32 | int64](dst []T, value, step T) {
	for i := range dst {
		dst[i] = value
		value += step
	}
}

// zigZag keeps the sign in the lowest bit.
type zigZag struct{ unsigned array }

func parseZigZag(n node) array {
	n.expect(n.dtype.kind == primitiveKind && n.dtype.ptype.signed())
	return zigZag{n.integers(0, n.dtype.ptype-i8, n.dtype.typ, n.rows)}
}

func (a zigZag) read(s *reading, dst *vector.Vector, from, to int) {
	if s.flat(a.unsigned, dst, from, to); is32(dst) {
		unzigzag(vector.Values[uint32](dst))
	} else {
		unzigzag(vector.Values[uint64](dst))
	}
}

func unzigzag[T uint32 | uint64](values []T) {
	for i, value := range values {
		values[i] = value>>1 ^ -(value & 1)
	}
}
