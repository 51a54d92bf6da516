// Package filewrite writes rows in each format of an export. It knows nothing of the engine,
// so that the page can load it as a module of its own.
package filewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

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
	// typed is set where a schema is stored. Its timestamps have 64 bits, and its names are UTF-8.
	typed bool
	// distinct is set where no two columns may have one name.
	distinct bool
}

// Formats are the formats by name.
var Formats = map[string]Format{
	"csv":     {New: newText("csv")},
	"jsonl":   {New: newText("jsonl"), distinct: true},
	"arrow":   {New: newArrow, typed: true},
	"parquet": {New: newParquet, typed: true, distinct: true},
	"vortex":  {New: newVortex, typed: true, distinct: true},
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
	if f.typed {
		for _, field := range rows.Fields {
			if err := checkNames(field); err != nil {
				return rows, nil, vector.ColumnError(field.Name, err)
			}
		}
		rows, err = arrays.Narrow(rows)
	}
	return rows, notices, err
}

func checkNames(field vector.Field) error {
	if !utf8.ValidString(field.Name) {
		return fmt.Errorf("the name %q is not UTF-8, which the format requires; rename it with AS", field.Name)
	}
	for _, member := range field.Type.Fields {
		if err := checkNames(member); err != nil {
			return err
		}
	}
	return nil
}

// A watchedWriter remembers its first failure, which libraries reword or blame on a column.
type watchedWriter struct {
	w   io.Writer
	err error
}

func (w *watchedWriter) Write(data []byte) (n int, _ error) {
	if w.err == nil {
		n, w.err = w.w.Write(data)
	}
	return n, w.err
}

// Write writes all the rows as one file. The notices say what a reader of it would not expect.
func (f Format) Write(ctx context.Context, w io.Writer, rows vector.Rows) (notices []string, err error) {
	if rows, notices, err = f.Adapt(rows); err != nil {
		return nil, err
	}
	out := &watchedWriter{w: w}
	writer, err := f.New(out, rows.Fields)
	if err == nil {
		err = Copy(ctx, writer, rows)
	}
	if err == nil {
		err = writer.Close()
	}
	if err := cmp.Or(out.err, err); err != nil {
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
