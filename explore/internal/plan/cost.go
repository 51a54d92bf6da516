package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

type scanCost struct {
	// first is what the first rows and the count take, and all what every row takes.
	first, all, total int64
	onCluster         bool
	reason            string
}

// cost answers EXPLAIN COST: what a query would read of local tables, and whether the cluster could run it instead.
func (p *planner) cost(statement sql.Statement, result *relation) *relation {
	syntax, ok := statement.(*sql.Query)
	if !ok {
		p.fail(p.everywhere(), "EXPLAIN COST takes a query")
	}
	var c scanCost
	if cluster := p.engine.Cluster; cluster != nil && (cluster.Preference() != WhereNamed || p.readsCluster()) {
		t := &translation{planner: p, twins: cluster.Preference() != WhereNamed}
		if t.edits(p.text, syntax, false); t.obstacle != nil {
			c.reason = t.obstacle.Error()
		}
		c.onCluster = t.obstacle == nil
	}
	q := p.physical(result.node)
	seen := map[exec.Source]bool{}
	var visit func(pipeline *exec.Pipeline)
	visit = func(pipeline *exec.Pipeline) {
		if seen[pipeline.Source] {
			return
		}
		seen[pipeline.Source] = true
		if table, ok := pipeline.Source.(*exec.TableScan); ok {
			c.all += must(p.engine.Node.Volume(p.ctx, table, pipeline.Filter, table.Columns))
			c.total += table.Snapshot.Bytes()
		}
		for _, input := range exec.Inputs(pipeline.Source) {
			visit(input)
		}
	}
	visit(&q.Pipeline)
	c.first = c.all
	if table, ok := q.Source.(*exec.TableScan); ok && table.Select == nil && p.engine.Node.Shortcuts() {
		// The other columns are read only for the rows in view.
		deciding := exec.ItemsAt(table.Columns, expr.Columns(slices.Concat(q.Filter, exec.KeyExprs(q.Order))...))
		c.first = must(p.engine.Node.Volume(p.ctx, table, q.Filter, deciding))
	} else if p.isInMetadata(q) {
		c.first, c.all = 0, 0
	}
	return tabulate([]scanCost{c}, func(c scanCost) []cell {
		return []cell{
			{"bytes", count(c.first)}, {"allBytes", count(c.all)}, {"bytesTotal", count(c.total)},
			{"onSpark", vector.BooleanOf(c.onCluster)}, {"reason", stated(c.reason)},
		}
	})
}

func (p *planner) isInMetadata(q *exec.Query) bool {
	aggregate, ok := q.Source.(*exec.Aggregate)
	if !ok {
		return false
	}
	if table, ok := aggregate.Input.Source.(*exec.TableScan); !ok || table.Select != nil {
		return false
	}
	cursor := p.engine.Node.Open(q)
	defer cursor.Close()
	_, err := cursor.Count(exec.WithMetadataOnly(p.ctx))
	return err == nil
}
