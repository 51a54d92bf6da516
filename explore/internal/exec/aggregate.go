package exec

import (
	"context"
	"fmt"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// aggregate groups a task's rows. A few groups go back in the reply. More wait for the node's next task, and then go through the exchange.
func (t *task) aggregate(ctx context.Context) error {
	g := t.takeGrouper()
	defer func() {
		if !t.reply.parked {
			g.memory.Close()
		}
	}()
	exprs := slices.Concat(t.sets...)
	firstArg := len(exprs)
	for _, call := range t.calls {
		if call.Arg != nil {
			exprs = append(exprs, call.Arg)
		}
	}
	program := expr.Compile(exprs...)
	at := firstArg
	for _, call := range t.calls {
		if call.Function == Sum || call.Function == Avg {
			program.AllowNarrow(at)
		}
		if call.Arg != nil {
			at++
		}
	}
	err := t.computed(ctx, len(t.stages), exprs, program)(func(batch *vector.Batch) error {
		keys := len(t.sets[0])
		for set := range t.sets {
			ids := g.group(batch.Columns[set*keys:(set+1)*keys], batch.Len)
			if set == 0 {
				g.accumulate(ids, batch.Columns[firstArg:])
			}
		}
		return g.relieve(ctx)
	})
	if err != nil {
		return err
	}
	g.repeats.settleAll(g.table)
	if size := g.table.memory(); (g.isMany() || size >= parkedBytes) && !t.last && !t.node.crowded(size) && t.park(g) {
		t.reply.parked = true
		return nil
	}
	return t.passOn(ctx, g.partial)
}

func (p *partial) isMany() bool { return p.table.len() > p.node.sizes.PartialGroups/8+1 }

func (t *task) passOn(ctx context.Context, p *partial) (err error) {
	if p.exchanged || p.isMany() {
		err = p.flush(ctx)
	} else {
		t.reply.batch = p.table.states()
	}
	t.reply.exchanged = p.exchanged
	return err
}

func (g *grouper) relieve(ctx context.Context) error {
	// Groups that do gather rows may grow further.
	distinct := g.table.len() > g.rows/10*9
	if !g.full() || !distinct && !g.direct && !g.fuller() {
		return groupingError(g.memory.Hold(2*g.table.memory() + g.repeats.memory()))
	}
	g.direct, g.rows = distinct, 0
	g.memo.forget()
	return g.flush(ctx)
}

func groupingError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("grouping went %w; filter first, group by fewer columns, or allow more memory", err)
}
