//go:build go1.27 && goexperiment.simd && wasm

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

// snappyPatterns[d] repeats the first d bytes of a vector over 64 bytes.
var snappyPatterns = func() (patterns [16][4][16]int8) {
	for distance := 1; distance < len(patterns); distance++ {
		for i := range 64 {
			patterns[distance][i/16][i%16] = int8(i % distance)
		}
	}
	return patterns
}()

func move16(to, from unsafe.Pointer, at int) {
	archsimd.LoadInt8x16Array((*[16]int8)(unsafe.Add(from, at))).StoreArray((*[16]int8)(unsafe.Add(to, at)))
}

// unsnappyBulkSIMD takes a literal and the copy after it in one turn of its loop, as they mostly alternate.
func unsnappyBulkSIMD(dst, src []byte, written, at int) (int, int) {
	out, in := unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(src))
	lastOut, lastIn := len(dst)-2*snappyMargin, len(src)-snappyMargin
	for written < lastOut && at < lastIn {
		word := int(*halfAt(in, at))
		if word&3 == snappyLiteral {
			length := word&0xff>>2 + 1
			to, from := unsafe.Add(out, written), unsafe.Add(in, at+1)
			move16(to, from, 0)
			if length > 16 {
				if length > 60 {
					break
				}
				move16(to, from, 16)
				move16(to, from, 32)
				move16(to, from, 48)
			}
			written, at = written+length, at+1+length
			word = int(*halfAt(in, at))
		}
		var length, size, distance int
		if kind := word & 3; kind == snappyCopy1 {
			length, size, distance = word>>2&7+4, 2, word&0xe0<<3|word>>8&0xff
		} else if kind == snappyCopy2 {
			length, size, distance = word&0xff>>2+1, 3, word>>8&0xffff
		} else {
			break
		}
		if uint(distance-1) >= uint(written) {
			break
		}
		to, from := unsafe.Add(out, written), unsafe.Add(out, written-distance)
		if distance < 16 && distance < length {
			seed, pattern := archsimd.LoadInt8x16Array((*[16]int8)(from)), &snappyPatterns[distance&15]
			repeated := (*[4][16]int8)(to)
			seed.LookupOrZero(archsimd.LoadInt8x16Array(&pattern[0])).StoreArray(&repeated[0])
			seed.LookupOrZero(archsimd.LoadInt8x16Array(&pattern[1])).StoreArray(&repeated[1])
			seed.LookupOrZero(archsimd.LoadInt8x16Array(&pattern[2])).StoreArray(&repeated[2])
			seed.LookupOrZero(archsimd.LoadInt8x16Array(&pattern[3])).StoreArray(&repeated[3])
		} else {
			move16(to, from, 0)
			if length > 16 {
				move16(to, from, 16)
				move16(to, from, 32)
				move16(to, from, 48)
			}
		}
		written, at = written+length, at+size
	}
	return written, at
}
