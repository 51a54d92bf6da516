package vortex

import (
	"encoding/binary"
	"math"
	"slices"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/vector"
)

// varBin is strings end to end, and where each starts.
type varBin struct {
	typ     *vector.Type
	data    []byte
	offsets array
}

func parseVarBin(n node) array {
	n.expect(n.dtype.isBytes())
	return n.masking(varBin{n.dtype.typ, n.buffer(0), n.indexes(0, n.metadata.ptype(1), n.rows+1)}, 1)
}

// offsets makes dst rows whose offsets are read from an array, and counted from the first. It returns what they span.
func (s *reading) offsets(dst *vector.Vector, t *vector.Type, offsets array, from, to int) (start, end int) {
	stored := s.temporary(offsets, from, to+1)
	defer recycle(stored)
	places := vector.Values[int32](stored)
	need(places[0] >= 0 && slices.IsSorted(places), "offsets are out of order")
	dst.Reset(t)
	dst.Len, dst.Offsets = to-from, vector.Resized(dst.Offsets, len(places))
	for i, place := range places {
		dst.Offsets[i] = place - places[0]
	}
	return int(places[0]), int(places[dst.Len])
}

func (a varBin) read(s *reading, dst *vector.Vector, from, to int) {
	start, end := s.offsets(dst, a.typ, a.offsets, from, to)
	data := a.data[start:end]
	s.afford(len(data))
	dst.Data = append(dst.Data, data...)
}

// text gives dst room for size bytes, and memory.Slack more in which whole words may be written.
func (s *reading) text(dst *vector.Vector, size int) {
	if size > math.MaxInt32 {
		must(vector.ErrTooLarge)
	}
	s.afford(size)
	if cap(dst.Data) < size+memory.Slack {
		// The next block will be about as long, but seldom exactly.
		dst.Data = make([]byte, size+min(size/8, 1<<20)+memory.Slack)
	}
	dst.Data = dst.Data[:size]
}

// views is Arrow's string views: 16 bytes that hold a length and either a short string or where a long one is.
type views struct {
	typ      *vector.Type
	views    []byte
	buffers  [][]byte
	validity array
}

const (
	viewSize      = 16
	longestInline = 12
)

func parseViews(n node) array {
	n.expect(n.dtype.isBytes())
	last := n.bufferCount() - 1
	a := views{typ: n.dtype.typ, views: n.values(last, viewSize), validity: n.validity(0)}
	for i := range last {
		a.buffers = append(a.buffers, n.buffer(i))
	}
	return a
}

func (a views) at(row int) []byte {
	view := a.views[row*viewSize:][:viewSize]
	length := int(binary.LittleEndian.Uint32(view))
	if length <= longestInline {
		return view[4 : 4+length]
	}
	return a.buffers[binary.LittleEndian.Uint32(view[8:])][binary.LittleEndian.Uint32(view[12:]):][:length]
}

// read looks at the NULLs first, since the view of one may point anywhere.
func (a views) read(s *reading, dst *vector.Vector, from, to int) {
	if dst.Reset(a.typ); a.validity != nil {
		if dst.Valid = s.bitmap(a.validity, dst.Valid, from, to); dst.Valid.Count(to-from) == to-from {
			dst.Valid = dst.Valid[:0]
		}
	}
	s.afford(4 * (to - from))
	dst.Len, dst.Offsets = to-from, vector.Resized(dst.Offsets, to-from+1)
	size := 0
	for i := range dst.Len {
		if dst.Offsets[i] = int32(size); dst.Valid.Has(i) {
			size += len(a.at(from + i))
		}
	}
	s.text(dst, size)
	dst.Offsets[dst.Len] = int32(size)
	for i := range dst.Len {
		if dst.Offsets[i+1] > dst.Offsets[i] {
			copy(dst.Data[dst.Offsets[i]:], a.at(from+i))
		}
	}
}
