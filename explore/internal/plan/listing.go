package plan

import (
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/source"
)

// listFiles completes a table that was planned from its outline, now that it is known which rows are wanted.
// The limit is 0 unless any so many rows will do.
func (p *planner) listFiles(pipeline *exec.Pipeline, limit int64) {
	table, ok := pipeline.Source.(*exec.TableScan)
	if !ok || table.Snapshot.List == nil {
		return
	}
	hint := source.Hint{Filter: pipeline.Filter, Columns: make([]source.Path, len(table.Columns))}
	for i, column := range table.Columns {
		if !column.Hidden {
			hint.Columns[i] = column.Path
		}
	}
	if len(hint.Filter) == 0 {
		hint.Limit = limit
	}
	table.Snapshot = must(table.Snapshot.List(p.ctx, hint))
}

// anyRows is how many of its source's rows a query needs if it does not matter which, or 0.
func anyRows(q *exec.Query) int64 {
	if q.Limit == exec.NoLimit || len(q.Order) > 0 {
		return 0
	}
	return max(q.Offset+q.Limit, 1)
}
