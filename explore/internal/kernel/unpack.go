package kernel

import (
	"encoding/binary"
	"unsafe"
)

// The kernels in this file read values that are packed lowest bit first.
// Eight values of any width, a group, take a whole number of bytes.

// Go does not merge byte loads into words on WebAssembly, so decoding kernels
// check their bounds once and then use these. All targets are little-endian.
func wordAt(base unsafe.Pointer, at int) *uint64 { return (*uint64)(unsafe.Add(base, at)) }
func halfAt(base unsafe.Pointer, at int) *uint32 { return (*uint32)(unsafe.Add(base, at)) }
func byteAt(base unsafe.Pointer, at int) *byte   { return (*byte)(unsafe.Add(base, at)) }

// Word returns eight bytes, which may reach past the end of text into its capacity.
func Word(text []byte, at int32) uint64 {
	return *wordAt(unsafe.Pointer((*[8]byte)(text[at:at+8])), 0)
}

// bitsAt returns at least 57 bits from a bit position, with zeros past the end of src.
func bitsAt(src []byte, bit int) uint64 {
	at := bit >> 3
	if at+8 <= len(src) {
		return *(*uint64)(unsafe.Pointer(&src[at])) >> (bit & 7)
	}
	var tail [8]byte
	copy(tail[:], src[at:])
	return binary.LittleEndian.Uint64(tail[:]) >> (bit & 7)
}

// unpackOverread is how far past a group's first byte the group kernels may load.
const unpackOverread = 40

// Unpack32 fills dst with the values of 1 to 32 bits in src, from the one at index first.
func Unpack32(dst []int32, src []byte, first, width int) {
	mask := uint64(1)<<width - 1
	head := min(len(dst), -first&7)
	for i := range head {
		dst[i] = int32(bitsAt(src, (first+i)*width) & mask)
	}
	done := head
	start := (first + head) / 8 * width
	if groups := min((len(dst)-head)/8, (len(src)-start-unpackOverread)/width); groups > 0 {
		if SIMD && width <= widestSIMDUnpack {
			unpackGroupsSIMD(dst[head:head+8*groups], src[start:], width)
		} else {
			unpackGroups(dst[head:head+8*groups], src[start:], width)
		}
		done += 8 * groups
	}
	for i := done; i < len(dst); i++ {
		dst[i] = int32(bitsAt(src, (first+i)*width) & mask)
	}
}

// widestSIMDUnpack is the most bits that fit a 32-bit lane wherever they start in a byte.
const widestSIMDUnpack = 25

// unpackGroups fills dst, a whole number of groups, from a src with unpackOverread bytes to spare.
func unpackGroups(dst []int32, src []byte, width int) {
	in, w := unsafe.Pointer(unsafe.SliceData(src)), uint(width)
	mask := uint64(1)<<w - 1
	if width <= 16 {
		for at := 0; len(dst) >= 8; at, dst = at+width, dst[8:] {
			a, b := *wordAt(in, at), *wordAt(in, at+width>>1)>>(4*w&7)
			dst[0], dst[1], dst[2], dst[3] = int32(a&mask), int32(a>>(w&63)&mask), int32(a>>(2*w&63)&mask), int32(a>>(3*w&63)&mask)
			dst[4], dst[5], dst[6], dst[7] = int32(b&mask), int32(b>>(w&63)&mask), int32(b>>(2*w&63)&mask), int32(b>>(3*w&63)&mask)
		}
		return
	}
	for at := 0; len(dst) >= 8; at, dst = at+width, dst[8:] {
		value := func(i int) int32 { return int32(*wordAt(in, at+i*width>>3) >> (i * width & 7) & mask) }
		dst[0], dst[1], dst[2], dst[3] = value(0), value(1), value(2), value(3)
		dst[4], dst[5], dst[6], dst[7] = value(4), value(5), value(6), value(7)
	}
}

// UnpackAt writes the values at shift plus each position to dst.
func UnpackAt(dst []int32, src []byte, positions []int32, shift, width int) {
	mask := uint64(1)<<width - 1
	for i, position := range positions {
		dst[i] = int32(bitsAt(src, (shift+int(position))*width) & mask)
	}
}

// runOverrun is how many values past a run UnpackRuns may write, or read the bits of.
const runOverrun = 32

// UnpackRuns decodes whole runs of Parquet's hybrid of repetition and bit
// packing, and returns how many values it wrote and bytes it read. It leaves
// to the caller any run that is unusual or near the end of either slice, and
// may write past the values that it counts.
func UnpackRuns(dst []int32, src []byte, width int) (values, size int) {
	if width == 0 || width > widestSIMDUnpack {
		return 0, 0
	}
	if SIMD {
		return unpackRunsSIMD(dst, src, width)
	}
	return unpackRuns(dst, src, width)
}

// runHeader reads a header of one or two bytes, or returns a size of 0.
func runHeader(word uint64) (header, size int) {
	switch {
	case word&0x80 == 0:
		return int(word & 0x7f), 1
	case word&0x8000 == 0:
		return int(word&0x7f | word>>1&0x3f80), 2
	}
	return 0, 0
}

func unpackRuns(dst []int32, src []byte, width int) (values, at int) {
	in, valueSize := unsafe.Pointer(unsafe.SliceData(src)), (width+7)>>3
	lastValue, lastByte := len(dst)-runOverrun, len(src)-unpackOverread-runOverrun/8*width
	for at <= lastByte {
		word := *wordAt(in, at)
		header, size := runHeader(word)
		count := header >> 1
		if header&1 == 0 {
			if size == 0 || values+count > lastValue {
				break
			}
			FillCodes(dst[values:values+count], int32(word>>(8*size)&(1<<(8*valueSize)-1)))
			values, at = values+count, at+size+valueSize
			continue
		}
		if values+8*count > lastValue || at+size+count*width > lastByte {
			break
		}
		unpackGroups(dst[values:values+8*count], src[at+size:], width)
		values, at = values+8*count, at+size+count*width
	}
	return values, at
}

// FillCodes sets all of dst to one value.
func FillCodes(dst []int32, value int32) {
	if len(dst) < 8 {
		for i := range dst {
			dst[i] = value
		}
		return
	}
	*(*[8]int32)(dst) = [8]int32{value, value, value, value, value, value, value, value}
	for filled := 8; filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
}

// LargestCode returns the greatest of the codes, taken as unsigned, or 0.
func LargestCode(codes []int32) uint32 {
	if SIMD {
		return largestCodeSIMD(codes)
	}
	return largestCode(codes)
}

func largestCode(codes []int32) uint32 {
	var a, b uint32
	for ; len(codes) >= 4; codes = codes[4:] {
		a, b = max(a, max(uint32(codes[0]), uint32(codes[1]))), max(b, max(uint32(codes[2]), uint32(codes[3])))
	}
	for _, code := range codes {
		a = max(a, uint32(code))
	}
	return max(a, b)
}

// UnpackDeltas fills dst with running sums: each is the one before, or last,
// plus least, plus the next value of 0 to 64 bits in src. It returns the final sum.
func UnpackDeltas(dst []int64, src []byte, width int, last, least int64) int64 {
	mask := uint64(1)<<width - 1
	i := 0
	if width <= 57 {
		in := unsafe.Pointer(unsafe.SliceData(src))
		delta := func(bit int) int64 { return least + int64(*wordAt(in, bit>>3)>>(bit&7)&mask) }
		for bit := 0; i+4 <= len(dst) && (bit+3*width)>>3+8 <= len(src); i, bit = i+4, bit+4*width {
			d := (*[4]int64)(dst[i:])
			d[0] = last + delta(bit)
			d[1] = d[0] + delta(bit+width)
			d[2] = d[1] + delta(bit+2*width)
			last = d[2] + delta(bit+3*width)
			d[3] = last
		}
	}
	for ; i < len(dst); i++ {
		value := bitsAt(src, i*width)
		if width > 57 {
			value = value&(1<<32-1) | bitsAt(src, i*width+32)<<32
		}
		last += least + int64(value&mask)
		dst[i] = last
	}
	return last
}
