package output

import (
	"context"
	"errors"
	"io"

	"lakeglass/explore"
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
	stream := f.NewStream(w)
	if _, err := stream.Append(ctx, result); err != nil {
		return err
	}
	return stream.Finish()
}
