package exec

import (
	"context"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// mostListedKeys is how many keys a runtime filter lists. Of more, it has the range.
const mostListedKeys = 1024

// filteredKeys lists the keys whose values on the build side may rule out rows of the other.
func (j *joining) filteredKeys() (keys []int) {
	for i, key := range j.op.buildKeys {
		if j.node.Uses(RuntimeFilters) && j.op.probeKeeps.needsMatch() && !j.op.nullSafe[i] && key.Type.Orderable() && len(key.Type.Fields) == 0 {
			keys = append(keys, i)
		}
	}
	return keys
}

// filtersOf returns conditions on the probe side's outputs that a row must meet to be of any use with the table.
func (j *joining) filtersOf(table *joinTable) (filters []*expr.Expr) {
	for _, i := range j.filteredKeys() {
		values, low, high := table.index.keys.Columns[i], -1, -1
		listed := []*expr.Expr{j.op.probeKeys[i]}
		for row := range values.Len {
			if values.IsNull(row) {
				continue
			}
			if low < 0 || vector.CompareRows(values, row, values, low) < 0 {
				low = row
			}
			if high < 0 || vector.CompareRows(values, row, values, high) > 0 {
				high = row
			}
			if values.Len <= mostListedKeys {
				listed = append(listed, expr.Literal(values.Get(row).Clone()))
			}
		}
		if low < 0 {
			return []*expr.Expr{expr.Literal(vector.BooleanOf(false))}
		}
		if len(listed) > 1 {
			filters = appendCall(filters, "in", listed...)
		} else {
			filters = appendRange(filters, listed[0], values.Get(low).Clone(), values.Get(high).Clone())
		}
	}
	if table.rows == 1 && j.node.Uses(RuntimeFilters) {
		filters = append(filters, j.filtersOfRow(table)...)
	}
	return filters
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
