package infer

import "lakeglass/explore/internal/kernel"

const wordBytes = 8

// uniform is the spelling of most columns that a program wrote: up to eight bytes, no sign, and always
// as many digits after the mark. Aligned at its end, each such number has its mark in the same byte.
type uniform struct {
	// sizes counts the lengths from least on that are allowed.
	least, sizes uint64
	// pattern clears the mark's byte. Adding limits then sets the top bit of any byte that is wrong.
	pattern, limits uint64
	// whole has the bytes before the mark.
	whole uint64
}

// newUniform takes a mark as settledMark gives it.
func newUniform(mark uint64, mostWhole, scale int) uniform {
	u := uniform{least: 1, limits: 0x76 * ones}
	if scale > 0 {
		if scale > wordBytes-2 || mark > 0xff {
			return uniform{}
		}
		at := 8 * (wordBytes - 1 - scale)
		u.least, u.pattern, u.limits, u.whole = uint64(scale)+2, mark<<at, u.limits|0x7f<<at, 1<<at-1
	}
	u.sizes = min(uint64(mostWhole), wordBytes+1-u.least)
	return u
}

// count says how many cells at the start are spelled so, with no leading zero.
func (u uniform) count(text []byte, cells []Cell) int {
	least, sizes, pattern, limits := u.least, u.sizes, u.pattern, u.limits
	for i, cell := range cells {
		digits, size := kernel.Word(text, cell.Start)^zeros, uint64(cell.End-cell.Start)
		word := digits<<(-8*int64(size)&63) ^ pattern
		// The second term is negative for a zero that another digit follows.
		if size-least >= sizes || (word+limits|word)&highBits|(digits&0xff-1)&(least-size)>>63 != 0 {
			return i
		}
	}
	return len(cells)
}

// fill reads the cells at the start that are spelled so, and returns how many those are.
func (u uniform) fill(values []int64, text []byte, cells []Cell) int {
	least, sizes, pattern, limits, whole := u.least, u.sizes, u.pattern, u.limits, u.whole
	values = values[:len(cells)]
	for i, cell := range cells {
		size := uint64(cell.End - cell.Start)
		word := (kernel.Word(text, cell.Start)^zeros)<<(-8*int64(size)&63) ^ pattern
		if size-least >= sizes || (word+limits|word)&highBits != 0 {
			return i
		}
		values[i] = eightDigits(word&whole<<8 | word&^whole)
	}
	return len(cells)
}

// eightDigits reads a digit from each byte, the highest first.
func eightDigits(word uint64) int64 {
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return int64(uint32(word*10000 + word>>32))
}
