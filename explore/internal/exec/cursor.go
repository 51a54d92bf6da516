package exec

import (
	"context"
	"math"
	"slices"
	"sync"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/turn"
)

// Cursor gives any stretch of a query's rows, doing only the work that the
// stretch needs. Its methods may overlap, and cancelling one leaves it usable.
type Cursor struct {
	node  *Node
	query *Query
	meter *meter

	life  context.Context
	end   context.CancelFunc
	mu    sync.Mutex // orders the start of a call against Close
	calls sync.WaitGroup

	preparing turn.Lock
	relation  *relation
	counts    counts
	sorted    sortedRows
}

// Open returns a cursor. It does no work yet.
func (n *Node) Open(query *Query) *Cursor { return n.open(query, newMeter(query)) }

func (n *Node) open(query *Query, m *meter) *Cursor {
	c := &Cursor{node: n, query: query, meter: m, preparing: turn.New()}
	c.life, c.end = context.WithCancel(context.Background())
	c.sorted = sortedRows{cursor: c, turn: turn.New(), memory: n.env.Budget.NewAccount()}
	return c
}

// Close cancels the calls under way, waits for them, and frees what the cursor holds on every node.
func (c *Cursor) Close() {
	c.mu.Lock()
	closed := c.life.Err() != nil
	c.end()
	c.mu.Unlock()
	if closed {
		return
	}
	c.calls.Wait()
	c.sorted.memory.Close()
	if c.relation != nil {
		c.relation.close()
	}
	if c.meter.root == c.query {
		for r := range c.meter.relations {
			r.close()
		}
	}
}

func (c *Cursor) Cost() Cost { return c.meter.read() }

// do runs one call, once the relation is ready.
func (c *Cursor) do(ctx context.Context, work func(context.Context) error) error {
	c.mu.Lock()
	if c.life.Err() != nil {
		c.mu.Unlock()
		return ErrClosed
	}
	c.calls.Add(1)
	c.mu.Unlock()
	defer c.calls.Done()
	defer c.meter.busy()()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	if err := pace.Guard(func() error { return c.prepare(ctx) }); err != nil {
		return err
	}
	return work(ctx)
}

func (c *Cursor) prepare(ctx context.Context) error {
	if err := c.preparing.Take(ctx); err != nil {
		return err
	}
	defer c.preparing.Give()
	if c.relation != nil {
		return ctx.Err()
	}
	r, err := c.relationOfSource(ctx)
	if c.meter.root == c.query {
		// A task may have met the change first, in whichever column it was reading.
		if changed := c.meter.checks.finish(ctx); changed != nil {
			if err == nil {
				r.close()
			}
			return changed
		}
	}
	if err != nil {
		return err
	}
	if r.shares, err = r.refine(ctx, r.shares, r.splitRows); err != nil {
		r.close()
		return err
	}
	c.relation, r.revisited = r, true
	c.counts.init(r.shares)
	return nil
}

func (c *Cursor) relationOfSource(ctx context.Context) (*relation, error) {
	x, q := runner{c.node, c.meter}, c.query
	if c.meter.root == q {
		defer c.meter.closeShared()
	}
	if !flowing(q.Source) {
		return x.prepare(ctx, q.Pipeline, nil)
	}
	// Columns that only the filter reads keep their places, and are not stored.
	types := q.Source.Types()
	k := keeping{outputs: slices.Repeat([]*expr.Expr{expr.Literal(vector.BooleanOf(false))}, len(types)), step: q.Source}
	used := expr.Columns(append(KeyExprs(q.Order), q.Outputs...)...)
	for _, column := range used {
		k.outputs[column] = expr.Column(column, "", types[column])
	}
	if k.outputs = k.outputs[:slices.Max(append(used, -1))+1]; len(q.Order) == 0 {
		k.limit = max(c.stop(), 1)
	}
	r, _, err := x.hold(ctx, x.flowsOf(ctx, q.Pipeline, nil), k)
	return r, err
}

// stop is one past the last row that the query's own OFFSET and LIMIT let through.
func (c *Cursor) stop() int64 {
	if c.query.Limit == NoLimit {
		return math.MaxInt64
	}
	return saturatingSum(c.query.Offset, c.query.Limit)
}

func saturatingSum(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

// Known returns how many rows the result is known to have, and whether that is all.
func (c *Cursor) Known() (rows int64, all bool) {
	rows, all = c.counts.known()
	if table, isTable := c.query.Source.(*TableScan); isTable && !all && table.Select == nil && len(c.query.Filter) == 0 && c.node.env.Shortcuts {
		if stated := table.Snapshot.Rows(); stated != source.Unknown {
			rows, all = stated, true
		}
	}
	return max(0, min(rows, c.stop())-c.query.Offset), all || rows >= c.stop()
}

// Count returns the number of rows.
func (c *Cursor) Count(ctx context.Context) (int64, error) {
	err := c.do(ctx, func(ctx context.Context) error { return c.countUpTo(ctx, c.stop()) })
	rows, _ := c.Known()
	return rows, err
}

// Stream hands emit up to limit rows from offset on, in order, in flat batches
// that it may keep. Columns picks outputs by index; nil means all. Emit runs on
// the caller's goroutine and must not close the cursor.
func (c *Cursor) Stream(ctx context.Context, offset, limit int64, columns []int, emit func(*vector.Batch) error) error {
	outputs := c.query.Outputs
	if columns != nil {
		outputs = make([]*expr.Expr, len(columns))
		for i, column := range columns {
			outputs[i] = c.query.Outputs[column]
		}
	}
	from, to := saturatingSum(c.query.Offset, offset), c.stop()
	if limit != NoLimit {
		to = min(to, saturatingSum(from, limit))
	}
	if from >= to {
		return ctx.Err()
	}
	return c.do(ctx, func(ctx context.Context) error {
		if len(c.query.Order) > 0 {
			return c.sorted.stream(ctx, from, to, outputs, emit)
		}
		return c.streamInSourceOrder(ctx, from, to, outputs, emit)
	})
}
