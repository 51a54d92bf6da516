package parquet

import "lakeglass/explore/internal/source"

func (f *file) Extents(r *source.Reader, group int, path source.Path, rows source.RowRange) (ranges []source.ByteRange) {
	f.root.find(path).eachLeaf(func(l *leaf) {
		if c := f.chunk(group, l); c.rows > 0 && c.check(r) == nil {
			ranges = c.appendExtents(ranges, r, rows)
		}
	})
	return ranges
}

func (c *chunk) appendExtents(ranges []source.ByteRange, r *source.Reader, rows source.RowRange) []source.ByteRange {
	pages := c.bytes()
	if d := c.cachedDictionary(r); d != nil && c.dictionaryAt() == pages.Start {
		pages.Start = d.end
	}
	if rows == (source.RowRange{End: c.rows}) {
		return append(ranges, pages)
	}
	indexed := c.offsetIndex.offset > 0 && c.offsetIndex.length > 0
	if indexed && r.Cache.Get(c.key(r, offsetIndexPart)) == nil {
		if bytes, isWindow := indexBytes(r, c.offsetIndex); !isWindow || r.Cache.Get(r.Key(indexWindowPart, bytes.Start, 0)) == nil {
			ranges = append(ranges, bytes)
		}
	}
	_, remote := r.Store.(source.RemoteStore)
	switch {
	case rows.Start == 0 && c.dataPages > 0:
		// Pages of one chunk are about equal. A guess that falls short costs one more read.
		data := max(c.dataOffset, pages.Start)
		needed := int64(float64(c.dataPages)*float64(rows.End)/float64(c.rows)) + 1
		pages.End = min(pages.End, data+(pages.End-data)/c.dataPages*min(needed, c.dataPages)/4*5+1024)
		return append(ranges, pages)
	case !indexed && pages.End-pages.Start <= 4*r.Store.RequestCost() && (remote || c.dataPages <= 4):
		// Finding the page would take several requests. In a local file, Foresee tells how far to read many small ones.
		return append(ranges, pages)
	}
	return ranges
}
