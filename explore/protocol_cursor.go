package explore

import (
	"context"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

const progressEvery = 100 * time.Millisecond

func (p *pageServer) cursor(id int64) (*Result, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if result := p.cursors[id]; result != nil {
		return result, nil
	}
	return nil, exec.ErrClosed
}

func (p *pageServer) closeCursor(id int64) error {
	result, err := p.cursor(id)
	if err != nil {
		return err
	}
	p.mu.Lock()
	delete(p.cursors, id)
	p.mu.Unlock()
	result.Close()
	return nil
}

func (p *pageServer) reads(id int64, reply *jsonWriter) error {
	result, err := p.cursor(id)
	if err == nil {
		reply.raw(`"` + result.cursor.Footprint().Text() + `"`)
	}
	return err
}

// onCursor wraps work on some of a cursor's columns. It reports progress meanwhile, and adds the total and the stats to the reply.
func (p *pageServer) onCursor(call, id int64, columns []int, reply *jsonWriter, work func(*Result) error) func() error {
	return func() error {
		result, err := p.cursor(id)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(columns, func(column int) bool { return column < 0 || column >= len(result.columns) }) {
			return fmt.Errorf("the result has the columns 0 to %d, and the page asked for %v", len(result.columns)-1, columns)
		}
		defer repeat(progressEvery, func() { p.send(replyTo(call, "progress").progress(result).end().data) })()
		reply.begin()
		err = work(result)
		reply.total(result).stats(result.Stats()).end()
		return err
	}
}

type rowsRequest struct {
	offset, limit int64
	longestCell   int
	columns       []int // nil for all
}

func readRowsRequest(r *wire.Reader) rowsRequest {
	q := rowsRequest{offset: r.Int64(), limit: r.Int64(), longestCell: r.Int()}
	count := r.Int()
	if q.offset < 0 || q.limit < exec.NoLimit || q.longestCell < 0 || count < -1 || count > len(r.Data) {
		r.Err = errMalformed
	} else if count >= 0 {
		q.columns = make([]int, count)
		for i := range q.columns {
			q.columns[i] = r.Int()
		}
	}
	return q
}

func (w *jsonWriter) rows(ctx context.Context, r *Result, q rowsRequest) error {
	account := r.session.env.Budget.NewAccount()
	defer account.Close()
	var cell []byte
	w.key("rows").raw("[")
	defer w.raw("]")
	return r.stream(ctx, q.offset, q.limit, q.columns, func(batch *vector.Batch) (err error) {
		for row, checked := 0, len(w.data); row < batch.Len; row++ {
			w.separate().raw("[")
			for _, column := range batch.Columns {
				if column.IsNull(row) {
					w.null()
					continue
				}
				if cell, err = text.AppendText(cell[:0], column, row); err != nil {
					return err
				}
				w.data = text.AppendJSONString(w.separate().data, shorten(cell, q.longestCell))
			}
			if w.raw("]"); len(w.data)-checked < 64<<10 {
				continue
			}
			checked = len(w.data)
			if err := account.Hold(2 * int64(cap(w.data))); err != nil {
				return fmt.Errorf("%d rows at once are %w", q.limit, err)
			}
			if err := pace.Check(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

func shorten(cell []byte, longest int) []byte {
	if longest == 0 || len(cell) <= longest {
		return cell
	}
	for longest > 0 && !utf8.RuneStart(cell[longest]) {
		longest--
	}
	return append(cell[:longest], "…"...)
}
