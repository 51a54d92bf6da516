package output

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"lakeglass/explore"
	"lakeglass/explore/records"
)

// A Format is a way to write a result. It can be a flag's value.
type Format string

// The formats.
const (
	Table     Format = "table"
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
	Arrow     Format = "arrow"
)

var textFormats = map[Format]func(io.Writer, []column) writer{Table: newTable, CSV: newCSV, JSONLines: newJSONLines}

func (f *Format) String() string { return string(*f) }

// Set takes a format's name.
func (f *Format) Set(name string) error {
	if *f = Format(name); *f != Arrow && textFormats[*f] == nil {
		return errors.New("expected table, csv, jsonl or arrow")
	}
	return nil
}

// Write writes all of the result's rows as they come.
func (f Format) Write(ctx context.Context, w io.Writer, result *explore.Result) error {
	if f == Arrow {
		return writeArrow(ctx, w, result)
	}
	var columns []column
	for _, each := range result.Columns() {
		numeric := slices.Contains([]string{"integer", "decimal", "float"}, each.Family)
		columns = append(columns, column{Name: each.Name, Type: each.Type, Numeric: numeric})
	}
	text := textFormats[f](w, columns)
	for rows, err := range result.Batches(ctx) {
		if err == nil {
			err = text.Write(rows)
		}
		if err != nil {
			return err
		}
	}
	return text.Finish()
}

// writeArrow leaves the end marker off a stream that failed.
func writeArrow(ctx context.Context, w io.Writer, result *explore.Result) error {
	reader, err := records.NewReader(ctx, result)
	if err != nil {
		return err
	}
	defer reader.Release()
	buffered := bufio.NewWriterSize(w, 64<<10)
	stream := ipc.NewWriter(buffered, ipc.WithSchema(reader.Schema()))
	for reader.Next() {
		if err := stream.Write(reader.RecordBatch()); err != nil {
			return err
		}
	}
	if err := reader.Err(); err != nil {
		return err
	}
	if err := stream.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}
