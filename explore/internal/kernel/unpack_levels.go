package kernel

import (
	"math/bits"
	"unsafe"
)

// A level says how deep in nested data a value repeats or is defined. Levels
// are bytes below 128, so that a word holds eight with a spare bit in each.

const (
	levelOnes  = 0x0101010101010101
	levelFlags = 0x8080808080808080
)

// levelsReaching flags each of the eight levels from at that is not below least.
func levelsReaching(levels []byte, at int, least byte) uint64 {
	return (*wordAt(unsafe.Pointer(unsafe.SliceData(levels)), at) + levelOnes*uint64(0x80-least)) & levelFlags
}

// Unpack8 fills dst with the values of 1 to 7 bits in src, from the one at index first.
func Unpack8(dst, src []byte, first, width int) {
	out, w := unsafe.Pointer(unsafe.SliceData(dst)), uint(width)
	// Each step moves the upper half of every field to its own wider field.
	by4, by2, by1 := uint64(1)<<(4*w)-1, (uint64(1)<<(2*w)-1)*(1+1<<32), (uint64(1)<<w-1)*0x0001000100010001
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		x := bitsAt(src, (first+i)*width)
		x = x&by4 | x>>(4*w&63)&by4<<32
		x = x&by2 | x>>(2*w&63)&by2<<16
		*wordAt(out, i) = x&by1 | x>>(w&63)&by1<<8
	}
	for ; i < len(dst); i++ {
		dst[i] = byte(bitsAt(src, (first+i)*width)) & (1<<w - 1)
	}
}

// FillLevels sets all of dst to one level.
func FillLevels(dst []byte, level byte) {
	const shortRun = 64
	out, filled := unsafe.Pointer(unsafe.SliceData(dst)), 0
	for ; filled < shortRun && filled+8 <= len(dst); filled += 8 {
		*wordAt(out, filled) = levelOnes * uint64(level)
	}
	for ; filled < shortRun && filled < len(dst); filled++ {
		dst[filled] = level
	}
	for ; filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
}

// CountLevels counts the levels that are not below least.
func CountLevels(levels []byte, least byte) (count int) {
	i := 0
	for ; i+32 <= len(levels); i += 32 {
		count += bits.OnesCount64(levelsReaching(levels, i, least) | levelsReaching(levels, i+8, least)>>1 |
			levelsReaching(levels, i+16, least)>>2 | levelsReaching(levels, i+24, least)>>3)
	}
	for ; i+8 <= len(levels); i += 8 {
		count += bits.OnesCount64(levelsReaching(levels, i, least))
	}
	for _, level := range levels[i:] {
		count += int(level+0x80-least) >> 7
	}
	return count
}

// MarkLevels writes a bit for each level, set if it is not below least.
func MarkLevels(marks []uint64, levels []byte, least byte) {
	eight := func(at int) uint64 { return levelsReaching(levels, at, least) * 0x0002040810204081 >> 56 }
	i := 0
	for ; i+64 <= len(levels); i += 64 {
		marks[i>>6] = eight(i) | eight(i+8)<<8 | eight(i+16)<<16 | eight(i+24)<<24 |
			eight(i+32)<<32 | eight(i+40)<<40 | eight(i+48)<<48 | eight(i+56)<<56
	}
	if i < len(levels) {
		var word uint64
		for bit, level := range levels[i:] {
			word |= uint64(level+0x80-least) >> 7 << (bit & 63)
		}
		marks[i>>6] = word
	}
}

// SpanRows measures the longest prefix of repetition levels in which no more
// than rows start, and says how many do. A row starts at each 0.
func SpanRows(levels []byte, rows int) (length, started int) {
	for ; length+8 <= len(levels) && started+8 <= rows; length += 8 {
		started += 8 - bits.OnesCount64(levelsReaching(levels, length, 1))
	}
	for ; length < len(levels); length++ {
		if levels[length] == 0 {
			if started == rows {
				break
			}
			started++
		}
	}
	return length, started
}
