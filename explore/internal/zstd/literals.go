package zstd

import (
	"math/bits"
	"unsafe"
)

const maxCodeBits = 11

var weightAlphabet = newAlphabet(0, make([]uint8, maxCodeBits+1), 6)

// readLiterals decodes a block's literals. It returns their number, or -1, and where their section ends.
func (d *decoder) readLiterals(end int) (count, next int) {
	header := d.above(8 * lead)
	kind, format := header&3, header>>2&3
	if kind == raw || kind == repeated {
		count, next = int(header&0xff>>3), lead+1
		if format&1 != 0 {
			next = lead + 2 + int(format>>1)
			count = lowBits(header>>4, uint8(8*(next-lead)-4))
		}
		switch {
		case count > MaxBlock:
		case kind == raw && next+count <= end:
			return copy(d.literals[:], d.input[next:next+count]), next + count
		case kind == repeated && next < end:
			fill(d.literals[:count], d.input[next])
			return count, next + 1
		}
		return -1, 0
	}
	width := [4]uint8{10, 10, 14, 18}[format]
	start := lead + int(4+2*width)/8
	count, next = lowBits(header>>4, width), start+lowBits(header>>(4+width), width)
	if count > MaxBlock || next > end {
		return -1, 0
	}
	if kind == compressed {
		start = d.readHuffmanTable(start, next)
		d.hasHuffman = start >= 0
	}
	if !d.hasHuffman || format == 0 && !d.finishStream(d.streamTop(start, next), start, d.literals[:count]) ||
		format != 0 && !d.readFourStreams(start, next, count) {
		return -1, 0
	}
	return count, next
}

// readHuffmanTable returns where the table's description ends, or -1.
func (d *decoder) readHuffmanTable(at, end int) int {
	var weights [256]uint8
	count, size := 0, int(d.input[at])
	if size >= 128 {
		count = size - 127
		size = (count + 1) / 2
	}
	if at++; at+size > end {
		return -1
	}
	for i := range count {
		weights[i] = d.input[at+i/2] >> (4 - 4*(i&1)) & 15
	}
	if count == 0 {
		count = d.readCodedWeights(&weights, at, at+size)
	}
	if count < 0 || !d.buildHuffman(weights[:count+1]) {
		return -1
	}
	return at + size
}

// readCodedWeights returns how many weights it read, or -1.
func (d *decoder) readCodedWeights(weights *[256]uint8, at, end int) int {
	var table fseTable
	if at = d.readTable(&table, weightAlphabet, at, end); at < 0 {
		return -1
	}
	width := uint8(table.accuracy)
	bit := d.streamTop(at, end) - 2*int(width)
	if bit < 8*at {
		return -1
	}
	// Two states take turns until the stream runs out.
	state, other := lowBits(d.above(bit)>>width, width), lowBits(d.above(bit), width)
	for count := 0; count+2 < len(weights); count++ {
		current := table.states[state]
		weights[count] = uint8(current.base)
		if bit -= int(current.nextBits); bit < 8*at {
			weights[count+1] = uint8(table.states[other].base)
			return count + 2
		}
		state, other = other, int(current.next)+lowBits(d.above(bit), current.nextBits)
	}
	return -1
}

// buildHuffman maps the next maxCodeBits of a stream to a symbol and the
// length of its code. The last weight is whatever completes the tree.
func (d *decoder) buildHuffman(weights []uint8) bool {
	total := 0
	for _, weight := range weights {
		total += 1 << weight >> 1
	}
	depth := bits.Len(uint(total))
	missing := 1<<depth - total
	if total == 0 || depth > maxCodeBits || missing&(missing-1) != 0 {
		return false
	}
	weights[len(weights)-1] = uint8(bits.Len(uint(missing)))

	var starts [maxCodeBits + 2]int // of the entries of each weight
	span := func(weight uint8) int { return 1 << weight >> 1 << (maxCodeBits - depth) }
	for _, weight := range weights {
		starts[weight+1] += span(weight)
	}
	for weight := 1; weight < len(starts); weight++ {
		starts[weight] += starts[weight-1]
	}
	for symbol, weight := range weights {
		entries, entry := d.huffman[starts[weight]:][:span(weight)], uint16(symbol<<8|(depth+1-int(weight)))
		starts[weight] += len(entries)
		for ; len(entries) >= 4; entries = entries[4:] {
			*word(unsafe.Pointer(&entries[0]), 0) = uint64(entry) * 0x0001000100010001
		}
		for i := range entries {
			entries[i] = entry
		}
	}
	return true
}

// symbol decodes one literal from the top of window, and shifts its code out.
func (d *decoder) symbol(window uint64, out unsafe.Pointer, at int) uint64 {
	entry := d.huffman[window>>(64-maxCodeBits)]
	*(*byte)(unsafe.Add(out, at)) = byte(entry >> 8)
	return window << (entry & 63)
}

// finishStream fills out from a position in the stream at start, which must then be used up.
func (d *decoder) finishStream(bit, start int, out []byte) bool {
	for i := range out {
		if bit < 8*start {
			return false
		}
		entry := d.huffman[d.below(bit)>>(64-maxCodeBits)]
		out[i], bit = byte(entry>>8), bit-int(entry&63)
	}
	return bit == 8*start
}

func (d *decoder) readFourStreams(at, end, count int) bool {
	const jumpTable = 6
	share, sizes := (count+3)/4, d.above(8*at)
	starts := [5]int{0: at + jumpTable, 4: end}
	for i := range 3 {
		starts[i+1] = starts[i] + lowBits(sizes>>(16*i), 16)
	}
	if starts[3] >= end || 3*share > count {
		return false
	}
	var tops [4]int
	for i := range tops {
		tops[i] = d.streamTop(starts[i], starts[i+1])
	}
	done := d.interleave(&tops, share, count-3*share)
	for i, top := range tops {
		if !d.finishStream(top, starts[i], d.literals[i*share+done:min((i+1)*share, count)]) {
			return false
		}
	}
	return true
}

// interleave decodes nearly limit literals from each stream, five at a time, and returns how many.
func (d *decoder) interleave(tops *[4]int, share, limit int) (done int) {
	a, b, c, e := tops[0], tops[1], tops[2], tops[3]
	for ; done+5 <= limit && (a-8*lead)|(b-8*lead)|(c-8*lead)|(e-8*lead) >= 0; done += 5 {
		// The bit set at the bottom of each window counts how far it is shifted.
		p := unsafe.Add(unsafe.Pointer(&d.literals), done)
		q := unsafe.Add(p, share)
		x, y := d.symbol(d.below(a)|1, p, 0), d.symbol(d.below(b)|1, q, 0)
		x, y = d.symbol(x, p, 1), d.symbol(y, q, 1)
		x, y = d.symbol(x, p, 2), d.symbol(y, q, 2)
		x, y = d.symbol(x, p, 3), d.symbol(y, q, 3)
		a, b = a-bits.TrailingZeros64(d.symbol(x, p, 4)), b-bits.TrailingZeros64(d.symbol(y, q, 4))

		p, q = unsafe.Add(q, share), unsafe.Add(q, 2*share)
		x, y = d.symbol(d.below(c)|1, p, 0), d.symbol(d.below(e)|1, q, 0)
		x, y = d.symbol(x, p, 1), d.symbol(y, q, 1)
		x, y = d.symbol(x, p, 2), d.symbol(y, q, 2)
		x, y = d.symbol(x, p, 3), d.symbol(y, q, 3)
		c, e = c-bits.TrailingZeros64(d.symbol(x, p, 4)), e-bits.TrailingZeros64(d.symbol(y, q, 4))
	}
	*tops = [4]int{a, b, c, e}
	return done
}
