package exec

import (
	"context"
	"slices"
	"sync"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
)

// runAggregate runs an aggregation and makes its result the relation's rows.
// The coordinator merges small partial results itself. Once any task has used
// the exchange, everything goes through it and the result stays on the workers.
func (r *relation) runAggregate(ctx context.Context, a *Aggregate) error {
	input, err := r.node.prepare(ctx, r.meter, a.Input)
	if err != nil {
		return err
	}
	defer input.close()
	account := r.node.env.Budget.NewAccount()
	defer account.Close()

	local := newPartial(r.node, &request{job: r.job, fragment: fragment{sets: a.Sets, calls: a.Calls}}, account)
	var mu sync.Mutex
	gather := func(ctx context.Context, states *vector.Batch, exchanged bool) error {
		mu.Lock()
		defer mu.Unlock()
		local.exchanged = local.exchanged || exchanged
		if states != nil {
			local.table.merge(&local.scratch, states)
		}
		if local.full() {
			return local.flush(ctx)
		}
		return local.hold()
	}

	// If this fails midway, any worker may hold groups.
	r.spread = true
	shares, err := input.answerFromMetadata(ctx, a, gather)
	if err == nil {
		shares, err = input.refine(ctx, shares, input.splitRows)
	}
	if err != nil {
		return err
	}
	pass := r.node.lastID.Add(1)
	err = input.each(ctx, shares, func(ctx context.Context, node, i int) (bool, error) {
		q := input.request(opAggregate, pass, shares[i])
		q.job, q.sets, q.calls = r.job, a.Sets, a.Calls
		p, err := input.call(ctx, node, q)
		if err != nil {
			return false, err
		}
		return true, gather(ctx, p.batch, p.exchanged)
	})
	if err != nil {
		return err
	}
	if r.spread = local.exchanged; r.spread {
		if err := local.flush(ctx); err != nil {
			return err
		}
		return r.finishOnWorkers(ctx)
	}
	result, err := local.table.finish()
	if err != nil {
		return err
	}
	account.Close()
	return r.store(0, result)
}

func (r *relation) finishOnWorkers(ctx context.Context) error {
	workers := r.node.workers
	owned := make([][]part, workers)
	err := pace.Parallel(ctx, workers, workers, func(ctx context.Context, i int) error {
		p, err := r.node.call(ctx, i+1, &request{op: opFinish, job: r.job, bytes: r.node.pieceBytes() / int64(4*workers)})
		owned[i] = p.parts
		return err
	})
	if err != nil {
		return err
	}
	parts := slices.Concat(owned...)
	slices.SortFunc(parts, func(a, b part) int { return a.partition - b.partition })
	for _, p := range parts {
		if p.batch == nil {
			r.addStored(1+p.partition%workers, p.partition, p.rows)
		} else if err := r.store(p.partition, p.batch); err != nil {
			return err
		}
	}
	return nil
}

// pieceBytes caps a reply so that all those in flight fit the budget.
func (n *Node) pieceBytes() int64 {
	return min(n.sizes.PieceBytes, n.env.Budget.Limit()/int64(16*(n.workers+1)))
}
