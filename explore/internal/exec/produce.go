package exec

import (
	"context"
	"slices"
	"time"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// emitter takes at most scan.BlockRows rows, which are good until it returns.
type emitter func(*vector.Batch) error

// producer emits the same rows, in the same order, each time that it is called.
type producer func(emitter) error

// operator is the work of a stage.
type operator interface {
	// run emits batches that have at least the wanted columns.
	run(s stageRun, emit emitter) error
	encode(w *wire.Writer)
}

// stageRun is what an operator works with.
type stageRun struct {
	*task
	ctx    context.Context
	input  producer
	types  []*vector.Type // of the input
	wanted []int
	report *stepReport
}

// stepReport is what a task tells of one step: the scan, a stage, or its own work on the rows.
type stepReport struct {
	rows, passed, spilled int64
	elapsed               time.Duration
	// residual marks the conditions of a scan that metadata left to be tested row by row.
	residual marks
	matched  marks
}

// switchTo charges the time from now on to a step, and returns the one before.
func (t *task) switchTo(step int) int {
	now, last := time.Now(), t.step
	t.reply.steps[last].elapsed += now.Sub(t.since)
	t.step, t.since = step, now
	return last
}

// computed produces the values of expressions over the rows that have been through some stages.
func (t *task) computed(ctx context.Context, stages int, exprs []*expr.Expr, program *expr.Program) producer {
	columns, out := expr.Columns(exprs...), new(vector.Batch)
	return func(emit emitter) error {
		defer t.switchTo(t.switchTo(stages))
		return t.produce(ctx, stages, columns, func(batch *vector.Batch) (err error) {
			defer t.switchTo(t.switchTo(stages + 1))
			if out.Columns, err = program.Eval(batch); err != nil {
				return err
			}
			out.Len = batch.Len
			return emit(out)
		})
	}
}

// results produces the values of expressions over the rows of the task's whole flow.
func (t *task) results(ctx context.Context, exprs []*expr.Expr) producer {
	return t.computed(ctx, len(t.stages), exprs, expr.Compile(exprs...))
}

func (t *task) produce(ctx context.Context, stages int, columns []int, emit emitter) error {
	if stages == 0 {
		return t.walk(ctx, walk{
			columns: columns,
			plan:    wholeSplit,
			block: func(s split) (bool, error) {
				t.blockStart = s.base + t.scanner.Span.Start
				batch, err := t.scanner.Take(ctx, columns, t.scanner.Passed, true)
				if err == nil {
					err = emit(batch)
				}
				return true, err
			},
		})
	}
	s, report := t.stages[stages-1], &t.reply.steps[stages]
	wanted := slices.Compact(slices.Sorted(slices.Values(append(expr.Columns(s.filter...), columns...))))
	run := stageRun{t, ctx, t.computed(ctx, stages-1, s.inputs, expr.Compile(s.inputs...)), typesOf(s.inputs), wanted, report}
	conditions := compileConjuncts(s.filter)
	var taken taker
	return s.operator.run(run, func(batch *vector.Batch) error {
		rows, err := conditions.selectRows(batch)
		report.rows += int64(batch.Len)
		if err != nil || len(rows) == 0 {
			return err
		}
		if report.passed += int64(len(rows)); len(rows) < batch.Len {
			batch = taken.rows(batch, columns, rows)
		}
		return emit(batch)
	})
}

// conjuncts are conditions of which each sees only the rows that passed those before it.
type conjuncts []*expr.Filter

func compileConjuncts(conditions []*expr.Expr) (compiled conjuncts) {
	for _, condition := range conditions {
		compiled = append(compiled, expr.CompileFilter(condition))
	}
	return compiled
}

func (c conjuncts) selectRows(batch *vector.Batch) (rows []int32, err error) {
	if len(c) == 0 {
		return ascending[:batch.Len], nil
	}
	for _, filter := range c {
		if rows, err = filter.Select(batch, rows); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// taker picks rows into buffers that it reuses.
type taker struct {
	batch   vector.Batch
	vectors []vector.Vector
}

// start returns the batch to fill, with that many columns and rows.
func (t *taker) start(columns, rows int) *vector.Batch {
	t.batch.Len, t.batch.Columns, t.vectors = rows, vector.Resized(t.batch.Columns, columns), vector.Resized(t.vectors, columns)
	return &t.batch
}

func (t *taker) rows(batch *vector.Batch, columns []int, rows []int32) *vector.Batch {
	out := t.start(len(batch.Columns), len(rows))
	for _, column := range columns {
		out.Columns[column] = batch.Columns[column].Take(&t.vectors[column], rows)
	}
	return out
}

// repeat fills a column with rows of v that may occur many times. Large values become a dictionary rather than copies.
func (t *taker) repeat(column int, v *vector.Vector, rows []int32) {
	const mostCopied = 4 << 20
	if v.Form == vector.Flat && len(rows) > v.Len && v.Memory()/int64(v.Len)*int64(len(rows)) > mostCopied {
		t.refer(column, v.Clone(), rows, false)
		return
	}
	t.batch.Columns[column] = v.Take(&t.vectors[column], rows)
}

// refer fills a column with rows of a flat vector that never changes, without a copy.
func (t *taker) refer(column int, v *vector.Vector, rows []int32, noNulls bool) {
	t.batch.Columns[column] = &vector.Vector{Type: v.Type, Len: len(rows), Form: vector.Dictionary, Dict: v, Codes: rows, NoNulls: noNulls}
}

// inRuns calls add for runs of a batch's rows that each take about the given bytes at most, once they are flat.
func inRuns(batch *vector.Batch, bytes int64, add func(rows []int32, size int64) error) error {
	for rest := ascending[:batch.Len]; len(rest) > 0; {
		n, size := len(rest), flatSize(batch.Columns, rest)
		for ; n > 1 && size > bytes; size = flatSize(batch.Columns, rest[:n]) {
			n /= 2
		}
		if err := add(rest[:n], size); err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

// eachBlock hands emit the values of expressions over the first rows of a flat batch.
func eachBlock(ctx context.Context, batch *vector.Batch, rows int, exprs []*expr.Expr, emit emitter) error {
	columns, program := expr.Columns(exprs...), expr.Compile(exprs...)
	var taken taker
	for start := 0; start < rows; start += scan.BlockRows {
		block := taken.start(len(batch.Columns), min(scan.BlockRows, rows-start))
		for _, column := range columns {
			block.Columns[column] = taken.vectors[column].Reset(batch.Columns[column].Type)
			block.Columns[column].AppendRange(batch.Columns[column], start, start+block.Len)
		}
		values, err := program.Eval(block)
		if err == nil {
			err = pace.Check(ctx)
		}
		if err == nil {
			err = emit(&vector.Batch{Len: block.Len, Columns: values})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
