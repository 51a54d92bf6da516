package kernel

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"runtime"
)

// These kernels take strings as offsets into data, one more offset than dst has rows.

// MarkAffix marks the strings that start with affix, end with it if atEnd is
// set, or are equal to it if whole is set.
func MarkAffix(dst []uint8, data []byte, offsets []int32, affix []byte, atEnd, whole bool) {
	size := int32(len(affix))
	var head [8]byte
	mask := ^uint64(0) >> (64 - 8*copy(head[:], affix))
	word := binary.LittleEndian.Uint64(head[:])
	var spare uint32 // how much longer than the affix a string may be
	if !whole {
		spare = 1<<31 - 1
	}
	fromEnd := -int32(OneIf(atEnd))
	start := offsets[0]
	for i, end := range offsets[1 : len(dst)+1] {
		extra := end - start - size
		at := int(start + extra&fromEnd&^(extra>>31))
		mark := OneIf(uint32(extra) <= spare)
		wordFits := at+8 <= len(data)
		if wordFits {
			mark &= OneIf(binary.LittleEndian.Uint64(data[at:])&mask == word)
		}
		if (size > 8 || !wordFits) && mark != 0 {
			mark = OneIf(string(data[at:at+len(affix)]) == string(affix))
		}
		dst[i], start = mark, end
	}
}

// MarkContains marks the strings that contain needle. It searches the whole
// buffer at once, so a string without a match costs nothing of its own.
func MarkContains(dst []uint8, data []byte, offsets []int32, needle []byte) {
	clear(dst)
	data = data[:offsets[len(dst)]]
	for row, at := 0, int(offsets[0]); row < len(dst); row++ {
		found := Search(data[at:], needle)
		if found < 0 {
			return
		}
		end := int32(at + found + len(needle))
		for offsets[row+1] < end {
			row++
		}
		if start := int(offsets[row]); at+found < start { // it straddles two strings
			at, row = start, row-1
			continue
		}
		dst[row], at = 1, int(offsets[row+1])
	}
}

// Search is bytes.Index, which in WebAssembly goes a byte at a time. There
// this looks for the needle's first and last bytes at many places at once.
func Search(data, needle []byte) int {
	if runtime.GOARCH != "wasm" || len(needle) == 0 {
		return bytes.Index(data, needle)
	}
	return searchByEnds(data, needle)
}

func searchByEnds(data, needle []byte) int {
	last := len(needle) - 1
	firsts, lasts := eightMarks*uint64(needle[0]), eightMarks*uint64(needle[last])
	at := 0
	for ; at+last+8 <= len(data); at += 8 {
		if SIMD {
			if at += skipToEndsSIMD(data[at:], needle); at+last+8 > len(data) {
				break
			}
		}
		differences := (binary.LittleEndian.Uint64(data[at:]) ^ firsts) | (binary.LittleEndian.Uint64(data[at+last:]) ^ lasts)
		for zeros := (differences - eightMarks) &^ differences & highBits; zeros != 0; zeros &= zeros - 1 {
			if start := at + bits.TrailingZeros64(zeros)>>3; string(data[start:start+len(needle)]) == string(needle) {
				return start
			}
		}
	}
	for ; at+last < len(data); at++ {
		if data[at] == needle[0] && string(data[at:at+len(needle)]) == string(needle) {
			return at
		}
	}
	return -1
}

const highBits = eightMarks << 7

// IsASCII reports whether no byte has its high bit set.
func IsASCII(data []byte) bool {
	var all uint64
	for ; len(data) >= 32; data = data[32:] {
		part := (*[32]byte)(data)
		all |= binary.LittleEndian.Uint64(part[:]) | binary.LittleEndian.Uint64(part[8:]) |
			binary.LittleEndian.Uint64(part[16:]) | binary.LittleEndian.Uint64(part[24:])
	}
	for _, b := range data {
		all |= uint64(b)
	}
	return all&highBits == 0
}

// SwapCase changes the case of the 26 letters from first, in ASCII text.
func SwapCase(text []byte, first byte) {
	// Adding these carries into a byte's high bit from the first letter on, and from past the last.
	from, past := eightMarks*uint64(0x80-first), eightMarks*uint64(0x80-first-26)
	swap := func(part []byte) {
		word := binary.LittleEndian.Uint64(part)
		binary.LittleEndian.PutUint64(part, word^(word+from)&^(word+past)&highBits>>2)
	}
	for ; len(text) >= 32; text = text[32:] {
		part := (*[32]byte)(text)
		swap(part[:])
		swap(part[8:])
		swap(part[16:])
		swap(part[24:])
	}
	for i, b := range text {
		text[i] = b ^ OneIf(b-first < 26)<<5
	}
}
