package exec

import (
	"context"
	"sync"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
)

// piece is the next rows of a share, or the error that ended it.
type piece struct {
	batch *vector.Batch
	err   error
}

// streamInSourceOrder emits rows from up to to. It starts with one share, so
// that a LIMIT reads no more than it must, and doubles how many run ahead each
// time that one proves not to be enough.
func (c *Cursor) streamInSourceOrder(ctx context.Context, from, to int64, outputs []*expr.Expr, emit func(*vector.Batch) error) (err error) {
	if err := c.countUpTo(ctx, from); err != nil {
		return err
	}
	var fetching sync.WaitGroup
	defer fetching.Wait()
	caller := ctx
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Downloads that have begun are let finish, so that a repeated query finds them all in the disk cache.
	tasks := ctx
	if c.relation.remote {
		var stop context.CancelFunc
		tasks, stop = context.WithCancel(caller)
		defer func() {
			if cancel(); err == nil {
				fetching.Wait()
			}
			stop()
		}()
	}

	shares, pass := c.relation.shares, c.node.lastID.Add(1)
	next, skip := c.counts.locate(from)
	var started []chan piece
	// promised counts the rows that started shares are known to hold.
	wanted, promised := to-from, -skip
	for remaining, ahead := wanted, 1; remaining > 0; ahead = min(2*ahead, c.node.workers*c.node.lanes) {
		for ; next < len(shares) && len(started) < ahead && promised < wanted; next, skip = next+1, 0 {
			count := c.counts.get(next)
			if count == 0 {
				continue
			}
			q := c.relation.request(opFetch, pass, shares[next])
			q.outputs, q.skip, q.take, q.bytes = outputs, skip, remaining, c.node.pieceBytes()
			pieces, share := make(chan piece), next
			send := func(p piece) (taken bool) {
				select {
				case pieces <- p:
					return true
				case <-ctx.Done():
					return false
				}
			}
			fetching.Go(func() {
				defer close(pieces)
				if err := pace.Guard(func() error { return c.fetchShare(tasks, share, q, send) }); err != nil {
					send(piece{err: err})
				}
			})
			started, promised = append(started, pieces), promised+max(count, 0)
		}
		if len(started) == 0 {
			break
		}
		for p := range started[0] {
			if p.err != nil {
				return p.err
			}
			batch := Leading(p.batch, remaining)
			if err := emit(batch); err != nil {
				return err
			}
			if remaining -= int64(batch.Len); remaining == 0 {
				break
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		started = started[1:]
		c.meter.setProgress(next-len(started), len(shares))
	}
	return nil
}

// Leading returns the first rows of a flat batch, or the batch itself if it has no more.
func Leading(batch *vector.Batch, rows int64) *vector.Batch {
	if int64(batch.Len) <= rows {
		return batch
	}
	cut := vector.NewBatch(batch.Types())
	cut.AppendRange(batch, 0, int(rows))
	return cut
}

// fetchShare sends a share's rows piece by piece, and notes their count if it comes to the end.
func (c *Cursor) fetchShare(ctx context.Context, share int, q *request, send func(piece) bool) error {
	s := c.relation.shares[share]
	node := c.node.workerOf(s)
	if !s.stored() && (s.knownCount() >= 0 && q.take <= scan.BlockRows || c.relation.isLookup()) {
		// A plain seek is quick. Here it neither waits for workers to start nor queues behind a scan.
		node = coordinator
	}
	// A task reads ahead for all that it is asked for. Once one has filled its piece, the next are asked for no more than that.
	var count, pieceRows int64
	wanted := q.take
	for {
		p, err := c.fetchPiece(ctx, node, q)
		if err != nil {
			return err
		}
		if count += p.count; p.next < 0 {
			c.counts.set(share, count)
		}
		rows := int64(p.batch.Len)
		if rows == 0 || !send(piece{batch: p.batch}) || p.next < 0 || rows >= wanted {
			return nil
		}
		wanted -= rows
		q.from, q.skip, q.take = p.next, 0, wanted
		if pieceRows = max(pieceRows, rows, scan.BlockRows); s.knownCount() >= 0 {
			q.take = min(wanted, pieceRows)
		}
	}
}

// isLookup reports whether the filter asks for one integer, which statistics have placed in a single split of a file.
func (r *relation) isLookup() bool {
	if len(r.shares) != 1 || len(r.shares[0].splits) != 1 || len(r.base.filter) != 1 || r.shares[0].splits[0].chunk == scan.WholeFile || r.shares[0].splits[0].file.Layout != nil {
		return false
	}
	return expr.TestOf(r.base.filter[0]).IsOneInteger()
}

// fetchPiece runs the coordinator's seeks in turn: they are mostly for
// neighbouring rows, and each then finds the pages of the last one decoded.
func (c *Cursor) fetchPiece(ctx context.Context, node int, q *request) (*reply, error) {
	if node == coordinator && q.splits[0].file != nil && q.take <= scan.BlockRows {
		if err := c.node.seeking.Take(ctx); err != nil {
			return &reply{}, err
		}
		defer c.node.seeking.Give()
	}
	return c.relation.call(ctx, node, q)
}
