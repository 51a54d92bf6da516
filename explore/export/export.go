// Package export writes the results of package explore as files and as partitioned folders.
//
// Rows stream, and values are exact: one that a format cannot hold is an error that names its column.
// docs/exports.md says what becomes of each type.
package export

import (
	"context"
	"fmt"
	"io"

	"lakeglass/explore"
	"lakeglass/explore/internal/access"
	"lakeglass/explore/internal/filewrite"
	"lakeglass/explore/internal/vector"
)

// A Format is a way to write rows.
type Format string

// The formats. Arrow is the IPC stream.
const (
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
	Arrow     Format = "arrow"
	Parquet   Format = "parquet"
	Vortex    Format = "vortex"
	XLSX      Format = "xlsx"
)

func (f Format) writers() (filewrite.Format, error) {
	format, known := filewrite.Formats[string(f)]
	if !known {
		return format, fmt.Errorf("no format is named %q", f)
	}
	return format, nil
}

// Write writes all of the result's rows as one file. Show the notices to the user:
// they say what was renamed, and which of Excel's limits were met.
func Write(ctx context.Context, w io.Writer, result *explore.Result, f Format) (notices []string, err error) {
	format, err := f.writers()
	if err != nil {
		return nil, err
	}
	return format.Write(ctx, w, access.RowsOf(ctx, result))
}

// Streams reports whether rows can be read before the file has ended, as NewStream needs.
func (f Format) Streams() bool { return f == CSV || f == JSONLines || f == Arrow }

// A Stream writes several results as one. Where the columns change, it ends what it has
// written and starts again: with an empty line and a header, or with another Arrow stream.
type Stream struct {
	format Format
	w      io.Writer
	writer filewrite.Writer
	fields []vector.Field
}

// NewStream returns a stream that writes nothing until it is given a result.
func NewStream(w io.Writer, f Format) *Stream { return &Stream{format: f, w: w} }

// Append writes and flushes all of the result's rows, and reports whether its columns differ from those before.
func (s *Stream) Append(ctx context.Context, result *explore.Result) (restarted bool, err error) {
	if !s.format.Streams() {
		return false, fmt.Errorf("the format %q cannot be appended to", s.format)
	}
	format := filewrite.Formats[string(s.format)]
	rows, _, err := format.Adapt(access.RowsOf(ctx, result))
	if err != nil {
		return false, err
	}
	if restarted = s.writer != nil && !vector.EqualFields(rows.Fields, s.fields); restarted {
		if err = s.Finish(); err == nil && s.format == CSV {
			_, err = io.WriteString(s.w, "\n")
		}
	}
	if err == nil && s.writer == nil {
		s.writer, err = format.New(s.w, rows.Fields)
		s.fields = rows.Fields
	}
	if err == nil {
		err = filewrite.Copy(ctx, s.writer, rows)
	}
	if err != nil {
		return restarted, err
	}
	return restarted, s.writer.(interface{ Flush() error }).Flush()
}

// Finish marks the output as complete, so it is not for a stream that failed.
func (s *Stream) Finish() error {
	writer := s.writer
	if s.writer = nil; writer == nil {
		return nil
	}
	return writer.Close()
}
