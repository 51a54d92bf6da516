package exec

import (
	"context"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

const (
	// mostListedKeys is how many keys a runtime filter lists. Of more, it has the range.
	mostListedKeys = 1024
	// A ranked set prunes as well as a list and costs less, but only a list is tried against Bloom filters and dictionaries.
	mostListedMembers = 64
)

// filteredKeys lists the keys whose values on the build side may rule out rows of the other.
func (j *joining) filteredKeys() (keys []int) {
	for i, key := range j.op.buildKeys {
		if j.node.Uses(RuntimeFilters) && j.op.probeKeeps.needsMatch() && !j.op.nullSafe[i] && key.Type.Orderable() && len(key.Type.Fields) == 0 {
			keys = append(keys, i)
		}
	}
	return keys
}

// filtersOf returns conditions on the probe side's outputs that a row must meet to be of any use with a shared table.
func (j *joining) filtersOf(table *joinTable, shared *relation) (filters []*expr.Expr, err error) {
	for _, i := range j.filteredKeys() {
		key, set := j.op.probeKeys[i], table.ranked
		if set.Words == nil {
			values := withoutNullRows(table.index.keys.Columns[i])
			if values.Len == 0 {
				return []*expr.Expr{expr.Literal(vector.BooleanOf(false))}, nil
			}
			if isRankable(key.Type) {
				set = rankedSetOf(values, shared.memory)
			}
			if set.Words == nil {
				filters = appendValues(filters, key, values)
				continue
			}
		}
		if filters, err = shared.appendSet(filters, key, set); err != nil {
			return nil, err
		}
	}
	if table.rows == 1 && j.node.Uses(RuntimeFilters) {
		filters = append(filters, j.filtersOfRow(table)...)
	}
	return filters, nil
}

// appendValues lists a few values, and gives the range of many.
func appendValues(filters []*expr.Expr, key *expr.Expr, values *vector.Vector) []*expr.Expr {
	listed, low, high := []*expr.Expr{key}, 0, 0
	for row := range values.Len {
		if vector.CompareRows(values, row, values, low) < 0 {
			low = row
		}
		if vector.CompareRows(values, row, values, high) > 0 {
			high = row
		}
		if values.Len <= mostListedKeys {
			listed = append(listed, expr.Literal(values.Get(row).Clone()))
		}
	}
	if len(listed) > 1 {
		return appendCall(filters, "in", listed...)
	}
	return appendRange(filters, key, values.Get(low).Clone(), values.Get(high).Clone())
}

// appendSet is appendValues for a ranked set. The relation's job holds a copy for the workers,
// unless the members are many and fill over half of their range.
func (r *relation) appendSet(filters []*expr.Expr, key *expr.Expr, set kernel.RankedSet) ([]*expr.Expr, error) {
	value := func(member int64) vector.Scalar { return vector.Scalar{Type: key.Type, Int: member} }
	if set.Len() <= mostListedMembers {
		listed := []*expr.Expr{key}
		for member := range set.All {
			listed = append(listed, expr.Literal(value(member)))
		}
		return appendCall(filters, "in", listed...), nil
	}
	if count, span := int64(set.Len()), set.High()-set.Low; count > span || count > mostListedKeys && count > span/2 {
		return appendRange(filters, key, value(set.Low), value(set.High())), nil
	}
	j, err := r.node.lockJob(r.job)
	if err != nil {
		return nil, err
	}
	defer j.mu.Unlock()
	words := viewOf(bigintType, set.Words)
	j.parts = append(j.parts, storedPart{batch: &vector.Batch{Len: words.Len, Columns: []*vector.Vector{words}}})
	return append(filters, expr.Among(key, expr.KeySet{Count: int64(set.Len()), Job: r.job, Part: int64(len(j.parts) - 1), Low: set.Low}, words.Data)), nil
}

// dropKeySets lets go of the sets of filters that are of no more use, which the cursor's steps go on listing.
func dropKeySets(filters []*expr.Expr) {
	for _, filter := range filters {
		if _, ok := expr.KeySetOf(filter); ok {
			*expr.KeyWords(filter) = nil
		}
	}
}

// fetchKeySets completes the runtime filters of a decoded request. A node asks for each set once.
func (t *task) fetchKeySets(ctx context.Context) error {
	for _, condition := range t.filter {
		if set, ok := expr.KeySetOf(condition); ok && *expr.KeyWords(condition) == nil {
			words, err := t.node.keySet(ctx, set)
			if err != nil {
				return err
			}
			*expr.KeyWords(condition) = words
		}
	}
	return nil
}

func (n *Node) keySet(ctx context.Context, set expr.KeySet) ([]byte, error) {
	j, err := n.lockJob(set.Job)
	if err != nil {
		return nil, err
	}
	defer j.mu.Unlock()
	j.parts = lengthened(j.parts, max(len(j.parts), int(set.Part)+1))
	kept := &j.parts[set.Part]
	if kept.batch == nil {
		if kept.batch, err = j.borrow(ctx, set.Job, int(set.Part), (*vector.Batch).Memory); err != nil {
			return nil, err
		}
	}
	return kept.batch.Columns[0].Data, nil
}

// filtersOfRow writes the build side's only row into the join's conditions, so that
// a comparison with a scalar subquery prunes as one with a constant does.
func (j *joining) filtersOfRow(table *joinTable) (filters []*expr.Expr) {
	var conditions []*expr.Expr
	if j.op.probeKeeps.needsMatch() {
		conditions = j.Condition
	}
	if j.op.pairs && j.op.buildKeeps == keepNone && (j.op.probeKeeps == keepNone || len(j.Keys)+len(j.Condition) == 0) {
		conditions = append(conditions[:len(conditions):len(conditions)], j.filter...)
	}
	columns, row := columnsOf(j.probe.Types()), []*expr.Expr{}
	for _, column := range table.batch.Columns {
		row = append(row, expr.Literal(column.Get(0).Clone()))
	}
	if j.BuildLeft {
		columns, row = row, columns
	}
	columns = append(columns, row...)
	for _, condition := range conditions {
		if Within(condition, 0, len(columns)) {
			filters = append(filters, Substitute(condition, columns))
		}
	}
	return filters
}

// filtersOfStored is filtersOf for a build side that is too large for one table.
func (j *joining) filtersOfStored(ctx context.Context, built *relation) (filters []*expr.Expr, err error) {
	keys, extremes := j.filteredKeys(), &Aggregate{Sets: [][]*expr.Expr{nil}}
	if len(keys) == 0 {
		return nil, nil
	}
	for _, i := range keys {
		extremes.Calls = append(extremes.Calls, Call{Function: Min, Arg: j.op.buildKeys[i]}, Call{Function: Max, Arg: j.op.buildKeys[i]})
	}
	r := j.newRelation(extremes.Types())
	defer r.close()
	if err := r.aggregate(ctx, extremes, built.flows); err != nil {
		return nil, err
	}
	row, err := r.gather(ctx, r.shares[0].splits)
	if err != nil {
		return nil, err
	}
	for at, i := range keys {
		filters = appendRange(filters, j.op.probeKeys[i], row.Columns[2*at].Get(0), row.Columns[2*at+1].Get(0))
	}
	return filters, nil
}

func appendRange(filters []*expr.Expr, key *expr.Expr, low, high vector.Scalar) []*expr.Expr {
	return appendCall(appendCall(filters, ">=", key, expr.Literal(low)), "<=", key, expr.Literal(high))
}

// appendCall passes over a condition that cannot be built, since a hint is never needed.
func appendCall(filters []*expr.Expr, name string, args ...*expr.Expr) []*expr.Expr {
	if filter, err := expr.Call(name, args...); err == nil {
		return append(filters, filter)
	}
	return filters
}
