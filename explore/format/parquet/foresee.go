package parquet

import "lakeglass/explore/internal/source"

func (d *decoder) Foresee(ranges []source.ByteRange, rows []source.RowRange) []source.ByteRange {
	for _, c := range d.columns {
		for _, pages := range c.foresee(rows) {
			// Larger ranges would be left to the stream.
			for start := pages.Start; start < pages.End; start += source.LargestRead / 4 {
				ranges = append(ranges, source.ByteRange{Start: start, End: min(start+source.LargestRead/4, pages.End)})
			}
		}
	}
	return ranges
}

func (c *cursor) foresee(rows []source.RowRange) (ranges []source.ByteRange) {
	all, starts := source.ByteRange{Start: c.next, End: c.bytes().End}, c.directory.starts
	if c.dictionaryFirst && len(starts) > 0 {
		ranges = append(ranges, source.ByteRange{Start: all.Start, End: starts[0].offset})
	}
	ranges = c.directory.plan(ranges, rows, all)
	last := &ranges[len(ranges)-1]
	if c.directory.indexed || last.End < all.End {
		return ranges
	}
	// The rest is found by going from header to header. That takes a request for each page, unless they are read through.
	data := min(max(c.dataOffset, all.Start), all.End)
	if c.dataPages <= 0 || (all.End-data)/c.dataPages > 2*c.reader.Store.RequestCost() {
		return nil
	}
	share := float64(rows[len(rows)-1].End)/float64(c.rows) + 1.25/float64(c.dataPages)
	for i := range ranges {
		ranges[i].End = min(ranges[i].End, data+int64(share*float64(all.End-data)))
	}
	return ranges
}
