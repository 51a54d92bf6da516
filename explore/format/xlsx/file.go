package xlsx

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// layout is what a survey has found. Each block is a chunk.
type layout struct {
	sheet    string
	firstRow int
	// keepEmpty makes rows of those without a value.
	keepEmpty bool
	columns   []column
	rows      []int64
}

type column struct {
	name   string
	place  int
	values infer.Column
}

func (c *column) reading() infer.Reading { return c.values.Resolve(infer.Style{Mark: '.'}) }

// key is the same for every layout that has the block.
func (l *layout) key(r *source.Reader, chunk int) memory.Key {
	part := "filled rows of "
	if l.keepEmpty {
		part = "all rows of "
	}
	return memory.Key{File: r.Object.ID(), Part: part + l.sheet, Start: int64(l.firstRow), Count: int64(chunk)}
}

func (l *layout) encode(w *wire.Writer) {
	w.String(l.sheet)
	w.Int(l.firstRow)
	w.Bool(l.keepEmpty)
	w.Int(len(l.columns))
	for _, c := range l.columns {
		w.String(c.name)
		w.Int(c.place)
		c.values.Encode(w)
	}
	w.Int(len(l.rows))
	for _, rows := range l.rows {
		w.Int64(rows)
	}
}

func decodeLayout(r *wire.Reader) layout {
	l := layout{sheet: r.Text(), firstRow: r.Int(), keepEmpty: r.Bool()}
	for range r.Count() {
		l.columns = append(l.columns, column{r.Text(), r.Int(), infer.DecodeColumn(r)})
	}
	for range r.Count() {
		l.rows = append(l.rows, r.Int64())
	}
	return l
}

type file struct {
	source.Unindexed
	layout
	schema  []vector.Field
	reading source.Reading

	// loading has the columns of a task wait for one pass over the sheet. The last block that it read serves them all, even if the cache is full.
	loading   sync.Mutex
	last      *block
	lastChunk int
}

func newFile(l layout, reading source.Reading) *file {
	f := &file{layout: l, reading: reading}
	for _, c := range l.columns {
		f.schema = append(f.schema, vector.Field{Name: c.name, Type: c.reading().Type})
	}
	return f
}

func (f *file) Schema() []vector.Field  { return f.schema }
func (f *file) Chunks() int             { return len(f.rows) }
func (f *file) Rows(chunk int) int64    { return f.rows[chunk] }
func (f *file) Reading() source.Reading { return f.reading }
func (f *file) Memory() int64 {
	return int64(256*len(f.columns) + min(len(f.rows)-1, 1)*blockBytes + blockBytes/2)
}

func (f *file) Stats(chunk int, _ source.Path) expr.Stats  { return expr.NoStats(f.rows[chunk]) }
func (f *file) DecodedSize(chunk int, _ source.Path) int64 { return 16 * f.rows[chunk] }

func (*file) Extents(*source.Reader, int, source.Path, source.RowRange) []source.ByteRange {
	return nil
}

func (f *file) Survey(context.Context, source.Survey) (source.TextFile, error) { return f, nil }

func (f *file) Layout() *source.Layout {
	var w wire.Writer
	f.encode(&w)
	return textfile.NewLayout(w.Data, true, f)
}

func (f *file) AsText(name string) source.TextFile {
	l := f.layout
	l.columns = slices.Clone(l.columns)
	l.columns[vector.FieldIndex(f.schema, name)].values.SeeText()
	return newFile(l, f.reading)
}

func (f *file) Decoder(ctx context.Context, r *source.Reader, chunk int, path source.Path, _ []source.RowRange) (source.Decoder, error) {
	b, err := f.block(ctx, r, chunk)
	if err != nil {
		return nil, err
	}
	c := &f.columns[vector.FieldIndex(f.schema, path[0])]
	return &decoder{cells: b.columns[c.place], typ: c.reading()}, nil
}

func (f *file) block(ctx context.Context, r *source.Reader, chunk int) (*block, error) {
	f.loading.Lock()
	defer f.loading.Unlock()
	kept := r.Memory.Budget().Kept()
	if b, ok := kept.Get(f.key(r, chunk)).(*block); ok {
		return b, nil
	}
	if f.last != nil && f.lastChunk == chunk {
		return f.last, nil
	}
	w, err := openWorkbook(ctx, r)
	if w == nil {
		return nil, cmp.Or(err, textfile.ErrChanged)
	}
	defer w.close()
	s, err := w.sheet(f.sheet)
	if err == nil {
		err = w.readShared(ctx)
	}
	if err != nil {
		return nil, err
	}
	// Reaching a block takes reading all before it, so the pass goes on for as long as the cache has room.
	at := -1
	f.last = nil
	err = w.eachBlock(ctx, s, &f.layout, func(*row) {}, func(b *block) error {
		if at++; at == chunk {
			f.last, f.lastChunk = b, chunk
		}
		if at >= chunk && !kept.Put(f.key(r, at), b, b.size) {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	if err == nil && (f.last == nil || f.last.rows != f.rows[chunk]) {
		err = textfile.ErrChanged
	}
	return f.last, err
}
