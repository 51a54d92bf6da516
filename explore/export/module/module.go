// Package module is the inside of the page's export module, which holds the writers and no engine.
// It is for the WebAssembly entry point and no part of the Go API.
package module

import (
	"bufio"
	"context"
	"io"

	"lakeglass/explore/internal/filewrite"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// Export writes a result that comes from the engine in passes. Each pass is an empty batch, which gives the types,
// then the rows, and then an empty piece; asking for more starts another.
func Export(w io.Writer, format string, names []string, nextPiece func() []byte) (notices []string, err error) {
	next := func() *vector.Batch {
		if piece := nextPiece(); len(piece) > 0 {
			return vector.DecodeBatch(&wire.Reader{Data: piece})
		}
		return nil
	}
	rows := vector.Rows{Batches: func(yield func(*vector.Batch, error) bool) {
		for batch := next(); batch != nil && (batch.Len == 0 || yield(batch, nil)); batch = next() {
		}
	}}
	buffered := bufio.NewWriterSize(w, 1<<20)
	err = pace.Guard(func() (err error) {
		for i, t := range next().Types() {
			rows.Fields = append(rows.Fields, vector.Field{Name: names[i], Type: t})
		}
		notices, err = filewrite.Formats[format].Write(context.Background(), buffered, rows)
		return err
	})
	if err != nil {
		return nil, err
	}
	return notices, buffered.Flush()
}
