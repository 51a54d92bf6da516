package vortex

import (
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
)

// segment is the smallest part of a file that is read: one serialized array.
type segment struct {
	offset int64
	length int
}

// segmentEntry is the size of a segment in the footer's list.
const segmentEntry = 16

func (f *file) segmentAt(index uint64) segment {
	need(index < uint64(len(f.segments)/segmentEntry), "a column refers to a segment that is not listed")
	entry := f.segments[index*segmentEntry:][:segmentEntry]
	if little(entry[13:]) != 0 {
		must(contentError("compressed or encrypted Vortex segments are not supported"))
	}
	return segment{int64(little(entry[:8])), int(little(entry[8:12]))}
}

func (g segment) key(r *source.Reader) memory.Key {
	return r.Key("vortex segment", g.offset, int64(g.length))
}

// fetch is a segment on its way. One that the cache has room for gets bytes of its own; the others borrow.
type fetch struct {
	segment
	data     []byte
	borrowed bool
	done     <-chan error
}

func (s *reading) begin(g segment) (_ *fetch, err error) {
	r := s.reader
	if err := r.CheckRange(g.offset, int64(g.length)); err != nil {
		return nil, err
	}
	f := &fetch{segment: g, borrowed: !r.Cache.MakeRoom(int64(g.length))}
	if f.borrowed {
		f.data, err = r.Memory.Borrow(g.length)
	} else if err = r.Memory.Reserve(int64(g.length)); err == nil {
		f.data = make([]byte, g.length)
	}
	if err == nil {
		f.done = r.Begin(s.ctx, f.data, g.offset)
	}
	return f, err
}

func (f *fetch) release(account *memory.Account) {
	if f.borrowed {
		account.Return(f.data)
	} else {
		account.Release(int64(f.length))
	}
}

// finish waits for the bytes, which then belong to the owner.
func (s *reading) finish(f *fetch, owner *scope) error {
	owner.fetches = append(owner.fetches, f)
	err := <-f.done
	if err == nil && !f.borrowed {
		s.reader.Cache.Put(f.key(s.reader), f.data, int64(f.length))
	}
	return err
}

// expect starts to read a segment that will soon be loaded, if there is memory for it.
func (s *reading) expect(g segment) {
	if s.expected[g] != nil || s.reader.Cache.Get(g.key(s.reader)) != nil {
		return
	}
	if f, err := s.begin(g); err == nil {
		s.expected[g] = f
	}
}

// load returns a segment's bytes, which are good for as long as the owner is.
func (s *reading) load(g segment, owner *scope) []byte {
	f := s.expected[g]
	delete(s.expected, g)
	if f == nil {
		if data, cached := s.reader.Cache.Get(g.key(s.reader)).([]byte); cached {
			return data
		}
		var err error
		f, err = s.begin(g)
		must(err)
	}
	must(s.finish(f, owner))
	return f.data
}

// Extents lists only small segments. Joining a large one to its neighbours would save little, and cost a copy.
func (f *file) Extents(r *source.Reader, _ int, path source.Path, rows source.RowRange) (ranges []source.ByteRange) {
	// The decoder meets the same damage, and reports it.
	optional(func() {
		decoded := func(values *layout) bool { return r.Cache.Get(entriesKey(r, values)) != nil }
		f.layoutOf(path).eachSegment(int(rows.Start), int(rows.End), decoded, func(g segment) {
			if int64(g.length) <= r.Store.RequestCost()/4 && r.Cache.Get(g.key(r)) == nil {
				ranges = append(ranges, source.ByteRange{Start: g.offset, End: g.offset + int64(g.length)})
			}
		})
	})
	return ranges
}
