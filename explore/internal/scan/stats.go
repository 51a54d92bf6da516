package scan

import (
	"context"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// rows is how many rows the statistics of a chunk speak of.
func (f *File) rows(chunk int) int64 {
	if chunk == WholeFile {
		return f.data.LiveRows()
	}
	return f.chunkRows[chunk]
}

// Stats returns a column's statistics for a chunk, in the table's type. They hold for the rows that are not deleted.
func (f *File) Stats(ctx context.Context, chunk, column int) (expr.Stats, error) {
	if chunk == WholeFile {
		return f.statedStats(column), nil
	}
	b, err := f.bind(ctx, column)
	if err != nil {
		return expr.Stats{}, err
	}
	stats := expr.NoStats(f.rows(chunk))
	switch {
	case b.constant != nil:
		return expr.ConstantStats(*b.constant, stats.Rows), nil
	case b.path != nil:
		stats = b.convertStats(f.footer.Stats(chunk, b.path))
	case b.series != nil:
		stats.Nulls = stats.Rows
	}
	if b.series != nil {
		stats = b.series.cover(stats, f.chunkStart(chunk))
	}
	if f.data.Selective() {
		stats = source.OfSomeRows(stats)
	}
	return stats, nil
}

func (f *File) statedStats(column int) expr.Stats {
	c, rows := f.columns[column], f.rows(WholeFile)
	if b := f.stated(column); b != nil && b.constant != nil {
		return expr.ConstantStats(*b.constant, rows)
	}
	if c.Hidden || f.data.Stats == nil {
		return expr.NoStats(rows)
	}
	stats := f.data.Stats.Column(c.Path, c.Type)
	if stats.Rows = rows; f.data.Only != nil {
		stats = source.OfSomeRows(stats)
	}
	return stats
}

// cover describes a chunk once the series has filled in its NULLs.
func (s series) cover(stored expr.Stats, start int64) expr.Stats {
	if stored.Nulls == 0 {
		return stored
	}
	filled := expr.Stats{Rows: stored.Rows, HasBounds: true, Min: vector.Int64Of(s.at(start)), Max: vector.Int64Of(s.at(start + stored.Rows - 1))}
	if stored.Nulls != stored.Rows {
		filled.HasBounds = stored.HasBounds
		filled.Min.Int, filled.Max.Int = min(filled.Min.Int, stored.Min.Int), max(filled.Max.Int, stored.Max.Int)
	}
	return filled
}

func (b *binding) convertStats(stats expr.Stats) expr.Stats {
	if b.convert == nil || !stats.HasBounds {
		return stats
	}
	bounds := vector.New(stats.Min.Type)
	bounds.Append(stats.Min)
	bounds.Append(stats.Max)
	converted, err := b.convert(bounds)
	if stats.HasBounds = err == nil; stats.HasBounds {
		stats.Min, stats.Max = converted.Get(0).Clone(), converted.Get(1).Clone()
	}
	return stats
}

// Constants returns one row of the given columns, or nil if one of them may
// vary within the file. With WholeFile for the chunk, it leaves the footer unread.
func (f *File) Constants(ctx context.Context, chunk int, columns []int) (_ *vector.Batch, err error) {
	row := &vector.Batch{Len: 1}
	for _, column := range columns {
		b := f.stated(column)
		if chunk != WholeFile {
			b, err = f.bind(ctx, column)
		}
		if b == nil || b.constant == nil {
			return nil, err
		}
		if row.Columns == nil {
			row.Columns = make([]*vector.Vector, columns[len(columns)-1]+1)
		}
		row.Columns[column] = vector.NewConstant(*b.constant, 1)
	}
	return row, nil
}
