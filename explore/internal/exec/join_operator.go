package exec

import (
	"context"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// keepRule says which rows of one side a join gives on their own.
type keepRule uint8

const (
	keepNone keepRule = iota
	keepUnmatched
	keepMatched
	keepAll // with a mark
)

func (k keepRule) keeps(matched bool) bool {
	return k == keepAll || k == keepMatched && matched || k == keepUnmatched && !matched
}

// joinOperator is a join in terms of the side that is made a table and the side that flows past it.
type joinOperator struct {
	pairs, single, buildLeft bool
	probeKeeps, buildKeeps   keepRule
	probeKeys, buildKeys     []*expr.Expr
	nullSafe                 []bool
	conjuncts                []*expr.Expr
	// columnTypes are those of the Join. The left side has the first few.
	columnTypes []*vector.Type
	leftWidth   int
	// shared is the job that holds the table. If it is 0, each task makes tables of its own splits.
	shared int64
}

func newJoinOperator(j *Join) *joinOperator {
	op := &joinOperator{
		pairs: j.Kind.Pairs(), single: j.Kind == Single, buildLeft: j.BuildLeft,
		conjuncts: j.Condition, columnTypes: j.Types(), leftWidth: len(j.Left.Outputs),
	}
	op.probeKeeps = [...]keepRule{
		LeftOuter: keepUnmatched, FullOuter: keepUnmatched, Semi: keepMatched, Anti: keepUnmatched, Mark: keepAll, Single: keepUnmatched,
	}[j.Kind]
	if j.Kind == RightOuter || j.Kind == FullOuter {
		op.buildKeeps = keepUnmatched
	}
	for _, key := range j.Keys {
		op.probeKeys, op.buildKeys, op.nullSafe = append(op.probeKeys, key.Left), append(op.buildKeys, key.Right), append(op.nullSafe, key.NullSafe)
	}
	if j.BuildLeft {
		op.probeKeeps, op.buildKeeps, op.probeKeys, op.buildKeys = op.buildKeeps, op.probeKeeps, op.buildKeys, op.probeKeys
	}
	return op
}

// needsMatch reports whether a side's rows are of no use without a match.
func (k keepRule) needsMatch() bool { return !k.keeps(false) }

func (op *joinOperator) run(s stageRun, emit emitter) error {
	p := newProber(op, s, emit)
	if op.shared == 0 {
		return p.joinOwnSplits()
	}
	table, err := s.node.sharedTable(s.ctx, op.shared, op.buildKeys)
	if err == nil {
		err = p.pass(table, true)
	}
	s.report.matched = p.buildMatched
	return err
}

// joinOwnSplits makes as many tables of the task's build side as its memory
// demands, and goes through the probe side once for each. So no key is too frequent.
func (p *prober) joinOwnSplits() error {
	account := p.node.env.Budget.NewAccount()
	defer account.Close()
	types := typesOf(p.build.outputs)
	rows := vector.NewBatch(types)
	join := func(last bool) error {
		table, err := newJoinTable(p.ctx, padded(rows), p.buildKeys, account)
		if err == nil {
			err = p.pass(table, last)
		}
		if rows = vector.NewBatch(types); err != nil {
			return err
		}
		return p.emitLoneBuildRows(p.ctx, table, p.buildMatched, p.wanted, p.emit)
	}
	reader := p.node.newTask(p.build)
	defer reader.end()
	p.reply.build = &reader.reply
	err := reader.results(p.ctx, p.build.outputs)(func(batch *vector.Batch) error {
		return inRuns(batch, p.node.partBytes(), func(run []int32, size int64) error {
			if tableBytes(int64(rows.Len), rows.Memory()) > p.node.taskBytes() || rows.Len > p.node.sizes.TableRows {
				if err := join(false); err != nil {
					return err
				}
			}
			if err := account.Hold(tableBytes(int64(rows.Len+len(run)), rows.Memory()+size)); err != nil {
				return joinError(err)
			}
			rows.AppendRange(batch, int(run[0]), int(run[0])+len(run))
			return nil
		})
	})
	if err != nil {
		return err
	}
	return join(true)
}

// emitLoneBuildRows follows once the whole probe side has been past the table.
func (op *joinOperator) emitLoneBuildRows(ctx context.Context, table *joinTable, matched marks, columns []int, emit emitter) error {
	var taken taker
	var rows []int32
	var found []uint8
	for start := 0; start < table.rows && op.buildKeeps != keepNone; start += scan.BlockRows {
		rows, found = rows[:0], found[:0]
		for row := start; row < min(start+scan.BlockRows, table.rows); row++ {
			if has := matched.has(row); op.buildKeeps.keeps(has) {
				rows, found = append(rows, int32(row)), append(found, kernel.OneIf(has))
			}
		}
		err := pace.Check(ctx)
		if err == nil && len(rows) > 0 {
			out := op.assemble(&taken, columns, nil, nil, table, rows, false)
			if op.buildKeeps == keepAll {
				out.Columns[len(out.Columns)-1] = viewOf(booleanType, found)
			}
			err = emit(out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// assemble returns some of the join's columns for rows of either side or both. A side that is nil gives NULLs.
func (op *joinOperator) assemble(
	taken *taker, columns []int, probe *vector.Batch, probeRows []int32, table *joinTable, buildRows []int32, padded bool,
) *vector.Batch {
	out := taken.start(len(op.columnTypes), max(len(probeRows), len(buildRows)))
	inOrder := probe != nil && slices.Equal(probeRows, ascending[:probe.Len])
	for _, column := range columns {
		at, isMark := column, column == len(op.columnTypes)-1
		if column >= op.leftWidth {
			at -= op.leftWidth
		}
		switch built := column < op.leftWidth == op.buildLeft; {
		case isMark || built && table == nil || !built && probe == nil:
			out.Columns[column] = vector.NewConstant(vector.NullOf(op.columnTypes[column]), out.Len)
		case built:
			taken.refer(column, table.batch.Columns[at], buildRows, table.noNulls[at] && !padded)
		case inOrder:
			out.Columns[column] = probe.Columns[at]
		default:
			taken.repeat(column, probe.Columns[at], probeRows)
		}
	}
	return out
}

func (op *joinOperator) encode(w *wire.Writer) {
	w.Int(joinTag)
	for _, flag := range []bool{op.pairs, op.single, op.buildLeft} {
		w.Bool(flag)
	}
	for _, number := range []int64{int64(op.probeKeeps), int64(op.buildKeeps), int64(op.leftWidth), op.shared} {
		w.Int64(number)
	}
	for _, exprs := range [][]*expr.Expr{op.probeKeys, op.buildKeys, op.conjuncts, columnsOf(op.columnTypes)} {
		encodeExprs(w, exprs)
	}
	for _, flag := range op.nullSafe {
		w.Bool(flag)
	}
}

func decodeJoinOperator(r *wire.Reader) *joinOperator {
	op := &joinOperator{
		pairs: r.Bool(), single: r.Bool(), buildLeft: r.Bool(),
		probeKeeps: keepRule(r.Int()), buildKeeps: keepRule(r.Int()), leftWidth: r.Int(), shared: r.Int64(),
		probeKeys: decodeExprs(r), buildKeys: decodeExprs(r), conjuncts: decodeExprs(r), columnTypes: typesOf(decodeExprs(r)),
	}
	for range op.probeKeys {
		op.nullSafe = append(op.nullSafe, r.Bool())
	}
	return op
}
