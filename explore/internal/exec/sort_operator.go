package exec

import (
	"context"
	"fmt"
	"slices"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// window divides the rows by partition, so that each task can sort whole partitions.
func (x runner) window(ctx context.Context, w *Window, filter []*expr.Expr, consume func(flow) error) error {
	r, splits, err := x.hold(ctx, x.flowsOf(ctx, w.Input.Pipeline, nil), keeping{outputs: w.Input.Outputs, step: w})
	if err != nil {
		return err
	}
	if len(w.PartitionBy) > 0 && r.rows > int64(x.node.sizes.PartialGroups) {
		by := scatter{partitions: x.node.partitionsFor(2*r.bytes + sortBytesPerRow*r.rows), keys: w.PartitionBy}
		if r, splits, err = r.scattered(ctx, by, w); err != nil {
			return err
		}
	}
	defer r.close()
	op := &sortOperator{partitionKeys: len(w.PartitionBy), calls: w.Calls}
	for _, key := range w.PartitionBy {
		op.order = append(op.order, SortKey{Expr: key})
	}
	op.order = append(op.order, w.Order...)
	return consume(r.inTasks(splits).then(&stage{inputs: columnsOf(r.types()), operator: op, filter: filter, source: w}))
}

// inTasks makes each partition the work of one task.
func (r *relation) inTasks(partitions [][]split) flow {
	r.shares = nil
	for _, splits := range partitions {
		if len(splits) > 0 {
			r.addShare(splits, nil)
		}
	}
	return flow{relation: r}
}

// sortOperator sorts all of a task's rows, keeping the order of ties, and adds a column for each call.
type sortOperator struct {
	order []SortKey
	// partitionKeys is how many of the keys tell a window's partitions apart.
	partitionKeys int
	calls         []WindowCall
}

func (op *sortOperator) encode(w *wire.Writer) {
	w.Int(sortTag)
	encodeOrder(w, op.order)
	w.Int(op.partitionKeys)
	w.Int(len(op.calls))
	for i := 0; edition.Full && i < len(op.calls); i++ {
		op.calls[i].encode(w)
	}
}

func decodeSortOperator(r *wire.Reader) *sortOperator {
	op := &sortOperator{order: decodeOrder(r), partitionKeys: r.Int()}
	for calls := r.Count(); edition.Full && calls > 0; calls-- {
		op.calls = append(op.calls, decodeWindowCall(r))
	}
	return op
}

func (op *sortOperator) explain(err error) error {
	if err == nil || len(op.calls) == 0 {
		return sortingError(err)
	}
	return fmt.Errorf("a window's partition went %w; select fewer columns, add keys to PARTITION BY, or allow more memory", err)
}

func (op *sortOperator) run(s stageRun, emit emitter) error {
	account := s.node.env.Budget.NewAccount()
	defer account.Close()
	rows := vector.NewBatch(s.types)
	err := s.input(func(batch *vector.Batch) error {
		if err := account.Hold(rows.Memory()*5/4 + flatSize(batch.Columns, ascending[:batch.Len])); err != nil {
			return op.explain(err)
		}
		rows.AppendRange(batch, 0, batch.Len)
		return nil
	})
	if err != nil || rows.Len == 0 {
		return err
	}
	keys, err := op.compute(s.ctx, account, rows, KeyExprs(op.order))
	if err == nil {
		err = op.explain(account.Reserve((sortBytesPerRow + 4) * int64(rows.Len)))
	}
	if err != nil {
		return err
	}
	arrival := make([]int32, rows.Len)
	for i := range arrival {
		arrival[i] = int32(i)
	}
	order := newOrdering(op.order, false)
	sorted, err := order.sort(s.ctx, &vector.Batch{Len: rows.Len, Columns: append(slices.Clip(keys), viewOf(vector.Of(vector.Int32), arrival))}, rows.Len)
	account.Release(sortBytesPerRow * int64(rows.Len))
	var results []*vector.Vector
	if edition.Full && err == nil && len(op.calls) > 0 {
		results, err = op.evaluate(s.ctx, account, rows, keys, sorted)
	}
	var taken taker
	for start := 0; start < rows.Len && err == nil; start += scan.BlockRows {
		end := min(start+scan.BlockRows, rows.Len)
		out := taken.start(len(s.types)+len(results), end-start)
		for _, column := range s.wanted {
			if column < len(s.types) {
				taken.refer(column, rows.Columns[column], sorted[start:end], false)
			} else {
				taken.refer(column, results[column-len(s.types)], arrival[start:end], false)
			}
		}
		if err = pace.Check(s.ctx); err == nil {
			err = emit(out)
		}
	}
	return err
}

// compute returns flat values of expressions over all the rows.
func (op *sortOperator) compute(ctx context.Context, account *memory.Account, rows *vector.Batch, exprs []*expr.Expr) ([]*vector.Vector, error) {
	values := make([]*vector.Vector, len(exprs))
	for i, e := range exprs {
		if e.Op == expr.OpColumn {
			values[i] = rows.Columns[e.Column]
			continue
		}
		values[i] = vector.New(e.Type)
		err := eachBlock(ctx, rows, rows.Len, exprs[i:i+1], func(block *vector.Batch) error {
			if err := account.Reserve(flatSize(block.Columns, ascending[:block.Len]) * 5 / 4); err != nil {
				return op.explain(err)
			}
			values[i].AppendRange(block.Columns[0], 0, block.Len)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (op *sortOperator) inOrder(account *memory.Account, values []*vector.Vector, sorted []int32) ([]*vector.Vector, error) {
	ordered := make([]*vector.Vector, len(values))
	for i, v := range values {
		if err := account.Reserve(v.Memory()); err != nil {
			return nil, op.explain(err)
		}
		ordered[i] = v.Take(new(vector.Vector), sorted)
	}
	return ordered, nil
}

func (op *sortOperator) evaluate(
	ctx context.Context, account *memory.Account, rows *vector.Batch, keys []*vector.Vector, sorted []int32,
) (results []*vector.Vector, err error) {
	w := &sortedWindow{rows: rows.Len, directions: newOrdering(op.order, false)[op.partitionKeys:len(op.order)]}
	for i, row := range sorted {
		same := 0
		for i > 0 && same < len(keys) && vector.CompareRows(keys[same], int(row), keys[same], int(sorted[i-1])) == 0 {
			same++
		}
		if i == 0 || same < op.partitionKeys {
			w.partitions = append(w.partitions, int32(i))
		}
		if i == 0 || same < len(keys) {
			w.peers = append(w.peers, int32(i))
		}
		if i%scan.BlockRows == 0 && pace.Check(ctx) != nil {
			return nil, ctx.Err()
		}
	}
	w.partitions, w.peers = append(w.partitions, int32(w.rows)), append(w.peers, int32(w.rows))
	working := account.Budget().NewAccount()
	defer working.Close()
	for _, call := range op.calls {
		args, err := op.compute(ctx, working, rows, call.Args)
		if err == nil {
			args, err = op.inOrder(working, args, sorted)
		}
		if err != nil {
			return nil, err
		}
		result, err := call.evaluate(ctx, working, w, args)
		if working.Close(); err == nil {
			err = op.explain(account.Reserve(result.Memory()))
		}
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}
