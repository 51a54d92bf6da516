package kernel

import (
	"encoding/binary"
	"unsafe"
)

// A Snappy block is its length and then elements: literal bytes, or a copy of
// earlier output. The low two bits of an element's tag byte give its kind.
const (
	snappyLiteral = iota
	snappyCopy1   // with 11 bits of distance
	snappyCopy2
	snappyCopy4
)

// snappyMargin is how far from either end the bulk loops stop, so that they
// can move a fixed 64 bytes for an element without looking at the bounds.
const snappyMargin = 80

// Unsnappy reports whether src is a Snappy block of exactly the length of dst, and decodes it there.
func Unsnappy(dst, src []byte) bool {
	length, at := binary.Uvarint(src)
	if at <= 0 || length != uint64(len(dst)) {
		return false
	}
	written, complete := unsnappyElements(dst, src, at)
	return complete && written == len(dst)
}

// UnsnappyPrefix decodes as many leading elements of a Snappy block as fit in dst, and returns their length.
func UnsnappyPrefix(dst, src []byte) int {
	_, at := binary.Uvarint(src)
	if at <= 0 {
		return 0
	}
	written, _ := unsnappyElements(dst, src, at)
	return written
}

func unsnappyElements(dst, src []byte, at int) (written int, complete bool) {
	for at < len(src) {
		if SIMD {
			written, at = unsnappyBulkSIMD(dst, src, written, at)
		} else {
			written, at = unsnappyBulk(dst, src, written, at)
		}
		before := written
		if written, at = unsnappyElement(dst, src, written, at); at < 0 {
			return before, false
		}
	}
	return written, true
}

// unsnappyElement decodes any one element with every check. It returns the new positions, or -1.
func unsnappyElement(dst, src []byte, written, at int) (int, int) {
	word := bitsAt(src, 8*at)
	length, operand := int(word&0xff>>2)+1, word>>8
	var distance int
	switch word & 3 {
	case snappyLiteral:
		at++
		if extra := length - 60; extra > 0 {
			length, at = int(operand&(1<<(8*extra)-1))+1, at+extra
		}
		if length > len(src)-at || length > len(dst)-written {
			return -1, -1
		}
		return written + copy(dst[written:], src[at:at+length]), at + length
	case snappyCopy1:
		length, distance, at = int(word>>2&7)+4, int(word&0xe0<<3|operand&0xff), at+2
	case snappyCopy2:
		distance, at = int(operand&0xffff), at+3
	case snappyCopy4:
		distance, at = int(operand&0xffffffff), at+5
	}
	if at > len(src) || distance == 0 || distance > written || length > len(dst)-written {
		return -1, -1
	}
	for from, end := written-distance, written+length; written < end; {
		written += copy(dst[written:end], dst[from:written])
	}
	return written, at
}

// unsnappyBulk decodes the common elements, and stops before any other. Some of src is always left.
func unsnappyBulk(dst, src []byte, written, at int) (int, int) {
	out, in := unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(src))
	for written < len(dst)-snappyMargin && at < len(src)-snappyMargin {
		word := int(*halfAt(in, at))
		length, size, distance := word&0xff>>2+1, 3, word>>8&0xffff
		from := unsafe.Add(in, at+1)
		if kind := word & 3; kind == snappyLiteral {
			if length > 60 {
				break
			}
			size, distance = 1+length, length
		} else {
			if kind == snappyCopy1 {
				length, size, distance = word>>2&7+4, 2, word&0xe0<<3|word>>8&0xff
			}
			if kind == snappyCopy4 || distance == 0 || distance > written {
				break
			}
			from = unsafe.Add(out, written-distance)
		}
		to := unsafe.Add(out, written)
		if distance < 8 && distance < length {
			for i := range length {
				*byteAt(to, i) = *byteAt(from, i)
			}
		} else {
			*wordAt(to, 0) = *wordAt(from, 0)
			*wordAt(to, 8) = *wordAt(from, 8)
			for i := 16; i < length; i += 8 {
				*wordAt(to, i) = *wordAt(from, i)
			}
		}
		written, at = written+length, at+size
	}
	return written, at
}
