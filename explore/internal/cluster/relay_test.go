package cluster

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// answering is a server that gives one answer to any question.
type answering []byte

func (a answering) Post(context.Context, string, string) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(a)), nil
}

// onePiece is a cluster whose answer is a piece.
type onePiece struct {
	Relay
	piece source.Piece
}

func (o onePiece) Read(_ context.Context, _ string, emit func(source.Piece) error) error {
	return emit(o.piece)
}

func served(ctx context.Context, piece source.Piece) answering {
	var out bytes.Buffer
	Serve(ctx, onePiece{piece: piece}, "", &out)
	return out.Bytes()
}

func TestARelayedAnswerIsWholeOrAnError(t *testing.T) {
	batch := &vector.Batch{Len: 1, Columns: []*vector.Vector{vector.NewConstant(vector.Int64Of(7), 1)}}
	whole := served(t.Context(), source.Piece{Names: []string{"n"}, Batch: batch})
	if row, err := oneRecord(t.Context(), Relay{whole}, ""); err != nil || row.number("n") != 7 {
		t.Fatalf("got %v and %v", row, err)
	}
	damaged := []answering{answering("<html>Sign in first"), served(t.Context(), source.Piece{}), served(t.Context(), source.Piece{Batch: batch})}
	for end := range whole {
		damaged = append(damaged, whole[:end])
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, answer := range damaged {
		if _, err := oneRecord(t.Context(), Relay{answer}, ""); !errors.Is(err, errCut) {
			t.Errorf("%q: %v", answer, err)
		}
	}
	// The page of HTML starts with a length of a gigabyte.
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 16<<20 {
		t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}
