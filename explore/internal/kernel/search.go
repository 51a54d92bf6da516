package kernel

import (
	"bytes"
	"encoding/binary"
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

// Search is bytes.Index.
func Search(data, needle []byte) int { return bytes.Index(data, needle) }
