package vortex

import (
	"bytes"
	"sync"

	"lakeglass/explore/internal/filelimit"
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

func (g segment) end() int64 { return g.offset + int64(g.length) }

func (g segment) key(r *source.Reader) memory.Key {
	return r.Key("vortex segment", g.offset, int64(g.length))
}

// fetch is one read, of a segment or of several that lie side by side. Its buffer goes back when all have been used.
type fetch struct {
	offset int64
	data   []byte
	wait   func() error
	users  int
}

func (s *reading) begin(offset, end int64, users int) (*fetch, error) {
	if err := s.reader.CheckRange(offset, end-offset); err != nil {
		return nil, err
	}
	if err := filelimit.CheckSize("a segment", end-offset, filelimit.Page); err != nil {
		return nil, err
	}
	data, err := s.reader.Memory.Borrow(int(end - offset))
	if err != nil {
		return nil, err
	}
	done := s.reader.Begin(s.ctx, data, offset)
	return &fetch{offset, data, sync.OnceValue(func() error { return <-done }), users}, nil
}

func (f *fetch) release(account *memory.Account) {
	if f.users--; f.users == 0 {
		_ = f.wait() // the store must be done with the buffer
		account.Return(f.data)
	}
}

// load returns a segment's bytes, which are good for as long as the owner is.
func (s *reading) load(g segment, owner *scope) []byte {
	cache, key := s.reader.Cache, g.key(s.reader)
	f := s.expected[g].fetch
	delete(s.expected, g)
	if f == nil {
		if data, cached := cache.Get(key).([]byte); cached {
			return data
		}
		var err error
		f, err = s.begin(g.offset, g.end(), 1)
		must(err)
	}
	owner.fetches = append(owner.fetches, f)
	must(f.wait())
	data := f.data[g.offset-f.offset:][:g.length]
	if cache.MakeRoom(int64(g.length)) {
		cache.Put(key, bytes.Clone(data), int64(g.length))
	}
	return data
}

// Extents lists only small segments. Joining a large one to its neighbours would save little, and cost a copy.
func (f *file) Extents(r *source.Reader, _ int, path source.Path, rows source.RowRange) (ranges []source.ByteRange) {
	// The decoder meets the same damage, and reports it.
	optional(func() {
		decoded := func(values *layout) bool { return r.Cache.Get(entriesKey(r, values)) != nil }
		f.layoutOf(path).eachSegment(int(rows.Start), int(rows.End), decoded, func(g segment) {
			if int64(g.length) <= r.Store.RequestCost()/4 && r.Cache.Get(g.key(r)) == nil {
				ranges = append(ranges, source.ByteRange{Start: g.offset, End: g.end()})
			}
		})
	})
	return ranges
}
