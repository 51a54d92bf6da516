package pco

import "math/bits"

const (
	batchSize   = 256
	interleaved = 4 // tANS states that take turns
	maxTableLog = 14
)

type batch [batchSize]uint64

// A variable is how one kind of latent is coded throughout a chunk.
type variable struct {
	bits     uint
	bins     int
	tableLog uint
	states   []state
	widest   uint8 // of the offsets
}

// A state of the tANS table names a bin, and leads to next plus codeBits more bits.
type state struct {
	lower                uint64
	next                 uint16
	codeBits, offsetBits uint8
}

func readVariable(r *bitReader, size uint) (*variable, error) {
	v := &variable{bits: size, tableLog: uint(r.read(4))}
	v.bins = int(r.read(15))
	sizeBits := uint(bits.Len(size))
	if v.tableLog > maxTableLog || v.bins <= 1 && v.tableLog > 0 || !r.holds(v.bins, v.tableLog+size+sizeBits) {
		return nil, errChunk
	}
	count := 1 << v.tableLog
	v.states = make([]state, count)

	// Each bin takes as many states as it weighs, an odd stride apart. Until
	// the second pass, a state's next is its bin.
	weights, stride, taken := make([]int, v.bins), 3*count/5|1, 0
	for bin := range weights {
		weights[bin] = int(r.read(v.tableLog)) + 1
		s := state{lower: r.read(size), next: uint16(bin)}
		s.offsetBits = uint8(r.read(sizeBits))
		if uint(s.offsetBits) > size || taken+weights[bin] > count {
			return nil, errChunk
		}
		v.widest = max(v.widest, s.offsetBits)
		for range weights[bin] {
			v.states[taken*stride&(count-1)] = s
			taken++
		}
	}
	if v.bins == 0 {
		return v, nil
	}
	if taken != count {
		return nil, errChunk
	}
	for i := range v.states {
		s := &v.states[i]
		weight := weights[s.next]
		weights[s.next]++
		s.codeBits = uint8(bits.Len(uint(count)) - bits.Len(uint(weight)))
		s.next = uint16(weight<<s.codeBits - count)
	}
	return v, nil
}

// A stream is a variable's position in one page. Latents are kept in 64 bits,
// of which those above the variable's own are arbitrary.
type stream struct {
	*variable
	at      [interleaved]uint
	history []uint64 // the delta coding's state
	latents batch
	sizes   [batchSize]uint8
}

// start reads the stream's part of a page's header.
func (s *stream) start(r *bitReader, v *variable, stateSize int) bool {
	s.variable, s.history = v, s.history[:0]
	if !r.holds(stateSize, v.bits) {
		return false
	}
	for range stateSize {
		s.history = append(s.history, r.read(v.bits))
	}
	for i := range s.at {
		s.at[i] = uint(r.read(v.tableLog))
	}
	return true
}

// read fills the first n latents: all their bins come first, then all their offsets.
func (s *stream) read(r *bitReader, n int) bool {
	if n == 0 || s.bins == 0 {
		return n == 0
	}
	if s.bins == 1 && s.widest == 0 {
		lower := s.states[0].lower
		for i := range s.latents {
			s.latents[i] = lower
		}
		return true
	}
	w, bit := r.ahead(), r.bit&7
	if s.bins == 1 {
		only := s.states[0]
		for i := range s.latents {
			s.latents[i], s.sizes[i] = only.lower, only.offsetBits
		}
	} else {
		bit = s.readBins(w, bit, n)
	}
	r.bit = r.bit&^7 + s.addOffsets(w, bit, n)
	return !r.overrun()
}

func (s *stream) readBins(w *window, bit uint, n int) uint {
	states := s.states
	step := func(i int, at uint, word uint64) (uint, uint) {
		st := &states[at]
		s.latents[uint8(i)], s.sizes[uint8(i)] = st.lower, st.offsetBits
		size := uint(st.codeBits) & 63
		return uint(st.next) + uint(word)&(1<<size-1), size
	}
	a, b, c, d := s.at[0], s.at[1], s.at[2], s.at[3]
	i := 0
	for ; i+interleaved <= n; i += interleaved {
		var sizeA, sizeB, sizeC, sizeD uint
		word := w.peek(bit)
		a, sizeA = step(i, a, word)
		b, sizeB = step(i+1, b, word>>sizeA)
		c, sizeC = step(i+2, c, word>>((sizeA+sizeB)&63))
		d, sizeD = step(i+3, d, word>>((sizeA+sizeB+sizeC)&63))
		bit += sizeA + sizeB + sizeC + sizeD
	}
	s.at = [interleaved]uint{a, b, c, d}
	for ; i < n; i++ {
		var size uint
		s.at[i%interleaved], size = step(i, s.at[i%interleaved], w.peek(bit))
		bit += size
	}
	return bit
}

func (s *stream) addOffsets(w *window, bit uint, n int) uint {
	switch {
	case s.widest == 0:
	case s.widest <= 57:
		for i, size := range s.sizes[:n] {
			s.latents[i] += w.peek(bit) & (1<<(size&63) - 1)
			bit += uint(size)
		}
	default:
		for i, size := range s.sizes[:n] {
			s.latents[i] += (w.peek(bit)&lowBits(32) | w.peek(bit+32)<<32) & lowBits(uint(size))
			bit += uint(size)
		}
	}
	return bit
}
