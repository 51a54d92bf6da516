package pco

import (
	"encoding/binary"
	"sync"
)

type decoder struct {
	reader                        bitReader
	lookbacks, primary, secondary stream
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// MostNumbers is the format's limit on a chunk, and so on a page.
const MostNumbers = 1 << 24

// Scratch is the most memory that Page takes, beside dst, for so many numbers.
func (c *Chunk) Scratch(numbers int) int64 {
	if c.delta.kind != lookback && c.delta.kind != convolution {
		return 0
	}
	// Two variables keep every latent, in slices that grow.
	return 2 * 2 * 8 * int64(numbers)
}

// Page fills dst with a page's numbers, little-endian. A page does not state its
// count, so dst must have room for exactly all of them. Page is safe for concurrent use.
func (c *Chunk) Page(dst, page []byte) error {
	d := decoders.Get().(*decoder)
	d.reader.data, d.reader.bit = page, 0
	ok := d.decode(c, dst)
	d.reader.data = nil
	const mostKept = 1 << 20
	if cap(d.primary.history)+cap(d.secondary.history) <= mostKept {
		decoders.Put(d)
	}
	if !ok {
		return errPage
	}
	return nil
}

func (d *decoder) decode(c *Chunk, dst []byte) bool {
	r, second := &d.reader, &delta{}
	if c.delta.secondary {
		second = &c.delta
	}
	if c.lookbacks != nil && !d.lookbacks.start(r, c.lookbacks, 0) ||
		!d.primary.start(r, c.primary, c.delta.stateSize) ||
		c.secondary != nil && !d.secondary.start(r, c.secondary, second.stateSize) {
		return false
	}
	r.align()

	width := int(c.bits / 8)
	total := len(dst) / width
	for row := 0; row < total; row += batchSize {
		n := min(total-row, batchSize)
		coded := func(by *delta) int { return min(max(total-row-by.stateSize, 0), batchSize) }
		next := func(s *stream, by *delta) bool {
			return s.read(r, coded(by)) && by.undo(s, &d.lookbacks.latents, row, coded(by), n)
		}
		if c.lookbacks != nil && !d.lookbacks.read(r, coded(&c.delta)) ||
			!next(&d.primary, &c.delta) ||
			c.secondary != nil && !next(&d.secondary, second) ||
			!c.join(d.primary.latents[:n], d.secondary.latents[:n]) {
			return false
		}
		store(dst[row*width:], d.primary.latents[:n], width)
	}
	return !r.overrun()
}

// join replaces primary latents with the bits of their numbers.
func (c *Chunk) join(values, secondary []uint64) bool {
	sign := uint64(1) << (c.bits - 1)
	switch c.mode {
	case classic:
	case intMult:
		for i, rest := range secondary {
			values[i] = values[i]*c.base + rest
		}
	case floatMult:
		multiply(values, c.base, c.bits)
		for i, adjustment := range secondary {
			values[i] = orderFloat(values[i], c.bits) + adjustment + sign
		}
	case floatQuant:
		low := lowBits(uint(c.base))
		for i, rest := range secondary {
			high := values[i] << (c.base & 63)
			if high&sign == 0 { // negative
				rest ^= low
			}
			values[i] = high ^ rest
		}
	case dictionary:
		width := uint64(c.bits / 8)
		for i, index := range values {
			at := index & lowBits(32) * width
			if at >= uint64(len(c.entries)) {
				return false
			}
			var entry [8]byte
			copy(entry[:], c.entries[at:])
			values[i] = binary.LittleEndian.Uint64(entry[:])
		}
	}

	// Latents sort as their numbers do.
	switch c.kind {
	case Unsigned:
	case Signed:
		for i := range values {
			values[i] ^= sign
		}
	case Float:
		for i, latent := range values {
			values[i] = unorderFloat(latent, c.bits)
		}
	}
	return true
}

func store(dst []byte, values []uint64, width int) {
	switch width {
	case 1:
		for i, v := range values {
			dst[i] = byte(v)
		}
	case 2:
		for i, v := range values {
			binary.LittleEndian.PutUint16(dst[2*i:], uint16(v))
		}
	case 4:
		for i, v := range values {
			binary.LittleEndian.PutUint32(dst[4*i:], uint32(v))
		}
	default:
		for i, v := range values {
			binary.LittleEndian.PutUint64(dst[8*i:], v)
		}
	}
}
