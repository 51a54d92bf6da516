package arrow

import (
	"context"
	"fmt"
	"sync/atomic"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// file has a chunk for each batch. Arrow keeps no bounds, only counts of NULLs.
type file struct {
	source.Unindexed
	root    *field
	batches []*message
	memory  atomic.Int64
	// metadata counts the bytes of the messages read, which a footer could list many times over.
	metadata atomic.Int64
}

func (f *file) Schema() []vector.Field { return f.root.typ.Fields }
func (f *file) Chunks() int            { return len(f.batches) }
func (f *file) Rows(chunk int) int64   { return f.batches[chunk].rows }
func (f *file) Memory() int64          { return f.memory.Load() }

// column returns the top-level column that a path starts in, less what the path does not need.
func (f *file) column(path source.Path) *field { return f.root.only(path).children[0] }

func (f *file) Stats(chunk int, path source.Path) expr.Stats {
	batch, column := f.batches[chunk], f.column(path)
	stats := expr.NoStats(batch.rows)
	// A dictionary's entry or a run's value can be NULL without the node's saying so.
	if len(path) == 1 && column.layout != nullLayout && column.layout < sparseLayout && 2*column.node < len(batch.nodes) {
		if nulls := batch.nodes[2*column.node+1]; nulls >= 0 && nulls <= batch.rows {
			stats.Nulls = nulls
		}
	}
	return stats
}

func (m *message) extents(f *field) []source.ByteRange {
	ranges, _ := m.locate(f) // the decoder reports it
	for _, child := range f.children {
		ranges = append(ranges, m.extents(child)...)
	}
	return ranges
}

func (f *file) DecodedSize(chunk int, path source.Path) (size int64) {
	batch := f.batches[chunk]
	for _, extent := range batch.extents(f.column(path)) {
		size += extent.End - extent.Start
	}
	if batch.codec != uncompressed {
		const usualRatio = 4
		size *= usualRatio
	}
	return max(size, 4*batch.rows)
}

func (f *file) Extents(_ *source.Reader, chunk int, path source.Path, rows source.RowRange) []source.ByteRange {
	if batch := f.batches[chunk]; batch.codec != uncompressed || 2*(rows.End-rows.Start) > batch.rows {
		return batch.extents(f.column(path))
	}
	return nil
}

func (f *file) Decoder(ctx context.Context, r *source.Reader, chunk int, path source.Path, _ []source.RowRange) (source.Decoder, error) {
	d := &decoder{loan: newLoan(r), path: path}
	var err error
	if d.array, err = d.open(ctx, f.batches[chunk], f.column(path), false); err != nil {
		d.Close()
		return nil, d.fail(err)
	}
	return d, nil
}

type decoder struct {
	loan
	path          source.Path
	array         *array
	whole, picked vector.Vector
}

func (d *decoder) fail(err error) error { return fmt.Errorf("column %q: %w", d.path[0], err) }

func (d *decoder) Read(ctx context.Context, rows source.RowRange, pick []int32) (*vector.Vector, error) {
	d.Reuse()
	v, from, to := d.whole.Reset(d.array.typ), int(rows.Start), int(rows.End)
	var err error
	if d.array.layout == codedLayout && len(d.path) == 1 {
		v.Len, v.Form, v.Dict = to-from, vector.Dictionary, d.array.entries
		v.Codes, err = d.array.codes(ctx, v.Codes, from, to)
	} else {
		err = d.array.decode(ctx, v, from, to)
	}
	if err != nil {
		return nil, d.fail(err)
	}
	for _, name := range d.path[1:] {
		v = v.Children[vector.FieldIndex(v.Type.Fields, name)]
	}
	if pick != nil {
		v = v.Take(&d.picked, pick)
	}
	return v, nil
}
