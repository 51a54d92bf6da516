package exec

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
)

// aggregate runs an aggregation of some flows and makes its result the relation's rows.
// The coordinator merges small partial results itself. Once any task has used
// the exchange, everything goes through it and the result stays on the workers.
func (r *relation) aggregate(ctx context.Context, a *Aggregate, input flows) error {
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
	t := &tasks{like: request{op: opAggregate, job: r.job, fragment: fragment{sets: a.Sets, calls: a.Calls}}, consumer: r.source}
	var parked atomic.Bool
	t.done = func(ctx context.Context, _ int, p *reply) (bool, error) {
		parked.CompareAndSwap(false, p.parked)
		return true, gather(ctx, p.batch, p.exchanged)
	}
	err := input(func(f flow) error {
		shares, err := f.answerFromMetadata(ctx, a, gather)
		if err != nil {
			return err
		}
		if len(shares) > 0 && ctx.Value(metadataOnlyKey{}) != nil {
			return ErrNeedsData
		}
		return t.run(ctx, f, shares)
	})
	if err == nil && parked.Load() {
		err = pace.Parallel(ctx, r.node.workers+1, r.node.workers+1, func(ctx context.Context, node int) error {
			p, err := r.node.call(ctx, node, &request{op: opHandOver, job: r.job})
			if err != nil {
				return err
			}
			r.meter.addStep(r.source, stepReport{elapsed: p.steps[0].elapsed})
			return gather(ctx, p.batch, p.exchanged)
		})
	}
	if err != nil {
		return err
	}
	if r.spread = local.exchanged || parked.Load(); local.exchanged {
		if err := local.flush(ctx); err != nil {
			return err
		}
		return r.finishOnWorkers(ctx, local.shape)
	}
	result, err := local.table.finish()
	if err != nil {
		return err
	}
	account.Close()
	return r.store(ctx, result)
}

func (r *relation) finishOnWorkers(ctx context.Context, shape fragment) error {
	workers := r.node.workers
	owned := make([][]part, workers)
	err := pace.Parallel(ctx, workers, workers, func(ctx context.Context, i int) error {
		p, err := r.node.call(ctx, i+1, &request{op: opFinish, job: r.job, fragment: shape, bytes: r.node.pieceBytes() / int64(4*workers)})
		owned[i] = p.parts
		if err == nil {
			r.meter.addStep(r.source, stepReport{spilled: p.count, elapsed: p.steps[0].elapsed})
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, p := range slices.Concat(owned...) {
		if p.batch == nil {
			r.addStored(p)
		} else if err := r.store(ctx, p.batch); err != nil {
			return err
		}
	}
	return nil
}

// pieceBytes caps a reply so that all those in flight fit the budget.
func (n *Node) pieceBytes() int64 {
	return min(n.sizes.PieceBytes, n.env.Budget.Limit()/int64(16*(n.workers+1)))
}
