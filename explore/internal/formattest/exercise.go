package formattest

import (
	"cmp"
	"context"
	"slices"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

const (
	exerciseBudget = 8 << 20
	// A slice that grows to the budget by appending allocates five times its size on the way, and may then be copied.
	mostAllocated = 12 * exerciseBudget
	// Any part of a file may be damaged, but a claim of millions of chunks or rows need not be followed up.
	exercisedChunks, exercisedRows = 8, 3000
)

// Exercise goes through every way into a file that may be damaged, or only into the named columns, and returns the first error.
// It recovers from no panic, and fails the test if a call allocates far more than the budget or keeps a reservation.
func Exercise(t testing.TB, format source.Format, data []byte, columns ...string) error {
	e := exercise{TB: t, Opened: Opened{Reader: testenv.Reader(data)}}
	budget := memory.NewBudget(exerciseBudget, 1<<20)
	e.Reader.Memory, e.Reader.Cache = budget.NewAccount(), budget.Cache(1)
	opened := e.step("opening", func(ctx context.Context) (err error) {
		e.File, err = format.Open(ctx, e.Reader)
		return err
	})
	for chunk := 0; opened && chunk < min(e.Chunks(), exercisedChunks); chunk++ {
		for _, path := range Paths(e.Schema()) {
			if columns == nil || slices.Contains(columns, path[0]) {
				e.column(chunk, path)
			}
		}
	}
	if inspectable, able := e.File.(source.Inspectable); opened && able {
		e.step("inspecting", func(ctx context.Context) error { return e.inspect(ctx, inspectable, columns) })
	}
	if held := budget.Reserved(); held != 0 {
		t.Fatalf("%d bytes are still reserved", held)
	}
	return e.first
}

type exercise struct {
	testing.TB
	Opened
	first error
}

func (e *exercise) step(name string, work func(context.Context) error) (ok bool) {
	var err error
	if size := testenv.Allocated(func() { err = work(context.Background()) }); size > mostAllocated {
		e.Fatalf("%s allocated %s on a budget of %s", name, memory.Size(size), memory.Size(exerciseBudget))
	}
	e.first = cmp.Or(e.first, err)
	return err == nil
}

func (e *exercise) column(chunk int, path source.Path) {
	rows := source.RowRange{End: min(e.Rows(chunk), exercisedRows)}
	e.step("the shortcuts of "+path[0], func(ctx context.Context) (err error) {
		e.DecodedSize(chunk, path)
		if stats := e.Stats(chunk, path); stats.HasBounds {
			_, err = e.MayContain(ctx, e.Reader, chunk, path, []vector.Scalar{stats.Min})
		}
		_, zonesErr := e.Zones(ctx, e.Reader, chunk, path)
		_, dictionaryErr := e.Dictionary(ctx, e.Reader, chunk, path)
		return cmp.Or(err, zonesErr, dictionaryErr)
	})
	if rows.End == 0 {
		return
	}
	e.step("reading "+path[0], func(ctx context.Context) error { return e.read(ctx, chunk, path, rows, nil) })
	rows.Start = rows.End / 2
	pick := slices.Compact([]int32{0, int32(rows.End-rows.Start) / 3, int32(rows.End-rows.Start) - 1})
	e.step("picking from "+path[0], func(ctx context.Context) error { return e.read(ctx, chunk, path, rows, pick) })
}

func (e *exercise) read(ctx context.Context, chunk int, path source.Path, rows source.RowRange, pick []int32) error {
	e.Extents(e.Reader, chunk, path, rows)
	d, err := e.Decoder(ctx, e.Reader, chunk, path, []source.RowRange{rows})
	if err != nil {
		return err
	}
	defer d.Close()
	count := int(rows.End - rows.Start)
	if encoded, able := d.(source.EncodedDecoder); able {
		for _, test := range []*expr.Test{{Low: 3, High: 90}, {Texts: [][]byte{[]byte("lake")}}} {
			if _, err := encoded.Mark(ctx, rows, test, make(vector.Bitmap, (count+63)/64)); err != nil {
				return err
			}
		}
	}
	v, err := d.Read(ctx, rows, pick)
	if err != nil {
		return err
	}
	if pick != nil {
		count = len(pick)
	}
	if v.Len != count {
		e.Fatalf("%v: %d rows, want %d", path, v.Len, count)
	}
	// Offsets and codes that do not hold would panic here, as they would in the engine.
	for row := range v.Len {
		v.IsNull(row)
	}
	v.Clone()
	_, err = text.AppendText(nil, v, v.Len-1)
	return err
}

func (e *exercise) inspect(ctx context.Context, file source.Inspectable, columns []string) error {
	found, err := file.Inspect(e.Reader)
	if err != nil || e.Chunks() == 0 {
		return err
	}
	for i, column := range found.Columns {
		if columns != nil && (len(column.Steps) == 0 || !slices.Contains(columns, column.Steps[0].Name)) {
			continue
		}
		found.Chunk(0, i, true)
		_, failure := found.Pages(ctx, 0, i)
		if err = cmp.Or(err, failure); found.Tree != nil {
			_, failure = found.Tree(ctx, i)
		}
		err = cmp.Or(err, failure)
	}
	return err
}
