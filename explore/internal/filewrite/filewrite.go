// Package filewrite writes rows in each format of an export. It knows nothing of the engine,
// so that the page can load it as a module of its own.
package filewrite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"lakeglass/explore/internal/arrays"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/textwrite"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/vortexwrite"
)

// A Writer writes one file. It writes nothing before its first rows or Close.
type Writer interface {
	Write(context.Context, *vector.Batch) error
	// Close ends a complete file, so it is not for one that failed.
	Close() error
}

// A Format is a way to write rows.
type Format struct {
	// New fails, naming the column, on a type that the format lacks.
	New func(io.Writer, []vector.Field) (Writer, error)
	// narrow is set where timestamps have 64 bits.
	narrow bool
	// distinct is set where no two columns may have one name.
	distinct bool
}

// Formats are the formats by name.
var Formats = map[string]Format{
	"csv":     {New: newText("csv")},
	"jsonl":   {New: newText("jsonl"), distinct: true},
	"arrow":   {New: newArrow, narrow: true},
	"parquet": {New: newParquet, narrow: true, distinct: true},
	"vortex":  {New: newVortex, narrow: true, distinct: true},
	"xlsx":    {New: newWorkbook},
}

func newVortex(w io.Writer, fields []vector.Field) (Writer, error) {
	return vortexwrite.NewWriter(w, fields)
}

func newText(format string) func(io.Writer, []vector.Field) (Writer, error) {
	return func(w io.Writer, fields []vector.Field) (Writer, error) {
		return textwrite.New(w, format, fields, textwrite.Options{}), nil
	}
}

// Adapt returns the rows as New and Write take them, and says what it had to rename.
func (f Format) Adapt(rows vector.Rows) (_ vector.Rows, notices []string, err error) {
	if len(rows.Fields) == 0 {
		return rows, nil, errors.New("the result has no columns")
	}
	if f.distinct {
		rows.Fields = slices.Clone(rows.Fields)
		for i, name := range vector.DistinctNames(rows.Fields) {
			if field := &rows.Fields[i]; field.Name != name {
				notices = append(notices, fmt.Sprintf("Column %d repeats the name %q, and is written as %q.", i+1, field.Name, name))
				field.Name = name
			}
		}
	}
	if f.narrow {
		rows, err = arrays.Narrow(rows)
	}
	return rows, notices, err
}

// Write writes all the rows as one file. The notices say what a reader of it would not expect.
func (f Format) Write(ctx context.Context, w io.Writer, rows vector.Rows) (notices []string, err error) {
	if rows, notices, err = f.Adapt(rows); err != nil {
		return nil, err
	}
	writer, err := f.New(w, rows.Fields)
	if err != nil {
		return nil, err
	}
	if err := Copy(ctx, writer, rows); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	if book, ok := writer.(*workbook); ok {
		notices = append(notices, book.notices()...)
	}
	return notices, nil
}

// Copy writes adapted rows.
func Copy(ctx context.Context, writer Writer, rows vector.Rows) error {
	for batch, err := range rows.Batches {
		if err == nil {
			err = pace.Guard(func() error { return writer.Write(ctx, batch) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}
