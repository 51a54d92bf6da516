package exec

import (
	"context"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
)

// joining is the coordinator's side of one join.
type joining struct {
	runner
	*Join
	op           *joinOperator
	probe, build *Query
	filter       []*expr.Expr
	// Hints are over each input's outputs.
	probeHints, buildHints []*expr.Expr
	consume                func(flow) error
}

// join stores the build side first, and so chooses by its real size: a small one is
// broadcast and the probe side flows past it; otherwise both are divided by hash.
func (x runner) join(ctx context.Context, plan *Join, filter, hints []*expr.Expr, consume func(flow) error) error {
	j := &joining{runner: x, Join: plan, op: newJoinOperator(plan), probe: plan.Left, build: plan.Right, filter: filter, consume: consume}
	if j.Kind != RightOuter && j.Kind != FullOuter {
		j.probeHints = hintsBelow(hints, 0, columnsOf(j.Left.Types()))
	}
	if j.Kind == Inner || j.Kind == RightOuter {
		j.buildHints = hintsBelow(hints, len(j.Left.Outputs), columnsOf(j.Right.Types()))
	}
	if j.BuildLeft {
		j.probe, j.build, j.probeHints, j.buildHints = j.build, j.probe, j.buildHints, j.probeHints
	}
	if len(j.Partitions) > 0 {
		return j.byPartition(ctx)
	}
	built, splits, err := x.hold(ctx, j.flowsOfSide(ctx, j.build, j.buildHints), keeping{outputs: j.build.Outputs, step: plan})
	if err != nil {
		return err
	}
	defer built.close()
	size, budget := tableBytes(built.rows, built.bytes), x.node.env.Budget
	switch {
	case built.rows == 0 && j.op.probeKeeps.needsMatch() && x.node.Uses(RuntimeFilters):
		x.meter.note(plan, "the build side is empty")
		return nil
	case built.rows <= int64(x.node.sizes.TableRows) && (size <= x.node.partBytes() || size <= min(budget.Limit()/5, budget.Limit()/3+built.bytes-budget.Reserved())):
		return j.broadcast(ctx, built, splits[0])
	}
	return j.shuffle(ctx, built, splits[0])
}

func (j *joining) flowsOfSide(ctx context.Context, side *Query, hints []*expr.Expr) flows {
	return j.flowsOf(ctx, side.Pipeline, hintsBelow(hints, 0, side.Outputs))
}

func (j *joining) stage(inputs []*expr.Expr) *stage {
	return &stage{inputs: inputs, operator: j.op, filter: j.filter, source: j.Join}
}

func (j *joining) broadcast(ctx context.Context, built *relation, splits []split) error {
	shared := j.newRelation(j.Types())
	defer shared.close()
	table, err := shared.share(ctx, built, splits, j.op.buildKeys)
	if err != nil {
		return err
	}
	built.close()
	j.op.shared = shared.job
	j.meter.note(j.Join, "broadcast "+countedRows(int64(table.rows)))
	filters, err := j.filtersOf(table, shared)
	if err != nil {
		return err
	}
	defer dropKeySets(filters)
	s := j.stage(j.probe.Outputs)
	err = j.flowsOfSide(ctx, j.probe, slices.Concat(j.probeHints, filters))(func(f flow) error { return j.consume(f.then(s)) })
	if err != nil || j.op.buildKeeps == keepNone {
		return err
	}

	shared.source, shared.base.filter = j.Join, j.filter
	err = j.op.emitLoneBuildRows(ctx, table, s.matched, expr.Columns(columnsOf(j.Types())...), func(batch *vector.Batch) error {
		flat := vector.NewBatch(j.Types())
		flat.AppendRange(batch, 0, batch.Len)
		return shared.store(ctx, flat)
	})
	if err != nil {
		return err
	}
	return shared.flows(j.consume)
}

// share gathers stored rows into a table that any node can ask the relation's job for.
func (r *relation) share(ctx context.Context, from *relation, splits []split, keys []*expr.Expr) (*joinTable, error) {
	r.spread = r.node.link != nil
	if err := r.memory.Reserve(tableBytes(from.rows, from.bytes)); err != nil {
		return nil, joinError(err)
	}
	batch, err := from.gather(ctx, splits)
	if err != nil {
		return nil, err
	}
	table, err := newJoinTable(ctx, padded(batch), keys, r.memory)
	if err != nil {
		return nil, err
	}
	j, err := r.node.lockJob(r.job)
	if err != nil {
		return nil, err
	}
	defer j.mu.Unlock()
	j.table, j.parts = table, []storedPart{{batch: batch}}
	return table, nil
}

// gather brings stored splits to the coordinator. The caller has reserved for them.
func (r *relation) gather(ctx context.Context, splits []split) (*vector.Batch, error) {
	const mostLentAtOnce = 32
	all := vector.NewBatch(r.types())
	// Small parts are asked for together, since each takes a round trip.
	together := min(max(int64(len(splits))*r.node.partBytes()/max(r.bytes, 1), 1), mostLentAtOnce)
	for some := range slices.Chunk(splits, int(together)) {
		batches := make([]*vector.Batch, len(some))
		err := pace.Parallel(ctx, len(some), len(some), func(ctx context.Context, i int) (err error) {
			account := r.node.env.Budget.NewAccount()
			defer account.Close()
			batches[i], err = r.node.stored(ctx, r.job, some[i], account)
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, batch := range batches {
			first := all.Len == 0
			all.AppendRange(batch, 0, batch.Len)
			for _, column := range all.Columns {
				if first && column.Type.Storage().Width() > 0 {
					column.Grow(int(r.rows) + 1)
				}
			}
		}
	}
	return all, nil
}

func (j *joining) shuffle(ctx context.Context, built *relation, splits []split) error {
	filters, err := j.filtersOfStored(ctx, built)
	if err != nil {
		return err
	}
	// Without a key, every probe row has to meet the whole build side.
	builds, keep := [][]split{splits}, keeping{outputs: j.probe.Outputs, step: j.Join}
	if len(j.Keys) > 0 {
		partitions := j.node.partitionsFor(tableBytes(built.rows, built.bytes))
		keep.scatter = scatter{partitions: partitions, keys: j.op.probeKeys}
		if built, builds, err = built.scattered(ctx, scatter{partitions: partitions, keys: j.op.buildKeys}, j.Join); err != nil {
			return err
		}
		defer built.close()
	}
	probed, probes, err := j.hold(ctx, j.flowsOfSide(ctx, j.probe, slices.Concat(j.probeHints, filters)), keep)
	if err != nil {
		return err
	}
	defer probed.close()
	j.meter.note(j.Join, "divided "+countedRows(built.rows)+" by hash")
	built.base.outputs = columnsOf(built.types())
	return j.pairUp(probed, built, probes, builds, columnsOf(probed.types()))
}

// pairUp has tasks join each partition of one side with its twin. A large probe
// partition is split, unless the build rows that found no match have to be known.
func (j *joining) pairUp(probed, built *relation, probes, builds [][]split, inputs []*expr.Expr) error {
	probed.shares, probed.build = nil, built
	for i, probe := range probes {
		build := builds[i]
		if len(probe) == 0 && (len(build) == 0 || j.op.buildKeeps.needsMatch()) || len(build) == 0 && j.op.probeKeeps.needsMatch() {
			continue
		}
		enough := max(j.node.sizes.SplitRows, workOf(build))
		for more := true; more; more = len(probe) > 0 {
			n, work := 0, int64(0)
			for ; n < len(probe) && (work < enough || j.op.buildKeeps != keepNone); n++ {
				work += probe[n].work()
			}
			probed.addShare(probe[:n], build)
			probe = probe[n:]
		}
	}
	return j.consume(flow{probed, []*stage{j.stage(inputs)}})
}

func workOf(splits []split) (work int64) {
	for _, s := range splits {
		work += s.work()
	}
	return work
}

// addShare makes a task of some splits, where the first of them is stored or else on the next worker.
func (r *relation) addShare(splits, build []split) {
	s := &share{splits: splits, build: build, worker: r.node.ownerOf(len(r.shares))}
	if first := slices.Concat(splits[:min(len(splits), 1)], build[:min(len(build), 1)])[0]; first.file != nil {
		s.key = shareKey{first.file.Object.ID(), first.chunk, first.rows.Start}
	} else if first.node != coordinator {
		s.worker = first.node
	}
	r.shares = append(r.shares, s)
}
