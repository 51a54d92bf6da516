package exec

import (
	"context"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
)

// keyReader computes the sort keys and positions of a task's blocks.
type keyReader struct {
	task      *task
	columns   []int
	program   *expr.Program
	positions vector.Vector
	keys      []*vector.Vector
}

func newKeyReader(t *task) *keyReader {
	exprs := KeyExprs(t.order)
	return &keyReader{task: t, columns: expr.Columns(exprs...), program: expr.Compile(exprs...)}
}

func (k *keyReader) types() []*vector.Type {
	return append(typesOf(KeyExprs(k.task.order)), vector.Of(vector.Int64))
}

// read returns the keys of the rows of the current block that pass.
func (k *keyReader) read(ctx context.Context, s split) ([]*vector.Vector, error) {
	scanner := k.task.scanner
	batch, err := scanner.Take(ctx, k.columns, scanner.Passed, len(k.task.outputs) == 0)
	if err != nil {
		return nil, err
	}
	values, err := k.program.Eval(batch)
	if err != nil {
		return nil, err
	}
	first, positions := s.base+scanner.Span.Start, vector.Values[int64](k.positions.Alloc(vector.Of(vector.Int64), batch.Len))
	for i, row := range k.task.passed() {
		positions[i] = first + int64(row)
	}
	k.keys = append(append(k.keys[:0], values...), &k.positions)
	return k.keys, nil
}

// top returns the first rows between the bounds: their keys and positions, then the outputs.
// The cutoff tightens as it runs, so that ever fewer rows are looked at twice.
func (t *task) top(ctx context.Context) error {
	order, reader := newOrdering(t.order, t.reverse), newKeyReader(t)
	carried, program := expr.Columns(t.outputs...), expr.Compile(t.outputs...)
	best := &leaders{order: order, take: t.take, bytes: t.bytes, memory: t.memory}
	best.rows = vector.NewBatch(append(reader.types(), typesOf(t.outputs)...))
	best.tighten(t.high)
	low := newBoundary(order, t.low)
	var early sieve
	var picked []int32

	err := t.walk(ctx, walk{
		columns: append(slices.Clone(reader.columns), carried...),
		plan: func(s split) (scan.Request, error) {
			request, err := wholeSplit(s)
			request.Hint = join("and", order.hint(t.order[0].Expr, t.low, s, false), order.hint(t.order[0].Expr, best.high(), s, true))
			return request, err
		},
		block: func(s split) (bool, error) {
			keys, err := reader.read(ctx, s)
			if err != nil {
				return false, err
			}
			rows := ascending[:t.scanner.Matches()]
			if best.cutoff != nil {
				s.rows = t.scanner.Span
				if rows, err = early.upTo(best.cutoff, keys[0], s); err != nil {
					return false, err
				}
				rows, _ = best.cutoff.divide(keys, rows)
			}
			if low != nil {
				_, rows = low.divide(keys, rows)
			}
			if len(rows) == 0 {
				return true, nil
			}
			if err := best.hold(best.rows.Memory() + flatSize(keys, rows)); err != nil {
				return false, err
			}
			for i, key := range keys {
				best.rows.Columns[i].AppendRows(key, rows)
			}
			best.rows.Len += len(rows)
			picked = picked[:0]
			for _, row := range rows {
				picked = append(picked, t.passed()[row])
			}
			if err := t.carry(ctx, best, carried, program, picked); err != nil {
				return false, err
			}
			return true, best.grown(ctx)
		},
	})
	if err == nil && int64(best.rows.Len) >= t.take {
		err = best.settle(ctx)
	}
	t.reply.batch, t.reply.high = best.rows, best.high()
	return err
}

// sieve drops most of the rows past a cutoff at the speed of a filter, by their first key alone.
type sieve struct {
	condition *expr.Expr
	filter    *expr.Filter
}

// upTo returns the rows of a key that may come before the cutoff. They are some of those of the split.
func (v *sieve) upTo(cutoff *boundary, key *vector.Vector, s split) ([]int32, error) {
	order := cutoff.order
	if !order[0].nullsLast && !key.MayHaveNulls() && !cutoff.row.Columns[0].IsNull(0) {
		// Without a case for NULL, the condition is a plain range.
		order = slices.Clone(order)
		order[0].nullsLast = true
	}
	condition := order.hint(expr.Column(0, "", key.Type), cutoff.row, s, true)
	if condition == nil || !hasDigit(key.Type) && key.Type.Kind != vector.String {
		return ascending[:key.Len], nil
	}
	if v.condition == nil || !expr.Equal(v.condition, condition) {
		v.condition, v.filter = condition, expr.CompileFilter(condition)
	}
	return v.filter.Select(&vector.Batch{Len: key.Len, Columns: []*vector.Vector{key}}, nil)
}

func (t *task) carry(ctx context.Context, best *leaders, columns []int, program *expr.Program, rows []int32) error {
	if len(t.outputs) == 0 {
		return nil
	}
	batch, err := t.scanner.Take(ctx, columns, rows, true)
	if err != nil {
		return err
	}
	values, err := program.Eval(batch)
	if err == nil {
		err = best.hold(best.rows.Memory() + flatSize(values, ascending[:len(rows)]))
	}
	if err != nil {
		return err
	}
	for i, value := range values {
		best.rows.Columns[len(best.order)+i].AppendRange(value, 0, len(rows))
	}
	return nil
}

// sample counts the rows up to the low bound and those between the bounds, and
// returns the keys of a share of the latter, picked by position alone.
func (t *task) sample(ctx context.Context) error {
	order, reader := newOrdering(t.order, false), newKeyReader(t)
	low, high := newBoundary(order, t.low), newBoundary(order, t.high)
	t.reply.batch = vector.NewBatch(reader.types())
	var picked []int32

	return t.walk(ctx, walk{
		columns: reader.columns,
		plan: func(s split) (scan.Request, error) {
			if pastLow := order.hint(t.order[0].Expr, t.low, s, false); pastLow != nil && s.counted() && s.file != nil {
				if _, never, err := t.file.Residual(ctx, s.chunk, scan.NewConditions(pastLow)); never || err != nil {
					t.reply.below += s.live
					return scan.Request{}, err
				}
			}
			request, err := wholeSplit(s)
			request.Hint = order.hint(t.order[0].Expr, t.high, s, true)
			return request, err
		},
		block: func(s split) (bool, error) {
			keys, err := reader.read(ctx, s)
			if err != nil {
				return false, err
			}
			rows := ascending[:t.scanner.Matches()]
			if low != nil {
				var below []int32
				below, rows = low.divide(keys, rows)
				t.reply.below += int64(len(below))
			}
			if high != nil {
				rows, _ = high.divide(keys, rows)
			}
			t.reply.count += int64(len(rows))
			positions := vector.Values[int64](&reader.positions)
			picked = picked[:0]
			for _, row := range rows {
				if scramble(uint64(positions[row])+1) <= t.rate {
					picked = append(picked, row)
				}
			}
			t.reply.batch.AppendRows(&vector.Batch{Columns: keys}, picked)
			return true, sortingError(t.memory.Hold(t.reply.batch.Memory()))
		},
	})
}
