package parquet

import (
	"context"
	"unsafe"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

const zonesPart = "parquet zones"

func (f *file) Zones(ctx context.Context, r *source.Reader, group int, path source.Path) ([]source.Zone, error) {
	l := f.root.find(path).leaf
	if l == nil || l.typ.Kind == vector.Null {
		return nil, nil
	}
	c := f.chunk(group, l)
	if !c.intact() || len(c.external) > 0 || c.columnIndex.offset <= 0 || c.columnIndex.length <= 0 {
		return nil, nil
	}
	key := c.key(r, zonesPart)
	if zones, found := r.Cache.Get(key).([]source.Zone); found {
		return zones, nil
	}
	pages, err := c.readOffsetIndex(ctx, r)
	if err != nil || !pages.indexed {
		return nil, c.explain(err)
	}
	size := int64(len(pages.starts))*int64(unsafe.Sizeof(source.Zone{})) + c.columnIndex.length
	var zones []source.Zone
	err = readIndex(ctx, r, c.columnIndex, func(data []byte) error {
		if err := r.Memory.Reserve(2 * size); err != nil {
			return err
		}
		defer r.Memory.Release(2 * size)
		zones = f.zones(&c, pages.starts, parseColumnIndex(data, len(pages.starts)))
		return nil
	})
	if err != nil {
		return nil, c.explain(err)
	}
	r.Cache.Put(key, zones, size)
	return zones, nil
}

type pageStatistics struct {
	statistics
	onlyNulls bool
}

func (f *file) zones(c *chunk, starts []pageStart, pages []pageStatistics) (zones []source.Zone) {
	for i := range pages {
		rows := source.RowRange{Start: starts[i].row, End: c.rows}
		if i+1 < len(starts) {
			rows.End = starts[i+1].row
		}
		// Writers also flag pages for which they have no bounds, so only the count proves a page NULL.
		if pages[i].onlyNulls {
			pages[i].min.value, pages[i].max.value = nil, nil
			if pages[i].nulls != rows.End-rows.Start {
				pages[i].nulls = expr.Unknown
			}
		}
		stats := f.interpret(c.leaf, &pages[i].statistics, rows.End-rows.Start)
		stats.MinExact, stats.MaxExact = false, false
		zones = append(zones, source.Zone{RowRange: rows, Stats: stats})
	}
	return zones
}

// parseColumnIndex returns nil unless the index describes that many pages.
func parseColumnIndex(data []byte, count int) []pageStatistics {
	pages := make([]pageStatistics, count)
	for i := range pages {
		pages[i].nulls, pages[i].nans = expr.Unknown, expr.Unknown
	}
	t, flagged := thrift{data: data}, false
	for f := t.fields(); f.next(); {
		var element byte
		switch f.id {
		case 1:
			element, flagged = thriftTrue, true
		case 2, 3:
			element = thriftBinary
		case 5, 8:
			element = thriftInt64
		default:
			continue
		}
		if f.list(element) != count {
			return nil
		}
		for i := range pages {
			switch p := &pages[i]; f.id {
			case 1:
				p.onlyNulls = t.byte() == thriftTrue
			case 2:
				p.min.value = t.binary()
			case 3:
				p.max.value = t.binary()
			case 5:
				p.nulls = t.int()
			case 8:
				p.nans = t.int()
			}
		}
	}
	if t.fault != noFault || !flagged {
		return nil
	}
	return pages
}
