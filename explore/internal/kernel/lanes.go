package kernel

import (
	"math/bits"
	"unsafe"
)

// LaneBlock is how many values FastLanes packs together.
const LaneBlock = 1024

// A laneRow is one word of every lane. Whatever the size of a lane, that is 1,024 bits.
type laneRow = [16]uint64

// laneOrder is its own inverse.
var laneOrder = [8]int{0, 4, 2, 6, 1, 5, 3, 7}

// UnpackLanes writes the 1,024 values of a FastLanes block to dst, in order,
// size bytes each. The block takes 128 bytes for each bit of width.
func UnpackLanes(dst, packed []byte, size, width int) {
	dst, packed = dst[:LaneBlock*size], packed[:128*width]
	if width == 0 {
		clear(dst)
		return
	}
	out, in := unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(packed))
	if SIMD {
		unpackLanesSIMD(out, in, size, width)
	} else {
		unpackLanes(out, in, size, width)
	}
}

// eachLane has the lowest bit of each lane, by their size. Masks made of it let 64-bit shifts serve lanes of any size.
var eachLane = [9]uint64{1: 0x0101010101010101, 2: 0x0001000100010001, 4: 0x0000000100000001, 8: 1}

// rowStarts has the first of the values that each row of a block holds.
var rowStarts = func() (starts [64]int) {
	for row := range starts {
		starts[row] = laneOrder[row/8]*16 + row%8*128
	}
	return starts
}()

// unpackLanes takes each value's low bits from one word of its lane, and what is left of it from the next.
func unpackLanes(out, in unsafe.Pointer, size, width int) {
	laneBits, ones, down := 8*size, eachLane[size], 0
	all := ones * (1<<width - 1)
	for row := range laneBits {
		o, a := (*laneRow)(unsafe.Add(out, rowStarts[row]*size)), (*laneRow)(in)
		left := laneBits - down
		if left >= width {
			for i := 0; i < len(o)-3; i += 4 {
				o[i], o[i+1], o[i+2], o[i+3] = a[i]>>(down&63)&all, a[i+1]>>(down&63)&all, a[i+2]>>(down&63)&all, a[i+3]>>(down&63)&all
			}
		} else {
			b, low := (*laneRow)(unsafe.Add(in, 128)), ones*(1<<left-1)
			for i := range o {
				o[i] = a[i]>>(down&63)&low | b[i]<<(left&63)&(all&^low)
			}
		}
		if down += width; down >= laneBits && row < laneBits-1 {
			down, in = down-laneBits, unsafe.Add(in, 128)
		}
	}
}

// LaneValue returns one value of a FastLanes block.
func LaneValue(packed []byte, size, width, index int) uint64 {
	if width == 0 {
		return 0
	}
	// Each step is a shift or a mask, since the size is a power of two.
	scale := bits.TrailingZeros8(uint8(size)) & 3
	lane := index & (127 >> scale)
	bit := (laneOrder[(index&127-lane)>>4&7]*8 + index>>7) * width
	row, down, at := bit>>(scale+3), bit&(8*size-1), lane<<scale
	// A word of the row holds the lane's word whole.
	word := func(row int) uint64 {
		return *wordAt(unsafe.Pointer((*[128]byte)(packed[128*row:])), at&^7) >> (at & 7 * 8)
	}
	value := word(row) >> (down & 63)
	if left := 8*size - down; left < width {
		value = value&(1<<(left&63)-1) | word(row+1)<<(left&63)
	}
	return value & (1<<width - 1)
}

// WidenUnsigned fills dst with base plus each unsigned integer of src, which
// has size bytes. Src may be dst's own bytes if the sizes are equal.
func WidenUnsigned[T int32 | int64](dst []T, src []byte, size int, base T) {
	src = src[:len(dst)*size]
	if SIMD {
		done := widenUnsignedSIMD(dst, src, size, base)
		dst, src = dst[done:], src[done*size:]
	}
	switch size {
	case 1:
		widen(dst, src, base)
	case 2:
		widen(dst, wordsOf[uint16](src), base)
	case 4:
		widen(dst, wordsOf[uint32](src), base)
	default:
		widen(dst, wordsOf[uint64](src), base)
	}
}

// WidenSigned fills dst with the signed integers of src, which have size bytes.
func WidenSigned[T int32 | int64](dst []T, src []byte, size int) {
	switch src = src[:len(dst)*size]; size {
	case 1:
		widen(dst, wordsOf[int8](src), 0)
	case 2:
		widen(dst, wordsOf[int16](src), 0)
	case 4:
		widen(dst, wordsOf[int32](src), 0)
	default:
		widen(dst, wordsOf[int64](src), 0)
	}
}

func widen[D int32 | int64, S int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](dst []D, src []S, base D) {
	for ; len(dst) >= 8; dst, src = dst[8:], src[8:] {
		d, s := (*[8]D)(dst), (*[8]S)(src)
		d[0], d[1], d[2], d[3] = D(s[0])+base, D(s[1])+base, D(s[2])+base, D(s[3])+base
		d[4], d[5], d[6], d[7] = D(s[4])+base, D(s[5])+base, D(s[6])+base, D(s[7])+base
	}
	for i := range dst {
		dst[i] = D(src[i]) + base
	}
}

// MarkSpan sets a bit for each of a block's values that lies from low to low+span, taken as unsigned.
func MarkSpan(marks *[LaneBlock / 64]uint64, values *[LaneBlock]int32, low, span uint32) {
	if SIMD {
		markSpanSIMD(marks, values, low, span)
	} else {
		markSpan(marks, values, low, span)
	}
}

func markSpan(marks *[LaneBlock / 64]uint64, values *[LaneBlock]int32, low, span uint32) {
	// The subtraction borrows into the top bit exactly when the value is inside.
	inside := func(value int32) uint64 { return (uint64(uint32(value)-low) - uint64(span) - 1) >> 63 }
	for i := range marks {
		var word uint64
		for v := values[64*i : 64*i+64]; len(v) >= 4; v = v[4:] {
			word = word>>4 | (inside(v[0])|inside(v[1])<<1|inside(v[2])<<2|inside(v[3])<<3)<<60
		}
		marks[i] = word
	}
}

// SelectBits writes to dst the places of the set bits among the first len(dst).
func SelectBits(dst []int32, marks []uint64) []int32 {
	count := 0
	for i, word := range marks[:(len(dst)+63)/64] {
		if left := len(dst) - 64*i; left < 64 {
			word &= 1<<left - 1
		}
		for ; word != 0; word &= word - 1 {
			dst[count] = int32(64*i + bits.TrailingZeros64(word))
			count++
		}
	}
	return dst[:count]
}
