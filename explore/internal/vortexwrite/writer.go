// Package vortexwrite writes Vortex files front to back, with statistics, zone
// maps and light compression.
package vortexwrite

import (
	"context"
	"io"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
)

// A chunk, which is one segment a column, ends at whichever limit it meets first.
const (
	chunkRows  = 8 * zoneRows
	chunkBytes = 16 << 20
)

// A Writer holds one chunk of rows, and a few words for each chunk and zone before it.
type Writer struct {
	file    file
	columns []*column
	held    *vector.Batch
	rows    int
	encoder encoder
}

type column struct {
	vector.Field
	chunks []layout
	stats  *statistics
}

// NewWriter writes nothing yet. It fails, naming the column, on a type that Vortex lacks.
func NewWriter(w io.Writer, fields []vector.Field) (*Writer, error) {
	writer := &Writer{file: file{w: w}, held: &vector.Batch{}}
	for _, field := range fields {
		c := &column{Field: field, stats: newStatistics(field.Type)}
		if err := checkType(field.Type); err != nil {
			return nil, vector.ColumnError(c.Name, err)
		}
		writer.columns = append(writer.columns, c)
		writer.held.Columns = append(writer.held.Columns, vector.New(field.Type))
	}
	return writer, nil
}

// Write copies the rows. After an error the file cannot be completed.
func (w *Writer) Write(ctx context.Context, batch *vector.Batch) error {
	for from := 0; from < batch.Len; {
		// A coded vector can be far larger once flat, so what is held at most doubles in a step.
		step := min(batch.Len-from, chunkRows-w.held.Len, w.held.Len+1, zoneRows)
		w.held.AppendRange(batch, from, from+step)
		from += step
		if w.held.Len == chunkRows || sizeOf(w.held.Columns) >= chunkBytes {
			if err := w.flush(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// sizeOf leaves out the spare room that reused vectors have.
func sizeOf(vectors []*vector.Vector) (size int) {
	for _, v := range vectors {
		size += len(v.Data) + 4*len(v.Offsets) + sizeOf(v.Children)
	}
	return size
}

func (w *Writer) flush(ctx context.Context) error {
	for i, c := range w.columns {
		if err := pace.Check(ctx); err != nil {
			return err
		}
		v := w.held.Columns[i]
		if err := checkValues(v); err != nil {
			return vector.ColumnError(c.Name, err)
		}
		c.stats.add(v)
		c.chunks = append(c.chunks, w.file.flat(w.encoder.encode(v), v.Len))
		v.Reset(c.Type)
	}
	w.rows, w.held.Len = w.rows+w.held.Len, 0
	return w.file.err
}

// Close writes the remaining rows and the footer. It does not close the destination.
func (w *Writer) Close() error {
	if w.held.Len > 0 {
		if err := w.flush(context.Background()); err != nil {
			return err
		}
	}
	root := layout{kind: structLayout, rows: w.rows}
	fields, totals := make([]vector.Field, len(w.columns)), make([]summary, len(w.columns))
	for i, c := range w.columns {
		data := layout{kind: chunkedLayout, rows: w.rows, children: c.chunks}
		if w.rows > 0 {
			metadata, table := c.stats.zoneMap(&w.encoder)
			data = layout{kind: zonedLayout, rows: w.rows, metadata: metadata, children: []layout{data, w.file.flat(table, len(c.stats.zones))}}
		}
		root.children = append(root.children, data)
		fields[i], totals[i] = c.Field, c.stats.total
	}
	return w.file.finish(fields, root, totals)
}
