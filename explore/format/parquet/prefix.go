package parquet

import (
	"sort"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/zstd"
)

// prefix says how far into its page a cursor can read, and how far it has to.
type prefix struct {
	// end is the row after the last that is decompressed, and needed the one after the last of the current read.
	end, needed int64
	// final is the guess that no later read will want the same page. It is not made again once it has been outrun.
	final, outrun bool
}

// want starts a read. Some rows picked by a caller that is not going through them all are likely to be the only ones.
func (p *prefix) want(rows source.RowRange, pick []int32, seeking bool) {
	if p.needed, p.final = rows.End, false; len(pick) > 0 {
		p.needed, p.final = rows.Start+int64(pick[len(pick)-1])+1, seeking && !p.outrun
	}
}

// wantedRows is how many of the rows of the page that starts at the current one may be read.
func (c *cursor) wantedRows() int64 {
	end, pageEnd := c.prefix.needed, c.row+int64(c.page.values)
	if after := sort.Search(len(c.planned), func(i int) bool { return c.planned[i].Start >= pageEnd }); after > 0 && !c.prefix.final {
		end = max(end, c.planned[after-1].End)
	}
	return min(end, pageEnd) - c.row
}

// loadPrefix decompresses only the start of a version 1 page of plain values when the wanted rows end early in it:
// some writers put a whole column chunk in one page. It reports whether the start proved to hold all those rows.
func (c *cursor) loadPrefix(body []byte) bool {
	p, l := &c.page, c.leaf
	if p.encoding != plain || l.maxRep > 0 || l.physical == boolean || c.codec != snappyCodec && c.codec != zstdCodec {
		return false
	}
	// The margin is for values of uneven size, and for the levels, which come first.
	rows := c.wantedRows()
	size := int(int64(p.uncompressedSize)*rows/int64(p.values))/16*17 + 4<<10 + p.values/8*int(min(l.maxDef, 1))
	if rows <= 0 || size > p.uncompressedSize/8*7 || !c.codec.mayHold(body, size, c.reader.Memory) {
		return false
	}
	if c.codec == zstdCodec {
		size += zstd.MaxBlock
	}
	start, err := c.buffers.resize(&c.inflated, size+zstd.Slack)
	if err != nil {
		return false
	}
	if c.codec == zstdCodec {
		start = start[:zstd.DecodePrefix(start[:size], body)]
	} else {
		start = start[:kernel.UnsnappyPrefix(start[:size], body)]
	}
	if c.data, err = cutLevels(&c.defs, start, p.defEncoding, l.maxDef, p.values); err != nil || !c.holdsValuesOf(int(rows)) {
		return false
	}
	c.prefix.end = c.row + rows
	return true
}

// holdsValuesOf reports whether the page's data, which is cut short, has the values of so many leading rows.
func (c *cursor) holdsValuesOf(rows int) bool {
	values, defs := rows, c.defs
	var levels [1024]byte
	for l := c.leaf; l.maxDef > 0 && rows > 0; {
		if all, err := defs.skipIfAll(int32(l.maxDef), rows); all && err == nil {
			break
		}
		part := levels[:min(rows, len(levels))]
		if defs.readBytes(part) != nil {
			return false
		}
		rows, values = rows-len(part), values-len(part)+kernel.CountLevels(part, l.maxDef)
	}
	if c.leaf.physical == byteArray {
		_, enough := kernel.SkipPrefixed(c.data, values)
		return enough
	}
	return len(c.data) >= values*c.leaf.width
}
