package vortex

import (
	"context"
	"math"
	"sync"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// An array is a layout or an encoding, with all that lies below it. One goroutine uses it.
type array interface {
	// read makes dst the rows from up to to, in any form. The range is not empty.
	read(s *reading, dst *vector.Vector, from, to int)
}

// reading is what the arrays of one column share while they are read.
type reading struct {
	ctx     context.Context
	reader  *source.Reader
	ids     []string
	planned []source.RowRange
	// expected has the segments that are being read ahead.
	expected map[segment]expectation
	scope    scope
	// spent counts the vectors of the current block, and held is reserved for the largest block so far.
	spent, held int64
	// costly is set by the encodings whose results are worth caching.
	costly bool
	// avoidsNulls is set once something under a NULL could not be decoded.
	avoidsNulls bool
	// seeks is set where the start of a segment may be left unread.
	seeks bool
	block *[8 * kernel.LaneBlock]byte
}

func (f *file) newReading(ctx context.Context, r *source.Reader, planned []source.RowRange) *reading {
	return &reading{ctx: ctx, reader: r, ids: f.arrayIDs, planned: planned, expected: map[segment]expectation{}}
}

func (s *reading) close() {
	for _, e := range s.expected {
		e.release(s.reader.Memory)
	}
	clear(s.expected)
	s.scope.close(s.reader.Memory)
	s.reader.Memory.Release(s.held)
	s.held = 0
}

// afford comes before any allocation whose size the file decides.
func (s *reading) afford(bytes int) {
	if s.spent += int64(bytes); s.spent > s.held {
		// Some callers come for each row.
		more := max(s.spent-s.held, 4<<10)
		must(s.reader.Memory.Reserve(more))
		s.held += more
	}
}

// alloc makes dst a flat vector of fixed-width values for the caller to fill.
func (s *reading) alloc(dst *vector.Vector, t *vector.Type, rows int) {
	s.afford(rows * t.Storage().Width())
	dst.Alloc(t, rows)
}

// laneBlock has room for one unpacked block.
func (s *reading) laneBlock() []byte {
	if s.block == nil {
		s.block = new([8 * kernel.LaneBlock]byte)
	}
	return s.block[:]
}

var spareVectors = sync.Pool{New: func() any { return new(vector.Vector) }}

func spare() *vector.Vector { return spareVectors.Get().(*vector.Vector) }

func recycle(vectors ...*vector.Vector) {
	for _, v := range vectors {
		v.Dict = nil
		spareVectors.Put(v)
	}
}

// temporary reads into a flat vector that the caller recycles.
func (s *reading) temporary(a array, from, to int) *vector.Vector {
	v := spare()
	s.flat(a, v, from, to)
	return v
}

// checkHeld comes before rows are decoded at once whose number the file decides.
func checkHeld(rows int) {
	if rows > filelimit.Values {
		must(filelimit.CheckCount("an array that is decoded whole", int64(rows), "values", filelimit.Values))
	}
}

func (s *reading) flat(a array, dst *vector.Vector, from, to int) {
	checkHeld(to - from)
	a.read(s, dst, from, to)
	s.flatten(dst)
}

func (s *reading) flatten(v *vector.Vector) {
	if v.Form == vector.Flat {
		return
	}
	flat := spare().Reset(v.Type)
	s.appendAll(flat, v)
	*v, *flat = *flat, *v
	recycle(flat)
}

// appendAll appends a vector of any form to a flat one.
func (s *reading) appendAll(dst, src *vector.Vector) {
	switch width := src.Type.Storage().Width(); {
	case width > 0 || src.Form == vector.Flat:
		s.afford(width * src.Len)
	case src.Form == vector.Constant:
		s.afford(src.Len * min(filelimit.FlatSize(src.Dict, 0, 1), math.MaxInt/2/filelimit.Values))
	default:
		s.affordRows(src.Dict, src.Codes)
	}
	dst.AppendRange(src, 0, src.Len)
}

func (s *reading) affordRows(flat *vector.Vector, rows []int32) {
	size := 0
	for _, row := range rows {
		size += filelimit.FlatSize(flat, int(row), int(row)+1)
	}
	s.afford(size)
}

// scope is the memory of a part of a column, which goes when the reading has passed that part.
type scope struct {
	fetches  []*fetch
	buffers  [][]byte
	reserved int64
	inner    []*scope
}

// borrow returns a buffer with any content, and memory.Slack bytes of spare capacity.
func (o *scope) borrow(s *reading, size int) []byte {
	buffer, err := s.reader.Memory.Borrow(size)
	must(err)
	o.buffers = append(o.buffers, buffer)
	return buffer
}

func (o *scope) reserve(s *reading, size int64) {
	must(s.reader.Memory.Reserve(size))
	o.reserved += size
}

func (o *scope) close(account *memory.Account) {
	for _, inner := range o.inner {
		inner.close(account)
	}
	for _, f := range o.fetches {
		f.release(account)
	}
	for _, buffer := range o.buffers {
		account.Return(buffer)
	}
	account.Release(o.reserved)
	*o = scope{}
}
