package plan

import (
	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
)

// listFiles completes a table that was planned from its outline, now that it is known which rows are wanted.
// The limit is 0 unless any so many rows will do.
func (p *planner) listFiles(pipeline *exec.Pipeline, limit int64) {
	table, ok := pipeline.Source.(*exec.TableScan)
	if edition.Full && ok && table.Snapshot.Distant != nil {
		pipeline.Source = p.fragment(table, pipeline.Filter, limit)
		return
	}
	if !ok || table.Snapshot.List == nil {
		return
	}
	hint := source.Hint{Filter: pipeline.Filter, Columns: make([]source.Path, len(table.Columns))}
	for i, column := range table.Columns {
		if !column.Hidden {
			hint.Columns[i] = column.Path
		}
	}
	if node := p.engine.Node; node != nil && !node.Shortcuts() {
		hint.Filter = nil
	} else if len(hint.Filter) == 0 {
		hint.Limit = limit
	}
	table.Snapshot = must(table.Snapshot.List(p.ctx, hint))
}

// listedAt is for a statement that needs all of a version's files.
func (p *planner) listedAt(name string, asOf *sql.Version) *source.Snapshot {
	snapshot := p.snapshotAt(name, asOf, p.catalog.Snapshot)
	if snapshot.List == nil {
		return snapshot
	}
	return must(snapshot.List(p.ctx, source.Hint{}))
}

// anyRows is how many of its source's rows a query needs if it does not matter which, or 0.
func anyRows(q *exec.Query) int64 {
	if q.Limit == exec.NoLimit || len(q.Order) > 0 {
		return 0
	}
	return max(q.Offset+q.Limit, 1)
}
