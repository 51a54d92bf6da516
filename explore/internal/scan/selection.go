package scan

import (
	"context"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// selection is the rows that a file gives its table, by their places in the file.
type selection struct {
	listed *roaring64.Bitmap
	// kept says that the listed rows are those given. Otherwise they are those left out.
	kept bool
}

// loadSelection leaves f.selection nil if the file gives all its rows.
func (f *File) loadSelection(ctx context.Context) error {
	if _, err := f.ChunkRows(ctx); err != nil || f.selection != nil || !f.data.Selective() {
		return err
	}
	only, err := f.namedRows(ctx, f.data.Only)
	if err != nil {
		return err
	}
	deletes, err := f.namedRows(ctx, f.data.Deletes)
	if err != nil {
		return err
	}
	rows := f.chunkStart(len(f.chunkRows))
	for _, set := range []*roaring64.Bitmap{only, deletes} {
		if set != nil && !set.IsEmpty() && set.Maximum() >= uint64(rows) {
			return f.fail(fmt.Errorf("%w: it names row %d, but the file has %d", errDamagedRows, set.Maximum(), rows))
		}
	}
	switch {
	case only == nil:
		f.selection = &selection{listed: deletes}
	case deletes == nil:
		f.selection = &selection{listed: only, kept: true}
	default:
		f.selection = &selection{listed: roaring64.AndNot(only, deletes), kept: true}
	}
	return nil
}

// LiveRows counts the rows of a stretch of a chunk that the file gives its table.
func (f *File) LiveRows(ctx context.Context, chunk int, rows source.RowRange) (int64, error) {
	if err := f.loadSelection(ctx); err != nil || f.selection == nil {
		return rows.End - rows.Start, err
	}
	start := f.chunkStart(chunk)
	return f.selection.count(start+rows.Start, start+rows.End), nil
}

func (s *selection) listedBefore(row int64) int64 {
	if row == 0 {
		return 0
	}
	return int64(s.listed.Rank(uint64(row - 1)))
}

func (s *selection) count(from, to int64) int64 {
	listed := s.listedBefore(to) - s.listedBefore(from)
	if s.kept {
		return listed
	}
	return to - from - listed
}

// narrow cuts the rows of a chunk down to the blocks that have a given row.
func (s *selection) narrow(chunkStart int64, rows []source.RowRange) (narrowed []source.RowRange) {
	for _, stretch := range rows {
		for start := stretch.Start; start < stretch.End; {
			end := min(stretch.End, (start/BlockRows+1)*BlockRows)
			if s.count(chunkStart+start, chunkStart+end) > 0 {
				narrowed = AppendRange(narrowed, source.RowRange{Start: start, End: end})
			}
			start = end
		}
	}
	return narrowed
}

// rows appends the given rows among the n from first on, counted from there.
func (s *selection) rows(dst []int32, first int64, n int) []int32 {
	listed := s.listed.Iterator()
	listed.AdvanceIfNeeded(uint64(first))
	for row := int32(0); int(row) < n; row++ {
		next := int32(n)
		if listed.HasNext() {
			next = int32(min(int64(listed.Next())-first, int64(n)))
		}
		for ; !s.kept && row < next; row++ {
			dst = append(dst, row)
		}
		if row = next; s.kept && int(next) < n {
			dst = append(dst, next)
		}
	}
	return dst
}

// noteBlock spreads a note's values over the current block. The rows that the file leaves out get any value.
func (s *Scanner) noteBlock(dst, note *vector.Vector) *vector.Vector {
	dst.Reset(note.Type)
	dst.Len, dst.Form, dst.Dict, dst.Codes = s.spanRows(), vector.Dictionary, note, vector.Resized(dst.Codes, s.spanRows())
	clear(dst.Codes)
	before := int32(s.file.selection.listedBefore(s.chunkStart + s.Span.Start))
	for i, row := range s.live {
		dst.Codes[row] = before + int32(i)
	}
	if note.Form == vector.Dictionary {
		dst.Dict = note.Dict
		for _, row := range s.live {
			dst.Codes[row] = note.Codes[dst.Codes[row]]
		}
	}
	return dst
}

// seriesBlock gives the block's picked rows (nil for all) their stored values, or else those of the series.
func (s *Scanner) seriesBlock(dst *vector.Vector, series series, stored *vector.Vector, pick []int32) *vector.Vector {
	rows := s.spanRows()
	if pick != nil {
		rows = len(pick)
	}
	values, first := vector.Values[int64](dst.Alloc(vector.Of(vector.Int64), rows)), s.chunkStart+s.Span.Start
	for i := range values {
		values[i] = series.at(first + int64(i))
	}
	for i, row := range pick {
		values[i] = series.at(first + int64(row))
	}
	for i := 0; stored != nil && i < rows; i++ {
		if flat, at := stored.Locate(i); flat.Valid.Has(at) {
			values[i] = vector.View[int64](flat.Data)[at]
		}
	}
	return dst
}
