package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
)

// finishJoin settles a join's order, columns, keys and build side.
func (f *finisher) finishJoin(pipeline *exec.Pipeline, j *exec.Join, all uses) {
	if j.Kind == exec.Inner && !f.ordered[j] {
		tree, columns := f.reorder(j)
		for _, use := range all {
			*use = f.inline(*use, columns)
		}
		j = tree.Source.(*exec.Join)
		pipeline.Source = j
	}
	leftRows, rightRows := f.estimates.query(j.Left).rows, f.estimates.query(j.Right).rows
	f.narrow(all.with(j.Condition), j.Left, j.Right)
	f.findKeys(j)
	j.Condition = f.arrange(j.Condition)
	if j.Kind != exec.Single && f.engine.Node.Uses(exec.JoinOrder) {
		j.BuildLeft = leftRows*float64(len(j.Left.Outputs)+4) < rightRows*float64(len(j.Right.Outputs)+4)
	}
	if !j.Kind.Pairs() && len(j.Right.Outputs) == 0 {
		j.Right, j.BuildLeft = firstRow(j.Right), false
	}
	f.finishQuery(j.Left)
	f.finishQuery(j.Right)

	// A small side is better broadcast, since its keys then prune the other.
	if !f.engine.Node.Uses(exec.PartitionWise) || min(leftRows, rightRows) <= float64(f.engine.Node.Sizes().PartialGroups) {
		return
	}
	for i, key := range j.Keys {
		left, leftIsColumn := exec.PartitionKeyOf(j.Left.Source, exec.Substitute(key.Left, j.Left.Outputs))
		right, rightIsColumn := exec.PartitionKeyOf(j.Right.Source, exec.Substitute(key.Right, j.Right.Outputs))
		if !leftIsColumn || !rightIsColumn {
			continue
		}
		if by, ok := exec.CommonPartitioning(left, right); ok {
			j.Partitions = append(j.Partitions, exec.Partitioning{Key: i, By: by})
		}
	}
}

// firstRow is for an input of which it only matters whether it has a row.
func firstRow(q *exec.Query) *exec.Query {
	q.Limit = 1
	return stageOver(q, labels(q.Outputs))
}

// findKeys moves the equalities between the two sides from the condition to the keys.
func (f *finisher) findKeys(j *exec.Join) {
	width, end := len(j.Left.Outputs), len(j.Left.Outputs)+len(j.Right.Outputs)
	on := func(e *expr.Expr, first, end int) bool { return len(expr.Columns(e)) > 0 && exec.Within(e, first, end) }
	j.Condition = slices.DeleteFunc(j.Condition, func(c *expr.Expr) bool {
		for side := 0; side < 2 && isEquality(c); side++ {
			if left, right := c.Args[side], c.Args[1-side]; on(left, 0, width) && on(right, width, end) {
				j.Keys = append(j.Keys, exec.JoinKey{Left: left, Right: exec.Shifted(right, -width), NullSafe: c.Name == "<=>"})
				return true
			}
		}
		return false
	})
	// As a key, a test of the left side alone spares the rows that fail it a walk through all of the right.
	if at := slices.IndexFunc(j.Condition, func(c *expr.Expr) bool { return on(c, 0, width) && !expr.CanFail(c) }); at >= 0 && len(j.Keys) == 0 {
		j.Keys = []exec.JoinKey{{Left: j.Condition[at], Right: literalTrue}}
		j.Condition = slices.Delete(j.Condition, at, at+1)
	}
}
