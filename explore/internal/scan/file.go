package scan

import (
	"context"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// File is a data file seen through a table's columns. Its footer is loaded
// only when something needs it. One goroutine uses it.
type File struct {
	env      *Env
	data     *source.DataFile
	columns  []Column
	pass     int64
	reader   *source.Reader
	footer   source.File
	bindings map[int]*binding
}

// binding says where a file keeps one of the table's columns.
type binding struct {
	// constant is set for a partition value, or for a column that the file lacks.
	constant *vector.Scalar
	path     source.Path
	// widen is set if the file's type is narrower than the table's. It reads column 0.
	widen *expr.Expr
}

// OpenFile reads nothing yet. The pass is as in memory.Cache.
func (e *Env) OpenFile(data *source.DataFile, columns []Column, pass int64) (*File, error) {
	reader, err := e.reader(data.Object, data.Size, pass)
	return &File{env: e, data: data, columns: columns, pass: pass, reader: reader, bindings: map[int]*binding{}}, inFile(data.Object, err)
}

// Close releases the file's memory and returns the bytes that were read through it.
func (f *File) Close() int64 {
	f.reader.Memory.Close()
	return f.reader.BytesRead()
}

func (f *File) fail(err error) error { return inFile(f.data.Object, err) }

// LoadFooter reads the footer now rather than when it is first needed.
func (f *File) LoadFooter(ctx context.Context) error {
	if f.footer != nil {
		return nil
	}
	format, err := named(f.env.Formats, f.data.Format)
	if err == nil {
		f.footer, err = f.env.footer(ctx, format, f.reader)
	}
	return f.fail(err)
}

func (f *File) partitionValue(column int) *vector.Scalar {
	for i := range f.data.Constants {
		if constant := &f.data.Constants[i]; constant.Column == f.columns[column].Path[0] {
			return &constant.Value
		}
	}
	return nil
}

func (f *File) bind(ctx context.Context, column int) (*binding, error) {
	if b := f.bindings[column]; b != nil {
		return b, nil
	}
	b := &binding{constant: f.partitionValue(column)}
	if b.constant == nil {
		if err := f.LoadFooter(ctx); err != nil {
			return nil, err
		}
		if err := b.resolve(f.columns[column], f.footer.Schema()); err != nil {
			return nil, f.fail(err)
		}
	}
	f.bindings[column] = b
	return b, nil
}

func (b *binding) resolve(column Column, fields []vector.Field) (err error) {
	var stored *vector.Type
	for _, name := range column.Path {
		at := vector.FieldIndex(fields, name)
		if at < 0 || fields[at].Type.Kind == vector.Null {
			b.constant = new(vector.NullOf(column.Type))
			return nil
		}
		stored = fields[at].Type
		fields = stored.Fields
	}
	b.path = column.Path
	if !stored.Equal(column.Type) {
		b.widen, err = expr.Conform(expr.Column(0, column.Path[0], stored), column.Type)
	}
	return err
}

// Stats returns a column's statistics for a chunk, in the table's type.
func (f *File) Stats(ctx context.Context, chunk, column int) (expr.Stats, error) {
	b, err := f.bind(ctx, column)
	if err != nil {
		return expr.Stats{}, err
	}
	if b.constant != nil {
		return expr.ConstantStats(*b.constant, f.data.ChunkRows[chunk]), nil
	}
	return b.widenStats(f.footer.Stats(chunk, b.path)), nil
}

// widenStats relies on widening being exact, and so keeping order.
func (b *binding) widenStats(stats expr.Stats) expr.Stats {
	if b.widen == nil || !stats.HasBounds {
		return stats
	}
	bounds := vector.New(stats.Min.Type)
	bounds.Append(stats.Min)
	bounds.Append(stats.Max)
	wide, err := expr.Compile(b.widen).Eval(&vector.Batch{Len: 2, Columns: []*vector.Vector{bounds}})
	if stats.HasBounds = err == nil; stats.HasBounds {
		stats.Min, stats.Max = wide[0].Get(0), wide[0].Get(1)
	}
	return stats
}

// Constants returns one row of the given columns, or nil if one of them varies within the file.
func (f *File) Constants(ctx context.Context, columns []int) (*vector.Batch, error) {
	width := 0
	if len(columns) > 0 {
		width = columns[len(columns)-1] + 1
	}
	row := &vector.Batch{Len: 1, Columns: make([]*vector.Vector, width)}
	for _, column := range columns {
		b, err := f.bind(ctx, column)
		if err != nil || b.constant == nil {
			return nil, err
		}
		row.Columns[column] = vector.NewConstant(*b.constant, 1)
	}
	return row, nil
}
