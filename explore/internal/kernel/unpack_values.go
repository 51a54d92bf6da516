package kernel

import (
	"math/bits"
	"unsafe"
)

func wordsOf[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | [2]uint64](data []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(zero)))
}

// PickFixed copies the values of src at the given positions to dst. Each is width bytes long.
func PickFixed(dst, src []byte, positions []int32, width int) {
	switch width {
	case 4:
		pickWords(wordsOf[int32](dst), wordsOf[int32](src), positions)
	case 8:
		pickWords(wordsOf[uint64](dst), wordsOf[uint64](src), positions)
	default:
		for i, position := range positions {
			copy(dst[i*width:][:width], src[int(position)*width:])
		}
	}
}

func pickWords[T int32 | uint64](dst, src []T, positions []int32) {
	i := 0
	for ; i+8 <= len(positions); i += 8 {
		d, p := (*[8]T)(dst[i:]), (*[8]int32)(positions[i:])
		d[0], d[1], d[2], d[3] = src[p[0]], src[p[1]], src[p[2]], src[p[3]]
		d[4], d[5], d[6], d[7] = src[p[4]], src[p[5]], src[p[6]], src[p[7]]
	}
	for ; i < len(positions); i++ {
		dst[i] = src[positions[i]]
	}
}

// SpreadFixed moves the first present values of data to the slots whose bits
// are set in marks, and zeroes the other slots. Width is 1, 4, 8 or 16.
func SpreadFixed(data []byte, marks []uint64, present, width int) {
	switch width {
	case 1:
		spreadWords(data, marks, present, 0)
	case 4:
		spreadWords(wordsOf[int32](data), marks, present, 0)
	case 8:
		spreadWords(wordsOf[uint64](data), marks, present, 0)
	default:
		spreadWords(wordsOf[[2]uint64](data), marks, present, [2]uint64{})
	}
}

// SpreadCodes is SpreadFixed with a code of the caller's choice in the other slots.
func SpreadCodes(codes []int32, marks []uint64, present int, absent int32) {
	spreadWords(codes, marks, present, absent)
}

func spreadWords[T any](values []T, marks []uint64, present int, absent T) {
	for end := len(values); end > present; {
		start := (end - 1) &^ 63
		word := marks[start>>6]
		if word == ^uint64(0) && end-start == 64 {
			present -= 64
			copy(values[start:end], values[present:])
		} else {
			for slot := end - 1; slot >= start; slot-- {
				bit := int(word >> (slot & 63) & 1)
				present -= bit
				value := values[present]
				if bit == 0 {
					value = absent
				}
				values[slot] = value
			}
		}
		end = start
	}
}

// SpreadOffsets is SpreadFixed for the offsets of byte strings. The other slots are empty.
func SpreadOffsets(offsets []int32, marks []uint64, present int) {
	for slot := len(offsets) - 2; slot >= present; slot-- {
		offsets[slot+1] = offsets[present]
		present -= int(marks[slot>>6] >> (slot & 63) & 1)
	}
}

// JoinByteStreams fills dst with values from index first on, given width
// streams of equal length that each hold one byte of every value.
func JoinByteStreams(dst, streams []byte, first, width int) {
	n, stride := len(dst)/width, len(streams)/width
	out, b := unsafe.Pointer(unsafe.SliceData(dst)), 0
	for ; b+4 <= width; b += 4 {
		s0, s1 := streams[b*stride+first:][:n], streams[(b+1)*stride+first:][:n]
		s2, s3 := streams[(b+2)*stride+first:][:n], streams[(b+3)*stride+first:][:n]
		for i := range s0 {
			*halfAt(out, i*width+b) = uint32(s0[i]) | uint32(s1[i])<<8 | uint32(s2[i])<<16 | uint32(s3[i])<<24
		}
	}
	for ; b < width; b++ {
		for i, value := range streams[b*stride+first:][:n] {
			dst[i*width+b] = value
		}
	}
}

// SkipPrefixed measures the first n byte strings of src, each of which follows its 32-bit length.
func SkipPrefixed(src []byte, n int) (size int, ok bool) {
	in := unsafe.Pointer(unsafe.SliceData(src))
	for ; n > 0 && size+4 <= len(src); n-- {
		size += 4 + int(*halfAt(in, size))
	}
	return size, n == 0 && size <= len(src)
}

// AppendPrefixed appends such strings to dst, within its capacity, and notes
// where each ends. It stops at one that is cut short or does not fit, and
// also returns how many it appended and how much of src they took.
func AppendPrefixed(dst []byte, ends []int32, src []byte) (grown []byte, count, size int) {
	const short = 48
	written := len(dst)
	dst = dst[:cap(dst)]
	out, in := unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(src))
	for ; count < len(ends) && size+4 <= len(src); count++ {
		length, from := int(*halfAt(in, size)), size+4
		switch room := min(len(src)-from, len(dst)-written); {
		case length > room:
			return dst[:written], count, size
		case length <= short && room >= short:
			// A few moves of a fixed size cost less than a call.
			d, s := (*[6]uint64)(unsafe.Add(out, written)), (*[6]uint64)(unsafe.Add(in, from))
			d[0], d[1], d[2], d[3], d[4], d[5] = s[0], s[1], s[2], s[3], s[4], s[5]
		default:
			copy(dst[written:], src[from:from+length])
		}
		written, size = written+length, from+length
		ends[count] = int32(written)
	}
	return dst[:written], count, size
}

// WidenBigEndian fills dst with signed big-endian integers of 1 to 8 bytes each.
func WidenBigEndian(dst []int64, src []byte, width int) {
	done, spare := 0, (64-8*width)&63
	if SIMD {
		done = widenBigEndianSIMD(dst, src, width)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = int64(bits.ReverseBytes64(bitsAt(src, 8*i*width))) >> spare
	}
}

// WidenBigEndian128 is WidenBigEndian for 9 to 16 bytes. It writes each low half and then the high half.
func WidenBigEndian128(dst []int64, src []byte, width int) {
	in, spare := unsafe.Pointer(unsafe.SliceData(src[:len(dst)/2*width])), (128-8*width)&63
	for i, at := 0, 0; i+2 <= len(dst); i, at = i+2, at+width {
		dst[i], dst[i+1] = int64(bits.ReverseBytes64(*wordAt(in, at+width-8))), int64(bits.ReverseBytes64(*wordAt(in, at)))>>spare
	}
}
