package exec

import (
	"context"
	"fmt"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
)

// aggregate groups a task's rows. A few groups go back in the reply; many go through the exchange.
func (t *task) aggregate(ctx context.Context) error {
	p := newPartial(t.node, t.request, t.memory)
	exprs := slices.Concat(t.sets...)
	firstArg := len(exprs)
	for _, call := range t.calls {
		if call.Arg != nil {
			exprs = append(exprs, call.Arg)
		}
	}
	columns, program := expr.Columns(exprs...), expr.Compile(exprs...)
	at := firstArg
	for _, call := range t.calls {
		if call.Function == Sum || call.Function == Avg {
			program.AllowNarrow(at)
		}
		if call.Arg != nil {
			at++
		}
	}
	g := &grouper{partial: p}
	err := t.walk(ctx, walk{
		columns: columns,
		plan:    wholeSplit,
		block: func(split) (bool, error) {
			batch, err := t.scanner.Take(ctx, columns, t.scanner.Passed, true)
			if err != nil {
				return false, err
			}
			values, err := program.Eval(batch)
			if err != nil {
				return false, err
			}
			keys := len(t.sets[0])
			for set := range t.sets {
				ids := g.group(values[set*keys:(set+1)*keys], batch.Len)
				if set == 0 {
					g.accumulate(ids, values[firstArg:])
				}
			}
			return true, g.relieve(ctx)
		},
	})
	if err != nil {
		return err
	}
	if p.exchanged || p.table.len() > t.node.sizes.PartialGroups/8+1 {
		err = p.flush(ctx)
	} else {
		t.reply.batch = p.table.states()
	}
	t.reply.exchanged = p.exchanged
	return err
}

// grouper feeds batches to a partial table.
type grouper struct {
	*partial
	memo codeMemo
	rows int // since the last flush
	// direct is set once keys have proved nearly all distinct: looking them up
	// here would only repeat the work of the node that merges them.
	direct bool

	all, present groupedRows
	ids, kept    []int32
	coded, flat  vector.Vector
}

var oneGroup [scan.BlockRows]int32

func (g *grouper) group(keys []*vector.Vector, n int) []int32 {
	defer g.table.grow()
	g.rows += n
	index := &g.table.index
	switch {
	case len(keys) == 0:
		return oneGroup[:n]
	case g.direct:
		g.ids = vector.Resized(g.ids, n)
		for row := range g.ids {
			g.ids[row] = int32(index.keys.Len + row)
		}
		index.keys.AppendRange(&vector.Batch{Columns: keys}, 0, n)
		return g.ids
	case g.memo.prepare(keys):
		return g.memo.find(index, &g.scratch, keys, n)
	}
	return index.find(&g.scratch, keys, n)
}

func (g *grouper) accumulate(ids []int32, args []*vector.Vector) {
	g.all.set(ids, g.table.len())
	for i, call := range g.table.calls {
		rows := &g.all
		var values *vector.Vector
		if call.Arg != nil {
			values, args = args[0], args[1:]
			if values.MayHaveNulls() {
				rows, values = g.withoutNulls(ids, values, call.Function != Count)
			}
			if call.Function != Count {
				values = values.Flatten(&g.flat)
			}
		}
		g.table.accumulators[i].add(rows, values)
	}
}

func (g *grouper) withoutNulls(ids []int32, values *vector.Vector, needValues bool) (*groupedRows, *vector.Vector) {
	kept, present := g.kept[:0], g.present.ids[:0]
	for row, id := range ids {
		if !values.IsNull(row) {
			kept, present = append(kept, int32(row)), append(present, id)
		}
	}
	g.kept = kept
	g.present.set(present, g.table.len())
	if needValues {
		values = values.Take(&g.coded, kept)
	}
	return &g.present, values
}

func (g *grouper) relieve(ctx context.Context) error {
	if !g.full() {
		return g.hold()
	}
	g.direct, g.rows = g.table.len() > g.rows/10*9, 0
	g.memo.forget()
	return g.flush(ctx)
}

func groupingError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("grouping went %w; filter first, group by fewer columns, or allow more memory", err)
}
