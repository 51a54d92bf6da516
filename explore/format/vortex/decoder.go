package vortex

import (
	"context"
	"fmt"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

type decoder struct {
	*reading
	path  source.Path
	typ   *vector.Type
	array array
	out   *vector.Vector
}

var _ source.EncodedDecoder = (*decoder)(nil)

func inColumn(path source.Path, err *error) {
	if *err != nil {
		*err = fmt.Errorf("column %q: %w", strings.Join(path, "."), *err)
	}
}

func (f *file) Decoder(ctx context.Context, r *source.Reader, _ int, path source.Path, rows []source.RowRange) (_ source.Decoder, err error) {
	defer inColumn(path, &err)
	defer catch(&err)
	l := f.layoutOf(path)
	d := &decoder{reading: f.newReading(ctx, r, rows), path: path, typ: l.dtype.typ, out: spare()}
	d.scope.reserve(d.reading, l.memory)
	// A bitmap of NULLs would pass for one more bit of width.
	d.seeks = r.ReadAhead == 0 && (!l.dtype.nullable || f.Stats(0, path).Nulls == 0)
	d.array = l.open(d.reading, &d.scope, 0)
	return d, nil
}

func (d *decoder) Read(ctx context.Context, rows source.RowRange, pick []int32) (_ *vector.Vector, err error) {
	defer inColumn(d.path, &err)
	defer catch(&err)
	d.ctx, d.spent, d.costly = ctx, 0, false
	if pick == nil {
		d.array.read(d.reading, d.out, int(rows.Start), int(rows.End))
	} else {
		d.pick(d.array, d.out, d.typ, int(rows.Start), int(rows.End), pick)
	}
	return d.out, nil
}

// A marker is an array that can test its rows without decoding them.
type marker interface {
	// mark is source.EncodedDecoder's Mark.
	mark(s *reading, marks vector.Bitmap, from, to int, test *expr.Test) bool
}

func (s *reading) mark(a array, marks vector.Bitmap, from, to int, test *expr.Test) bool {
	m, able := a.(marker)
	return able && m.mark(s, marks, from, to, test)
}

func (d *decoder) Mark(ctx context.Context, rows source.RowRange, test *expr.Test, marks vector.Bitmap) (_ bool, err error) {
	defer inColumn(d.path, &err)
	defer catch(&err)
	d.ctx, d.spent = ctx, 0
	return d.mark(d.array, marks, int(rows.Start), int(rows.End), test), nil
}

func (d *decoder) Cheap() bool { return !d.costly }

func (d *decoder) Close() {
	d.close()
	recycle(d.out)
	d.out = new(vector.Vector)
}

// DecodedSize has only the size of the segments to go by for text and nested values.
func (f *file) DecodedSize(_ int, path source.Path) (size int64) {
	const expansion = 4
	optional(func() {
		l := f.layoutOf(path)
		if size = int64(l.rows * l.dtype.typ.Storage().Width()); size == 0 {
			size = int64(4*l.rows) + expansion*l.bytes()
		}
	})
	return size
}
