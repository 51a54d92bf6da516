package parquet

import (
	"context"
	"slices"
	"sort"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
)

// pageStart is a data page that begins with a new row.
type pageStart struct {
	offset, row int64
	values      int64 // how many come before it; not known from an offset index
}

// directory lists where reading may start in a chunk. It is either the file's
// offset index, or what has been learnt by walking the page headers.
type directory struct {
	starts  []pageStart // ascending; the first is the first data page
	indexed bool
	end     int64 // past the start of the last page, if indexed
}

// Pages that are closer than this arrive in one read, so walking them again costs little.
const directorySpacing = 16 << 10

func (d *directory) memory() int64 { return 24 * int64(cap(d.starts)) }

// before returns the position of the last start at or before a row, or -1.
func (d *directory) before(row int64) int {
	return sort.Search(len(d.starts), func(i int) bool { return d.starts[i].row > row }) - 1
}

// learn notes a page met while walking, and reports whether that changed the directory.
func (d *directory) learn(start pageStart) bool {
	if last := len(d.starts) - 1; d.indexed || last >= 0 && start.offset < d.starts[last].offset+directorySpacing {
		return false
	}
	d.starts = append(d.starts, start)
	return true
}

// plan appends the byte ranges that hold rows, given the bytes of the chunk's pages.
func (d *directory) plan(ranges []source.ByteRange, rows []source.RowRange, all source.ByteRange) []source.ByteRange {
	for _, wanted := range rows {
		bytes := all
		if first := d.before(wanted.Start); first >= 0 {
			bytes.Start = d.starts[first].offset
		}
		if next := d.before(wanted.End-1) + 1; next < len(d.starts) {
			bytes.End = d.starts[next].offset
		}
		ranges = append(ranges, bytes)
	}
	return ranges
}

func (c *chunk) key(r *source.Reader, part string) memory.Key {
	return r.Key(part, int64(c.group), int64(c.leaf.index))
}

const walkedPart, offsetIndexPart = "parquet pages", "parquet offset index"

// directory returns the best directory for reading rows, as a copy that may learn more.
func (c *chunk) directory(ctx context.Context, r *source.Reader, rows []source.RowRange) (directory, error) {
	if whole := len(rows) == 1 && rows[0] == (source.RowRange{End: c.rows}); !whole {
		index, err := c.readOffsetIndex(ctx, r)
		if err != nil || index.indexed {
			return index, err
		}
	}
	walked, _ := r.Cache.Get(c.key(r, walkedPart)).(directory)
	walked.starts = slices.Clip(walked.starts)
	return walked, nil
}

// readExtent lends the bytes of an index to use.
func readExtent(ctx context.Context, r *source.Reader, e extent, use func([]byte) error) error {
	if err := r.CheckRange(e.offset, e.length); err != nil {
		return err
	}
	data, err := r.Memory.Borrow(int(e.length))
	if err != nil {
		return err
	}
	defer r.Memory.Return(data)
	if err := r.ReadAt(ctx, data, e.offset); err != nil {
		return err
	}
	return use(data)
}

// readOffsetIndex returns an empty directory if the chunk has no index that makes sense.
func (c *chunk) readOffsetIndex(ctx context.Context, r *source.Reader) (directory, error) {
	if c.offsetIndex.offset <= 0 || c.offsetIndex.length <= 0 {
		return directory{}, nil
	}
	key := c.key(r, offsetIndexPart)
	if cached, found := r.Cache.Get(key).(directory); found {
		return cached, nil
	}
	var d directory
	err := readIndex(ctx, r, c.offsetIndex, func(data []byte) error {
		d = c.parseOffsetIndex(data)
		return nil
	})
	if err == nil {
		r.Cache.Put(key, d, d.memory())
	}
	return d, err
}

func (c *chunk) parseOffsetIndex(data []byte) directory {
	all := c.bytes()
	d := directory{end: all.Start}
	t, lastRow := thrift{data: data}, int64(-1)
	for f := t.fields(); f.next(); {
		if f.id != 1 {
			continue
		}
		for range f.list(thriftStruct) {
			start, size := parsePageLocation(t.fields())
			if start.offset < d.end || start.offset >= all.End || size <= 0 || start.row <= lastRow || start.row >= c.rows {
				return directory{}
			}
			// Some writers leave the header out of the size, so only the order of pages is checked.
			d.starts, d.end, lastRow = append(d.starts, start), start.offset+1, start.row
		}
	}
	if t.fault != noFault || len(d.starts) == 0 || d.starts[0].row != 0 {
		return directory{}
	}
	d.indexed = true
	return d
}

func parsePageLocation(f fields) (start pageStart, size int) {
	for f.next() {
		switch f.id {
		case 1:
			start.offset = f.int()
		case 2:
			size = f.int32()
		case 3:
			start.row = f.int()
		}
	}
	return start, size
}
