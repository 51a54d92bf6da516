package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
)

// topQuery asks for the first rows after a key, in the cursor's order or against it.
type topQuery struct {
	after   *vector.Batch
	reverse bool
	take    int64
	carried []*expr.Expr
}

// top makes one pass. Each task gets the cutoff of those before it, so the
// shares that look best go first and statistics rule out many of the others.
// There are fewer rows than asked for if they end, or if more would not fit.
func (s *sortedRows) top(ctx context.Context, account *memory.Account, query topQuery) (*leaders, error) {
	r, order := s.cursor.relation, s.order(query.reverse)
	limit := r.node.env.Budget.Limit()
	best := &leaders{order: order, take: query.take, bytes: limit / 10, memory: account}
	shares, stats, err := s.bestFirst(ctx, order)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	key, pass := s.cursor.query.Order[0].Expr, r.node.lastID.Add(1)
	var cutoff *vector.Batch
	learn := func() {
		mu.Lock()
		defer mu.Unlock()
		if r.node.Uses(Thresholds) {
			cutoff = best.high()
		}
	}
	err = r.eachInformed(ctx, shares, learn, func(ctx context.Context, node, i int) (bool, error) {
		q := r.request(opTop, pass, shares[i])
		q.order, q.reverse, q.outputs, q.take = s.cursor.query.Order, query.reverse, query.carried, query.take
		q.low, q.bytes = query.after, limit/int64(10*r.node.workers*r.node.lanes)
		mu.Lock()
		q.high = cutoff
		mu.Unlock()
		q.splits = slices.DeleteFunc(slices.Clone(q.splits), func(s split) bool {
			known, ok := stats[chunkID{s.file, s.chunk}]
			if !ok {
				return false
			}
			hint := join("and", order.hint(key, q.low, s, false), order.hint(key, q.high, s, true))
			return hint != nil && expr.Judge(hint, func(int) expr.Stats { return known }) == expr.Never
		})
		if len(q.splits) == 0 {
			return true, nil
		}
		p, err := r.call(ctx, node, q)
		if err != nil {
			return false, err
		}
		mu.Lock()
		defer mu.Unlock()
		best.tighten(p.high)
		if err = best.add(ctx, p.batch); err == nil && p.batch.Len > 0 && int64(best.rows.Len) >= query.take {
			err = best.settle(ctx)
		}
		return true, err
	})
	if err == nil {
		err = best.settle(ctx)
	}
	return best, err
}

// bestFirst orders shares, and the splits in each, by the bound of the first
// sort key. It also returns that key's statistics.
func (s *sortedRows) bestFirst(ctx context.Context, order ordering) ([]*share, map[chunkID]expr.Stats, error) {
	r, key := s.cursor.relation, s.cursor.query.Order[0].Expr
	shares := slices.Clone(r.shares)
	var mu sync.Mutex
	stats := map[chunkID]expr.Stats{}
	if len(shares) > 0 && !shares[0].stored() && key.Op == expr.OpColumn && r.node.env.Shortcuts {
		var err error
		shares, err = r.survey(ctx, r.shares, func(int) surveyor {
			return func(ctx context.Context, file *scan.File, s *split) (bool, error) {
				known, err := file.Stats(ctx, s.chunk, key.Column)
				mu.Lock()
				defer mu.Unlock()
				stats[chunkID{s.file, s.chunk}] = known
				return true, err
			}
		})
		if err != nil {
			return nil, nil, err
		}
	}
	// bound is NULL, and so first, for a split that may hold the very first rows.
	bound := func(s split) vector.Scalar {
		switch known := stats[chunkID{s.file, s.chunk}]; {
		case !known.HasBounds || known.Nulls > 0 && !order[0].nullsLast:
			return vector.NullOf(key.Type)
		case order[0].descending:
			return known.Max
		default:
			return known.Min
		}
	}
	compare := func(a, b split) int {
		x, y := bound(a), bound(b)
		if order[0].descending && !x.Null && !y.Null {
			x, y = y, x
		}
		if order[len(order)-1].descending {
			a, b = b, a
		}
		return cmp.Or(vector.Compare(x, y), cmp.Compare(a.first(), b.first()))
	}
	for i, original := range shares {
		shares[i] = &share{splits: slices.SortedFunc(slices.Values(original.splits), compare), worker: original.worker, key: original.key}
	}
	slices.SortFunc(shares, func(a, b *share) int { return compare(a.splits[0], b.splits[0]) })
	return shares, stats, nil
}
