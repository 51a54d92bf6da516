package infer

import (
	"math/bits"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// Cell is where a value lies in some text. An empty one is NULL.
type Cell struct{ Start, End int32 }

// The loops below take the commonest spellings eight bytes at a time, and leave the rest to See and put.
const (
	ones     = 0x0101010101010101
	zeros    = '0' * ones
	highBits = 0x80 * ones
)

// nonDigits marks the bytes above 9, and may mark those that follow one.
func nonDigits(word uint64) uint64 { return (word + 0x76*ones | word) & highBits }

// SeeAll is See for each cell that is not empty.
func (c *Column) SeeAll(text []byte, cells []Cell) {
	for len(cells) > 0 && !c.IsText() {
		if cells = c.SkipKnown(text, cells); len(cells) == 0 {
			return
		}
		if cell := cells[0]; cell.End > cell.Start {
			c.See(text[cell.Start:cell.End])
		}
		cells = cells[1:]
	}
}

// SkipKnown passes over plainly spelled values that would teach the column nothing.
func (c *Column) SkipKnown(text []byte, cells []Cell) []Cell {
	switch {
	case c.facts&isNumber != 0:
		mark, known := c.settledMark()
		return c.skipShortNumbers(text, cells[newUniform(mark, known.whole, known.scale).count(text, cells):])
	case c.facts&(isMoment|lacksZone|hasNanos) == isMoment|lacksZone:
		return cells[readDates(nil, text, cells):]
	}
	return cells
}

// settledMark is the column's decimal mark as it appears in a word less its zeros. Until one is ruled out, it matches no byte.
func (c *Column) settledMark() (mark uint64, known digits) {
	switch {
	case c.numbers[comma].failed && c.facts&hasPoint != 0:
		return '.' ^ '0', c.numbers[point]
	case c.numbers[point].failed && c.facts&hasComma != 0:
		return ',' ^ '0', c.numbers[comma]
	}
	return 256, digits{whole: min(c.numbers[point].whole, c.numbers[comma].whole)}
}

// skipShortNumbers passes over the numbers of up to eight bytes, after any minus, that would teach the column nothing.
func (c *Column) skipShortNumbers(text []byte, cells []Cell) []Cell {
	mark, known := c.settledMark()
	mostWhole, mostScale := uint64(known.whole), uint64(known.scale)
	for i, cell := range cells {
		word, size := kernel.Word(text, cell.Start), uint64(cell.End-cell.Start)
		if byte(word) == '-' && size > 1 {
			word, size = kernel.Word(text, cell.Start+1), size-1
		}
		word ^= zeros
		others := nonDigits(word) & (1<<(8*size) - 1)
		whole := min(uint64(bits.TrailingZeros64(others))>>3, size)
		if size > 8 || whole > mostWhole || byte(word) == 0 && whole > 1 ||
			others != 0 && (others&(others-1) != 0 || word>>(8*whole&63)&0xff != mark || size-whole-2 >= mostScale) {
			return cells[i:]
		}
	}
	return nil
}

var monthDays = [16]uint64{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// monthStarts has the days since 1970 of the months that readDates reads, sixteen places to a year.
var monthStarts = func() (days [200 * 16]int32) {
	for i := range days {
		days[i] = int32(vector.DaysFromCivil(int64(1900+i/16), int64(i%16), 1))
	}
	return days
}()

// readDates counts the cells at the start that are like 2006-01-02, in a year from 1900 to 2099, and
// puts them in values unless that is nil. It declines 29 February.
func readDates(values []int32, text []byte, cells []Cell) int {
	const dashes = ('-'^'0')<<32 | ('-'^'0')<<56
	for i, cell := range cells {
		if cell.End-cell.Start != 10 {
			return i
		}
		head, tail := kernel.Word(text, cell.Start)^zeros^dashes, (kernel.Word(text, cell.Start+2)^zeros)>>48
		pairs := head*10 + head>>8
		year, month, day := pairs&0xff*100+pairs>>16&0xff-1900, pairs>>40&0xff, tail&0xff*10+tail>>8-1
		if nonDigits(head)|nonDigits(tail)|head&(0xff<<32|0xff<<56)|month>>4 != 0 || day >= monthDays[month&15] || year >= 200 {
			return i
		}
		if values != nil {
			values[i] = monthStarts[year*16+month] + int32(day)
		}
	}
	return len(cells)
}

// Fill makes a flat vector of the cells, for any type but string. It returns the place of a cell that does not fit, or -1.
func (r *Reading) Fill(into *vector.Vector, text []byte, cells []Cell) int {
	into.Alloc(r.Type, len(cells))
	exact := r.Type.Storage() == vector.I64 && r.Type.IsNumeric()
	row := 0
	if exact {
		row = newUniform(uint64(marks[r.mark]^'0'), wordBytes, r.Type.Scale).fill(vector.Values[int64](into), text, cells)
	}
	for ; row < len(cells); row++ {
		switch {
		case exact:
			row += r.fillShortNumbers(vector.Values[int64](into)[row:], text, cells[row:])
		case r.Type.Kind == vector.Date:
			row += readDates(vector.Values[int32](into)[row:], text, cells[row:])
		}
		if row == len(cells) {
			break
		}
		if cell := cells[row]; cell.End == cell.Start {
			clear(into.Data[row*r.Type.Storage().Width():][:r.Type.Storage().Width()])
			into.SetNull(row)
		} else if !r.put(into, row, text[cell.Start:cell.End]) {
			return row
		}
	}
	return -1
}

func (r *Reading) fillShortNumbers(values []int64, text []byte, cells []Cell) int {
	mark, scale := uint64(marks[r.mark]^'0'), uint64(r.Type.Scale)
	for i, cell := range cells {
		word, size, sign := kernel.Word(text, cell.Start), uint64(cell.End-cell.Start), int64(1)
		if byte(word) == '-' && size > 1 {
			word, size, sign = kernel.Word(text, cell.Start+1), size-1, -1
		}
		if size-1 >= 8 {
			return i
		}
		word = (word ^ zeros) << ((64 - 8*size) & 63)
		missing := scale
		if others := nonDigits(word); others != 0 {
			at := uint64(bits.TrailingZeros64(others)) & 56
			if missing -= 7 - at>>3; others&(others-1) != 0 || word>>at&0xff != mark || missing > scale {
				return i
			}
			word = word&(1<<at-1)<<8 | word&^(1<<at<<8-1)
		}
		values[i] = sign * eightDigits(word) * powers[missing]
	}
	return len(cells)
}
