package exec

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// hyperLogLog estimates the number of distinct values, with 2^precision registers for each group.
type hyperLogLog struct {
	precision int
	sketches  []sketch
	bytes     int64
	hasher    hasher
}

// sketch keeps whole hashes while they are few, which counts small groups exactly and in little memory.
type sketch struct {
	hashes    []uint64
	sorted    int // how many of the first hashes are distinct and in order
	registers []uint8
}

func (s *sketch) memory() int64 { return int64(8*cap(s.hashes) + cap(s.registers)) }

func (h *hyperLogLog) grow(groups int) { h.sketches = lengthened(h.sketches, groups) }

func (h *hyperLogLog) memory() int64 {
	return int64(cap(h.sketches)*int(unsafe.Sizeof(sketch{}))+8*(cap(h.hasher.hashes)+cap(h.hasher.words))) + h.bytes
}

func (h *hyperLogLog) add(rows *groupedRows, values *vector.Vector) {
	hashes := h.hasher.rows([]*vector.Vector{values}, values.Len)
	if len(h.sketches) == 1 {
		h.insertAll(&h.sketches[0], hashes)
		return
	}
	for row, hash := range hashes {
		// Hashing again keeps these bits apart from those that chose the row's partition.
		h.insert(&h.sketches[rows.ids[row]], scramble(hash))
	}
}

func (h *hyperLogLog) addRepeated(values *vector.Vector, _ []int64) {
	h.insertAll(&h.sketches[0], h.hasher.rows([]*vector.Vector{values}, values.Len))
}

// insertAll passes over most hashes with one comparison: they have too few leading zeros to raise any register.
func (h *hyperLogLog) insertAll(s *sketch, hashes []uint64) {
	above, precision := ^uint64(0), uint(h.precision)&63
	if s.registers != nil && len(hashes) > len(s.registers) {
		above >>= slices.Min(s.registers)
	}
	for _, hash := range hashes {
		if hash = scramble(hash); hash<<precision <= above {
			h.insert(s, hash)
		}
	}
}

func (h *hyperLogLog) insert(s *sketch, hash uint64) {
	if s.registers != nil {
		register, rank := hash>>(64-h.precision), bits.LeadingZeros64(hash<<h.precision|1<<(h.precision-1))+1
		s.registers[register] = max(s.registers[register], uint8(rank))
		return
	}
	if _, seen := slices.BinarySearch(s.hashes[:s.sorted], hash); seen {
		return
	}
	h.bytes -= s.memory()
	s.hashes = append(s.hashes, hash)
	h.bytes += s.memory()
	if len(s.hashes) > 2*s.sorted+4 {
		h.settle(s)
	}
}

// settle drops repeated hashes, and turns to registers if too many are left.
func (h *hyperLogLog) settle(s *sketch) {
	slices.Sort(s.hashes)
	s.hashes = slices.Compact(s.hashes)
	if s.sorted = len(s.hashes); s.sorted > max(256, 1<<h.precision/8) {
		h.useRegisters(s)
	}
}

func (h *hyperLogLog) useRegisters(s *sketch) {
	hashes := s.hashes
	h.bytes -= s.memory()
	*s = sketch{registers: make([]uint8, 1<<h.precision)}
	h.bytes += s.memory()
	for _, hash := range hashes {
		h.insert(s, hash)
	}
}

func (h *hyperLogLog) states() []*vector.Vector {
	return []*vector.Vector{sparseState(len(h.sketches), true, func(dst []byte, id int32) []byte {
		w := wire.Writer{Data: dst}
		w.Bytes(h.sketches[id].registers)
		w.Bytes(vector.BytesOf(h.sketches[id].hashes))
		return w.Data
	})}
}

func (h *hyperLogLog) merge(ids []int32, columns []*vector.Vector) []*vector.Vector {
	mergeSparseState(ids, columns[0], func(id int32, state []byte) {
		s, r := &h.sketches[id], wire.Reader{Data: state}
		registers := r.Bytes()
		if len(registers) > 0 && s.registers == nil {
			h.useRegisters(s)
		}
		for i, rank := range registers {
			s.registers[i] = max(s.registers[i], rank)
		}
		for _, hash := range vector.View[uint64](r.Bytes()) {
			h.insert(s, hash)
		}
	})
	return columns[1:]
}

func (h *hyperLogLog) finish() (*vector.Vector, error) {
	counts := make([]int64, len(h.sketches))
	for id := range counts {
		s := &h.sketches[id]
		h.settle(s)
		if counts[id] = int64(len(s.hashes)); s.registers != nil {
			counts[id] = int64(math.Round(estimateDistinct(s.registers)))
		}
	}
	return viewOf(vector.Of(vector.Int64), counts), nil
}

// estimateDistinct is Ertl's improved estimator, which needs no table of biases.
// Its correction for full registers is left out: 64 bits of hash never fill one.
func estimateDistinct(registers []uint8) float64 {
	var withRank [64]float64
	for _, rank := range registers {
		withRank[rank]++
	}
	var sum float64
	for rank := len(withRank) - 1; rank > 0; rank-- {
		sum = (sum + withRank[rank]) / 2
	}
	m := float64(len(registers))
	empty := withRank[0] / m
	sigma := empty
	for weight := 1.0; empty > 0; weight *= 2 {
		empty *= empty
		sigma += empty * weight
	}
	return m * m / (2 * math.Ln2 * (1 + 1.079/m)) / (sum + m*sigma)
}
