package zstd

import (
	"math/bits"
	"slices"
	"unsafe"
)

// A sequence is some literals and then a match: a copy of earlier output. Its three numbers each have a table.
const (
	literalLengths = iota
	offsets
	matchLengths
)

// These are the tables of RFC 8878, section 3.1.1.3.2.
var alphabets = [3]*alphabet{
	literalLengths: newAlphabet(0, slices.Concat(make([]uint8, 16), []uint8{1, 1, 1, 1, 2, 2, 3, 3, 4}, counting(6, 16)), 9).withDefault(6,
		4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, rare, rare, rare, rare),
	offsets: newAlphabet(1, counting(0, 31), 8).withDefault(5,
		1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, rare, rare, rare, rare, rare),
	matchLengths: newAlphabet(3, slices.Concat(make([]uint8, 32), []uint8{1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5}, counting(7, 16)), 9).withDefault(6,
		slices.Concat([]int16{1, 4, 3, 2, 2, 2, 2, 2, 2}, slices.Repeat([]int16{1}, 37), slices.Repeat([]int16{rare}, 7))...),
}

func counting(first, last uint8) (numbers []uint8) {
	for n := first; n <= last; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

// How a block gives each table.
const (
	predefinedTable = iota
	oneSymbolTable
	describedTable
	earlierTable
)

// readSequences runs the sequences in the input from at, and returns the new position in dst, or -1.
func (d *decoder) readSequences(dst []byte, written, literals, at, end int) int {
	header := int(d.above(8 * at))
	count, size := header&0xff, 1
	if count == 255 {
		count, size = header>>8&0xffff+0x7f00, 3
	} else if count >= 128 {
		count, size = (count-128)<<8+header>>8&0xff, 2
	}
	used := 0
	if at += size; count > 0 {
		if at = d.readTables(at, end); at < 0 {
			return -1
		}
		written, used = d.run(dst, written, literals, count, at, end)
	} else if at != end {
		return -1
	}
	if written < 0 || literals-used > len(dst)-written {
		return -1
	}
	return written + copy(dst[written:], d.literals[used:literals])
}

func (d *decoder) readTables(at, end int) int {
	if at >= end || d.input[at]&3 != 0 {
		return -1
	}
	modes := d.input[at]
	at++
	for i, a := range alphabets {
		t := &d.tables[i]
		switch modes >> (6 - 2*i) & 3 {
		case predefinedTable:
			*t = a.predefined
		case oneSymbolTable:
			if at >= end || int(d.input[at]) >= len(a.symbols) {
				return -1
			}
			t.states[0], t.accuracy, t.ready = a.symbols[d.input[at]], 0, true
			at++
		case describedTable:
			at = d.readTable(t, a, at, end)
		case earlierTable:
		}
		if at < 0 || !t.ready {
			return -1
		}
	}
	return at
}

// sequence has its offset resolved, repeats included.
type sequence struct{ literals, length, offset uint32 }

// cursor is the place in a block's bit stream, and the state of each table there.
type cursor struct {
	bit    int
	states [3]int
}

// run returns the new position in dst, or -1, and how many literals it used.
// Decoding and copying are separate loops so that each has few enough values to keep in registers.
func (d *decoder) run(dst []byte, written, literals, count, start, end int) (_, used int) {
	c := cursor{bit: d.streamTop(start, end)}
	for i := range c.states {
		accuracy := d.tables[i].accuracy
		if c.bit -= accuracy; c.bit < 8*start {
			return -1, 0
		}
		c.states[i] = lowBits(d.above(c.bit), uint8(accuracy))
	}
	for count > 0 {
		n := min(count, len(d.batch))
		count -= n
		if !d.decodeBatch(&c, d.batch[:n-1]) {
			return -1, 0
		}
		// The block's last sequence leads to no further state, so the bits taken for one are given back.
		unused := 0
		for i, state := range c.states {
			unused += int(d.tables[i].at(state).nextBits)
		}
		if !d.decodeBatch(&c, d.batch[n-1:n]) || count == 0 && c.bit+unused != 8*start {
			return -1, 0
		}
		if written, used = d.copyBatch(dst, written, used, literals, n); written < 0 {
			return -1, 0
		}
	}
	return written, used
}

// decodeBatch fills a batch, and reports whether the stream lasted. Each rotation of
// the input brings the next field to the bottom. The order of statements keeps few values alive at once.
func (d *decoder) decodeBatch(c *cursor, batch []sequence) bool {
	bit := c.bit
	l, o, m := d.tables[literalLengths].at(c.states[literalLengths]), d.tables[offsets].at(c.states[offsets]), d.tables[matchLengths].at(c.states[matchLengths])
	for i := range batch {
		if bit < 8*lead {
			return false
		}
		s := &batch[i]
		input := rotate(d.below(bit), o.extraBits)
		s.offset = uint32(o.value(input))
		input = rotate(input, m.extraBits)
		s.length = uint32(m.value(input))
		taken := int(l.allBits) + int(o.allBits) + int(m.allBits)
		if bit -= taken; taken > wordBits {
			input = d.below(bit + taken - int(o.extraBits) - int(m.extraBits))
		}
		input = rotate(input, l.extraBits)
		s.literals = uint32(l.value(input))

		// Codes 1 to 3 name recent offsets, and move up by one after no literals.
		if code := int(s.offset); code > 3 {
			d.repeats[2] = d.repeats[1]
			d.repeats[1] = d.repeats[0]
			d.repeats[0] = code - 3
		} else if recent := code - 1 - (int(s.literals)-1)>>63; recent > 0 {
			d.repeats[3] = d.repeats[0] - 1
			offset := d.repeats[recent&3]
			d.repeats[2] = d.repeats[(2-recent>>1)&3]
			d.repeats[1] = d.repeats[0]
			d.repeats[0] = offset
		}
		s.offset = uint32(d.repeats[0])

		input = rotate(input, l.nextBits)
		l = d.tables[literalLengths].at(l.successor(input))
		input = rotate(input, m.nextBits)
		m = d.tables[matchLengths].at(m.successor(input))
		o = d.tables[offsets].at(o.successor(rotate(input, o.nextBits)))
	}
	*c = cursor{bit, [3]int{d.tables[literalLengths].indexOf(l), d.tables[offsets].indexOf(o), d.tables[matchLengths].indexOf(m)}}
	return true
}

func rotate(input uint64, count uint8) uint64 { return bits.RotateLeft64(input, int(count)) }

// move16 copies in order, so from may be as little as 8 bytes before to.
func move16(to, from unsafe.Pointer, at int) {
	*word(to, at) = *word(from, at)
	*word(to, at+8) = *word(from, at+8)
}

// copyBatch returns the positions in dst, or -1, and in the literals after n sequences.
func (d *decoder) copyBatch(dst []byte, written, used, available, n int) (int, int) {
	out := unsafe.Pointer(unsafe.SliceData(dst))
	for i := 0; i < n; i++ {
		// Most sequences are short, and take this loop, which makes no call.
		for ; i < n; i++ {
			s := &d.batch[i&(len(d.batch)-1)]
			literals, length, offset := int(s.literals), int(s.length), int(s.offset)
			match := written + literals
			if (16-literals)|(32-length)|(offset-8)|(match-offset)|(len(dst)-match-length)|(available-used-literals) < 0 {
				break
			}
			move16(unsafe.Add(out, written), unsafe.Add(unsafe.Pointer(&d.literals), used), 0)
			to, from := unsafe.Add(out, match), unsafe.Add(out, match-offset)
			move16(to, from, 0)
			if length > 16 {
				move16(to, from, 16)
			}
			written, used = match+length, used+literals
		}
		if i == n {
			break
		}
		s := d.batch[i]
		if int(s.literals) > available-used || !copySequence(dst, written, d.literals[used:], s) {
			return -1, 0
		}
		written, used = written+int(s.literals+s.length), used+int(s.literals)
	}
	return written, used
}

// copySequence takes a sequence of any size, and reports whether it fits.
func copySequence(dst []byte, written int, literals []byte, s sequence) bool {
	match, length, offset := written+int(s.literals), int(s.length), int(s.offset)
	if (len(dst)-match-length)|(match-offset)|(offset-1) < 0 {
		return false
	}
	out := unsafe.Pointer(unsafe.SliceData(dst))
	moveWords(unsafe.Add(out, written), unsafe.Pointer(unsafe.SliceData(literals)), int(s.literals))
	to, from := unsafe.Add(out, match), unsafe.Add(out, match-offset)
	if offset < 8 {
		// Once the pattern is repeated to a word's length, it can be copied from further back.
		t, f := (*[8]byte)(to), (*[8]byte)(from)
		t[0] = f[0]
		t[1] = f[1]
		t[2] = f[2]
		t[3] = f[3]
		t[4] = f[4]
		t[5] = f[5]
		t[6] = f[6]
		t[7] = f[7]
		to, from, length = unsafe.Add(to, 8), unsafe.Add(to, 8-int(wholePatterns[offset&7])), length-8
	}
	moveWords(to, from, length)
	return true
}

// moveWords copies at least size bytes, in order.
func moveWords(to, from unsafe.Pointer, size int) {
	for at := 0; at < size; at += 32 {
		t, f := (*[4]uint64)(unsafe.Add(to, at)), (*[4]uint64)(unsafe.Add(from, at))
		t[0] = f[0]
		t[1] = f[1]
		t[2] = f[2]
		t[3] = f[3]
	}
}

// wholePatterns holds each short offset's smallest multiple of 8 or more.
var wholePatterns = [8]uint8{1: 8, 8, 9, 8, 10, 12, 14}
