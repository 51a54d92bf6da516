// Package textwrite writes rows as text, for files and for the clipboard. It is small enough for the first load.
package textwrite

import (
	"context"
	"io"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

const flushAt = 256 << 10

// Options choose how delimited text is written.
type Options struct {
	NoHeader bool
	// Guard puts an apostrophe before text that a spreadsheet would run as a formula.
	Guard bool
}

// A layout is the text around the cells of a row.
type layout struct {
	// before has what precedes each column's cell.
	before              []string
	betweenRows, rowEnd string
	null, afterAll      string
	cell                func(dst []byte, v *vector.Vector, row int) ([]byte, error)
}

// A Writer writes nothing before its first rows, Flush or Close, so a query that fails early leaves no output.
type Writer struct {
	layout
	options      Options
	out          io.Writer
	fields       []vector.Field
	buffer, text []byte
	rows         int64
	// Guarded counts the cells and names that were given an apostrophe.
	Guarded int64
}

// New takes "csv", "tsv", "jsonl", "json", "markdown", or "value" for one cell. It returns nil for any other format.
func New(out io.Writer, format string, fields []vector.Field, options Options) *Writer {
	w := &Writer{options: options, out: out, fields: fields}
	w.before, w.rowEnd = make([]string, len(fields)), "\n"
	switch format {
	case "csv":
		w.delimit(',')
	case "tsv":
		w.delimit('\t')
	case "value":
		w.cell, w.rowEnd = w.appendValue, ""
	case "jsonl":
		w.objects("{", "}\n")
	case "json":
		w.objects("\n  {", "}")
		w.buffer, w.betweenRows, w.afterAll = []byte("["), ",", "\n]\n"
	case "markdown":
		w.markdown()
	default:
		return nil
	}
	return w
}

func (w *Writer) objects(start, end string) {
	w.cell, w.null, w.rowEnd = text.AppendJSON, "null", end
	for i, name := range vector.DistinctNames(w.fields) {
		w.before[i], start = string(text.AppendJSONString([]byte(start), []byte(name)))+":", ","
	}
}

func (w *Writer) Write(ctx context.Context, batch *vector.Batch) (err error) {
	for row := range batch.Len {
		if w.rows++; w.rows > 1 {
			w.buffer = append(w.buffer, w.betweenRows...)
		}
		for i, column := range batch.Columns {
			if w.buffer = append(w.buffer, w.before[i]...); column.IsNull(row) {
				w.buffer = append(w.buffer, w.null...)
			} else if w.buffer, err = w.cell(w.buffer, column, row); err != nil {
				return vector.ColumnError(w.fields[i].Name, err)
			}
		}
		if w.buffer = append(w.buffer, w.rowEnd...); len(w.buffer) < flushAt {
			continue
		}
		if err := w.Flush(); err != nil {
			return err
		}
		if err := pace.Check(ctx); err != nil {
			return err
		}
	}
	return w.Flush()
}

func (w *Writer) Flush() error {
	if len(w.buffer) == 0 {
		return nil
	}
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

// Close ends a complete result.
func (w *Writer) Close() error {
	w.buffer = append(w.buffer, w.afterAll...)
	return w.Flush()
}
