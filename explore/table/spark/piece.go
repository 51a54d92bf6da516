//go:build !js

package spark

import (
	"context"
	"errors"
	"math"

	"lakeglass/explore/format/arrow"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// decodePiece reads one of the Arrow streams that an answer comes in.
func decodePiece(ctx context.Context, data []byte) (source.Piece, error) {
	r := &source.Reader{Store: received(data), Size: int64(len(data)), Memory: memory.NewBudget(math.MaxInt64/2, 0).NewAccount()}
	defer r.Drop()
	file, err := arrow.New().Open(ctx, r)
	if err != nil {
		return source.Piece{}, err
	}
	piece := source.Piece{Batch: &vector.Batch{}, Bytes: r.Size}
	for _, field := range file.Schema() {
		column := vector.New(field.Type)
		for chunk := range file.Chunks() {
			if err := appendChunk(ctx, column, file, r, chunk, field.Name); err != nil {
				return source.Piece{}, err
			}
		}
		piece.Names, piece.Batch.Columns, piece.Batch.Len = append(piece.Names, field.Name), append(piece.Batch.Columns, column), column.Len
	}
	return piece, nil
}

func appendChunk(ctx context.Context, column *vector.Vector, file source.File, r *source.Reader, chunk int, name string) error {
	rows := source.RowRange{End: file.Rows(chunk)}
	if rows.End == 0 {
		return nil
	}
	decoder, err := file.Decoder(ctx, r, chunk, source.Path{name}, []source.RowRange{rows})
	if err != nil {
		return err
	}
	defer decoder.Close()
	values, err := decoder.Read(ctx, rows, nil)
	if err == nil {
		column.AppendRange(values, 0, values.Len)
	}
	return err
}

// received is a store whose one file is already here.
type received []byte

func (received) Name() string        { return "spark" }
func (received) Handles(string) bool { return false }
func (received) RequestCost() int64  { return 0 }

func (received) List(context.Context, string) (source.Listing, error) {
	return source.Listing{}, errors.ErrUnsupported
}

func (r received) Size(context.Context, source.Object) (int64, error) { return int64(len(r)), nil }

func (r received) Read(_ context.Context, _ source.Object, offset int64, into []byte) <-chan error {
	copy(into, r[offset:])
	done := make(chan error, 1)
	done <- nil
	return done
}
