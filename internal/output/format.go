// Package output writes a result as a table for people, or in one of the formats of package export.
package output

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"lakeglass/explore"
	"lakeglass/explore/export"
)

// A Format is a way to write a result. It can be a flag's value.
type Format export.Format

// Table is the one format that is no export.
const Table Format = "table"

var exports = []export.Format{export.CSV, export.JSONLines, export.Arrow, export.Parquet, export.Vortex, export.XLSX}

func (f *Format) String() string { return string(*f) }

// Set takes a format's name.
func (f *Format) Set(name string) error {
	if *f = Format(name); *f != Table && !slices.Contains(exports, export.Format(name)) {
		return errors.New("expected table, csv, jsonl, arrow, parquet, vortex or xlsx")
	}
	return nil
}

// FormatOf returns the format that a file's extension names, or else Table.
func FormatOf(path string) Format {
	name := export.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	switch {
	case name == "ndjson":
		return Format(export.JSONLines)
	case name == "arrows":
		return Format(export.Arrow)
	case slices.Contains(exports, name):
		return Format(name)
	}
	return Table
}

// IsText reports whether the format can be shown on a terminal.
func (f Format) IsText() bool {
	return f == Table || f == Format(export.CSV) || f == Format(export.JSONLines)
}

// Streams reports whether the format can have a Stream.
func (f Format) Streams() bool { return f == Table || export.Format(f).Streams() }

// A Stream writes several results as one, as export.Stream describes.
type Stream interface {
	Append(context.Context, *explore.Result) (restarted bool, err error)
	Finish() error
}

// NewStream returns a stream that writes nothing until it is given a result.
func (f Format) NewStream(w io.Writer) Stream {
	if f == Table {
		return &tableStream{w: w}
	}
	return export.NewStream(w, export.Format(f))
}

// Write writes all of the result's rows as they come.
func (f Format) Write(ctx context.Context, w io.Writer, result *explore.Result) (notices []string, err error) {
	if f != Table {
		return export.Write(ctx, w, result, export.Format(f))
	}
	table := newTable(w, columnsOf(result))
	if err := table.writeAll(ctx, result); err != nil {
		return nil, err
	}
	return nil, table.Finish()
}
