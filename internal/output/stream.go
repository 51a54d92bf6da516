package output

import (
	"bufio"
	"context"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"lakeglass/explore"
	"lakeglass/explore/records"
)

// A Stream writes several results as one. Where the columns change, it ends what it has
// written and starts again: with an empty line and a header, or with another Arrow stream.
type Stream struct {
	format Format
	w      io.Writer

	text    writer
	columns []column

	arrow    *ipc.Writer
	schema   *arrow.Schema
	buffered *bufio.Writer
}

// NewStream returns a stream that writes nothing until it is given a result.
func (f Format) NewStream(w io.Writer) *Stream { return &Stream{format: f, w: w} }

// Append writes all of the result's rows, and reports whether its columns differ from those before.
func (s *Stream) Append(ctx context.Context, result *explore.Result) (restarted bool, err error) {
	if s.format == Arrow {
		return s.appendArrow(ctx, result)
	}
	var columns []column
	for _, each := range result.Columns() {
		numeric := slices.Contains([]string{"integer", "decimal", "float"}, each.Family)
		columns = append(columns, column{Name: each.Name, Type: each.Type, Numeric: numeric})
	}
	if restarted = s.text != nil && !slices.Equal(columns, s.columns); restarted {
		if err := s.Finish(); err != nil {
			return true, err
		}
		if s.format != JSONLines {
			if _, err := io.WriteString(s.w, "\n"); err != nil {
				return true, err
			}
		}
	}
	if s.text == nil {
		s.text, s.columns = textFormats[s.format](s.w, columns), columns
	}
	for rows, err := range result.Batches(ctx) {
		if err == nil {
			err = s.text.Write(rows)
		}
		if err != nil {
			return restarted, err
		}
	}
	return restarted, nil
}

func (s *Stream) appendArrow(ctx context.Context, result *explore.Result) (restarted bool, err error) {
	reader, err := records.NewReader(ctx, result)
	if err != nil {
		return false, err
	}
	defer reader.Release()
	if restarted = s.arrow != nil && !s.schema.Equal(reader.Schema()); restarted {
		if err := s.Finish(); err != nil {
			return true, err
		}
	}
	if s.arrow == nil {
		s.schema, s.buffered = reader.Schema(), bufio.NewWriterSize(s.w, 64<<10)
		s.arrow = ipc.NewWriter(s.buffered, ipc.WithSchema(s.schema))
	}
	for reader.Next() {
		if err := s.arrow.Write(reader.RecordBatch()); err != nil {
			return restarted, err
		}
	}
	return restarted, reader.Err()
}

// Flush writes the rows that are still held back.
func (s *Stream) Flush() error {
	switch {
	case s.arrow != nil:
		return s.buffered.Flush()
	case s.text != nil:
		return s.text.Flush()
	}
	return nil
}

// Finish marks the output as complete, so it is not for a stream that failed.
func (s *Stream) Finish() error {
	text, arrow := s.text, s.arrow
	s.text, s.arrow = nil, nil
	switch {
	case arrow != nil:
		if err := arrow.Close(); err != nil {
			return err
		}
		return s.buffered.Flush()
	case text != nil:
		return text.Finish()
	}
	return nil
}
