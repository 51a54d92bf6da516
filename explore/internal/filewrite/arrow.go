package filewrite

import (
	"bufio"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"lakeglass/explore/internal/arrays"
	"lakeglass/explore/internal/vector"
)

// arrowWriter writes an IPC stream.
type arrowWriter struct {
	*bufio.Writer
	schema *arrow.Schema
	stream *ipc.Writer
}

func newArrow(w io.Writer, fields []vector.Field) (Writer, error) {
	schema, err := arrays.Schema(fields)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	return &arrowWriter{buffered, schema, ipc.NewWriter(buffered, ipc.WithSchema(schema))}, nil
}

func (a *arrowWriter) Write(_ context.Context, batch *vector.Batch) error {
	record, err := arrays.Record(a.schema, batch)
	if err != nil {
		return err
	}
	defer record.Release()
	return a.stream.Write(record)
}

func (a *arrowWriter) Close() error {
	if err := a.stream.Close(); err != nil {
		return err
	}
	return a.Flush()
}
