package exec

import (
	"context"
	"slices"

	"lakeglass/explore/internal/expr"
)

// partitioner numbers the partitions of one or more tables by their values.
type partitioner map[string]int

// divide returns a table's splits by partition.
func (p partitioner) divide(r *relation, keys []*expr.Expr, partitions []Partitioning) (splits [][]split) {
	for _, share := range r.shares {
		for _, s := range share.splits {
			name := ""
			for _, partition := range partitions {
				key := keys[partition.Key]
				group, _ := groupOf(s.file, r.base.columns[key.Column].Path, key.Type, partition.By)
				name += groupName(group)
			}
			i, known := p[name]
			if !known {
				i = len(p)
				p[name] = i
			}
			splits = lengthened(splits, len(p))
			splits[i] = append(splits[i], s)
		}
	}
	return splits
}

// byPartition joins two tables that are partitioned by some of the keys. No row moves between workers or is stored.
func (j *joining) byPartition(ctx context.Context) error {
	numbers := partitioner{}
	open := func(side *Query, hints, keys []*expr.Expr) (*relation, [][]split, error) {
		r, err := j.prepare(ctx, side.Pipeline, hintsBelow(hints, 0, side.Outputs))
		if err != nil {
			return nil, nil, err
		}
		if r.shares, err = r.refine(ctx, r.shares, r.splitRows); err != nil {
			r.close()
			return nil, nil, err
		}
		return r, numbers.divide(r, substituteAll(keys, side.Outputs), j.Partitions), nil
	}
	built, builds, err := open(j.build, j.buildHints, j.op.buildKeys)
	if err != nil {
		return err
	}
	defer built.close()
	probed, probes, err := open(j.probe, j.probeHints, j.op.probeKeys)
	if err != nil {
		return err
	}
	defer probed.close()
	built.base.outputs = j.build.Outputs
	return j.pairUp(probed, built, lengthened(probes, len(numbers)), lengthened(builds, len(numbers)), j.probe.Outputs)
}

// ItemsAt returns the items at some places of a list.
func ItemsAt[T any](list []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = list[place]
	}
	return picked
}

// aggregateByPartition groups a few partitions at a time, enough to keep the
// workers busy, and lets go of their groups before it starts on the next.
func (x runner) aggregateByPartition(ctx context.Context, a *Aggregate, filter, hints []*expr.Expr, consume func(flow) error) error {
	input, err := x.prepare(ctx, a.Input, a.hintsBelow(hints))
	if err != nil {
		return err
	}
	defer input.close()
	input.splitRows = x.node.sizes.SplitRows
	var partitions []Partitioning
	for _, key := range a.Partitions {
		partitions = append(partitions, Partitioning{Key: key})
	}
	for rest := (partitioner{}).divide(input, a.Sets[0], partitions); len(rest) > 0; {
		c := &cutter{relation: input, firstWorker: 1}
		for work := int64(0); len(rest) > 0 && work < input.splitRows*int64(2*x.node.workers); rest = rest[1:] {
			for _, s := range rest[0] {
				c.add(s)
			}
			work += workOf(rest[0])
		}
		input.shares = c.shares
		groups := x.newRelation(a.Types())
		groups.source, groups.base.filter = a, filter
		if err = groups.aggregate(ctx, a, input.flows); err == nil {
			err = groups.flows(consume)
		}
		if groups.close(); err != nil {
			return err
		}
	}
	return nil
}

// hintsBelow returns the hints that test only keys, for the input.
func (a *Aggregate) hintsBelow(hints []*expr.Expr) []*expr.Expr {
	if len(a.Sets) > 1 || len(a.Sets[0]) == 0 {
		return nil
	}
	return hintsBelow(slices.DeleteFunc(slices.Clone(hints), func(hint *expr.Expr) bool { return !OnKeys(hint, a.Sets[0]) }), 0, a.Sets[0])
}
