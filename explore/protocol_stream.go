package explore

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/textwrite"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// piecesAhead is how many pieces may be on their way before the page has asked for more.
const piecesAhead = 3

// A pieceStream sends a call's output before its reply. Each piece is a zero, which starts no JSON,
// the call's number and the count of rows so far as two doubles, and the bytes.
type pieceStream struct {
	ctx        context.Context
	send       func([]byte)
	call, rows int64
	unanswered chan struct{}
	message    []byte
}

func (s *pieceStream) Write(piece []byte) (int, error) {
	select {
	case s.unanswered <- struct{}{}:
	case <-s.ctx.Done():
		return 0, s.ctx.Err()
	}
	s.message = binary.BigEndian.AppendUint64(append(s.message[:0], 0), math.Float64bits(float64(s.call)))
	s.message = append(binary.BigEndian.AppendUint64(s.message, math.Float64bits(float64(s.rows))), piece...)
	s.send(s.message)
	return len(piece), nil
}

func (s *pieceStream) more() {
	select {
	case <-s.unanswered:
	default:
	}
}

type streamRequest struct {
	rowsRequest
	format  string
	options textwrite.Options
}

func readStreamRequest(r *wire.Reader) streamRequest {
	return streamRequest{readRowsRequest(r), r.Text(), textwrite.Options{NoHeader: !r.Bool(), Guard: r.Bool()}}
}

// stream sends rows as text, or else as encoded batches for the export module, of which the first is empty.
func (p *pageServer) stream(ctx context.Context, call int64, result *Result, q streamRequest, reply *jsonWriter) error {
	out := &pieceStream{ctx: ctx, send: p.send, call: call, unanswered: make(chan struct{}, piecesAhead)}
	p.mu.Lock()
	p.streams[call] = out
	p.mu.Unlock()

	if q.format == "totals" {
		return streamTotals(ctx, result, q.rowsRequest, out, reply)
	}
	fields := result.fields(q.columns)
	text, encoded := textwrite.New(out, q.format, fields, q.options), &wire.Writer{}
	if text == nil && q.format != "" {
		return fmt.Errorf("no text format %q", q.format)
	}
	emit := func(batch *vector.Batch) error {
		if out.rows += int64(batch.Len); text != nil {
			return text.Write(ctx, batch)
		}
		encoded.Data = encoded.Data[:0]
		batch.Encode(encoded)
		_, err := out.Write(encoded.Data)
		return err
	}
	if text == nil {
		types := result.types
		if q.columns != nil {
			types = exec.ItemsAt(types, q.columns)
		}
		if err := emit(vector.NewBatch(types)); err != nil {
			return err
		}
	}
	err := result.stream(ctx, q.offset, q.limit, q.columns, emit)
	if reply.number("written", out.rows); err != nil || text == nil {
		reply.number("guarded", 0)
		return err
	}
	reply.number("guarded", text.Guarded)
	return text.Close()
}

// streamTotals sends one JSON object for all the cells. It reads the open result, since a second run may put other rows in that range.
func streamTotals(ctx context.Context, result *Result, q rowsRequest, out *pieceStream, reply *jsonWriter) error {
	var tally exec.Tally
	err := result.stream(ctx, q.offset, q.limit, q.columns, func(batch *vector.Batch) error {
		out.rows += int64(batch.Len)
		tally.Add(batch)
		return pace.Check(ctx)
	})
	if reply.number("written", out.rows).number("guarded", 0); err != nil {
		return err
	}
	sum, mean := tally.SumAndMean()
	_, err = out.Write(new(jsonWriter).begin().number("values", tally.Values).number("numbers", tally.Numbers).text("sum", sum).text("mean", mean).end().data)
	return err
}
