//go:build go1.27 && goexperiment.simd && wasm

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

// snappyPatterns[d] repeats the first d bytes of a vector over 64 bytes.
var snappyPatterns = func() (patterns [17][4][16]int8) {
	for distance := 1; distance < len(patterns); distance++ {
		for i := range 64 {
			patterns[distance][i/16][i%16] = int8(i % distance)
		}
	}
	return patterns
}()

// snappyTag is what a tag byte says, in a form that treats literals and copies alike.
type snappyTag struct {
	size, length uint8
	// long is negative if the element does not fit one vector, and literal is all ones for a literal.
	long, literal int8
	// The distance is base plus the next bytes under mask. It is 0, and so invalid, for the rare kinds.
	base, mask uint16
}

var snappyTags = func() (tags [256]snappyTag) {
	for i := range tags {
		tag, length := &tags[i], uint8(i>>2+1)
		switch kind := i & 3; {
		case kind == snappyLiteral && length <= 60:
			*tag = snappyTag{size: 1 + length, length: length, literal: -1, base: 16}
		case kind == snappyCopy1:
			*tag = snappyTag{size: 2, length: uint8(i>>2&7 + 4), base: uint16(i >> 5 << 8), mask: 0xff}
		case kind == snappyCopy2:
			*tag = snappyTag{size: 3, length: length, mask: 0xffff}
		}
		tag.long = 16 - int8(tag.length)
	}
	return tags
}()

func vectorAt(base unsafe.Pointer, at int) *[16]int8 { return (*[16]int8)(unsafe.Add(base, at)) }

// unsnappyBulkSIMD does not branch on the kind of element: in Go's WebAssembly every jump is an indirect one.
func unsnappyBulkSIMD(dst, src []byte, written, at int) (int, int) {
	out, in := unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(src))
	lastOut, lastIn := len(dst)-snappyMargin, len(src)-snappyMargin
	literalsFromOut := int(uintptr(in)-uintptr(out)) + 1
	for (lastOut-written)|(lastIn-at) >= 0 {
		word := int(*halfAt(in, at))
		tag := &snappyTags[word&0xff]
		distance, literal := int(tag.base)+word>>8&int(tag.mask), int(tag.literal)
		if (distance-1)|(written-distance) < 0 {
			break
		}
		to, from := unsafe.Add(out, written), unsafe.Add(out, (written-distance)&^literal|(literalsFromOut+at)&literal)
		near := (distance - 16) >> 63
		pattern := (*[4][16]int8)(unsafe.Add(unsafe.Pointer(&snappyPatterns), 64*(16+(distance-16)&near)))
		first := archsimd.LoadInt8x16Array(vectorAt(from, 0))
		first.LookupOrZero(archsimd.LoadInt8x16Array(&pattern[0])).StoreArray(vectorAt(to, 0))
		written, at = written+int(tag.length), at+int(tag.size)
		if tag.long >= 0 {
			continue
		}
		if near != 0 {
			first.LookupOrZero(archsimd.LoadInt8x16Array(&pattern[1])).StoreArray(vectorAt(to, 16))
			first.LookupOrZero(archsimd.LoadInt8x16Array(&pattern[2])).StoreArray(vectorAt(to, 32))
			first.LookupOrZero(archsimd.LoadInt8x16Array(&pattern[3])).StoreArray(vectorAt(to, 48))
			continue
		}
		archsimd.LoadInt8x16Array(vectorAt(from, 16)).StoreArray(vectorAt(to, 16))
		archsimd.LoadInt8x16Array(vectorAt(from, 32)).StoreArray(vectorAt(to, 32))
		archsimd.LoadInt8x16Array(vectorAt(from, 48)).StoreArray(vectorAt(to, 48))
	}
	return written, at
}
