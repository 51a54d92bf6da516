package pco

import "encoding/binary"

// windowSize is more than one variable's batch can take: 256 times 14 bits of
// code and 64 of offset.
const windowSize = 4096

// A window lets loops read at any bit without a check of bounds.
type window [windowSize + 16]byte

// peek returns at least 57 bits.
func (w *window) peek(bit uint) uint64 {
	return binary.LittleEndian.Uint64(w[bit>>3%windowSize:]) >> (bit & 7)
}

// bitReader reads fields, low bit first. Past the end it yields arbitrary
// bits, so callers check overrun before they rely on what they read.
type bitReader struct {
	data []byte
	bit  uint
	tail window
}

func (r *bitReader) overrun() bool { return r.bit > 8*uint(len(r.data)) }
func (r *bitReader) align()        { r.bit = (r.bit + 7) &^ 7 }

// holds reports whether that many fields remain.
func (r *bitReader) holds(fields int, size uint) bool {
	return r.bit+uint(fields)*size <= 8*uint(len(r.data))
}

func (r *bitReader) rest() []byte { return r.data[min(r.bit>>3, uint(len(r.data))):] }

func (r *bitReader) read(size uint) uint64 {
	var field [9]byte
	copy(field[:], r.rest())
	shift := r.bit & 7
	r.bit += size
	return (binary.LittleEndian.Uint64(field[:])>>shift | uint64(field[8])<<(64-shift)) & lowBits(size)
}

// ahead returns the bytes from the current one on.
func (r *bitReader) ahead() *window {
	rest := r.rest()
	if len(rest) >= len(r.tail) {
		return (*window)(rest)
	}
	copy(r.tail[:], rest)
	return &r.tail
}

func lowBits(n uint) uint64 { return 1<<n - 1 }
