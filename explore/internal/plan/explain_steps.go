package plan

import (
	"strings"
	"time"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// A Run is what a plan cost when it ran.
type Run struct {
	Steps   map[exec.Source]exec.Step
	Rows    int64
	Elapsed time.Duration
}

type stepRow struct {
	outlined
	// They count from 1, and the first step's parent is 0.
	id, parent int64
}

// StepTable answers EXPLAIN STEPS with a row for each step. Without a run, the costs are NULL.
func (p *Plan) StepTable(run Run) *Plan {
	var rows []stepRow
	above := []int64{0}
	for i, step := range p.outline(run.Steps) {
		row := stepRow{step, int64(i + 1), above[step.depth]}
		rows, above = append(rows, row), append(above[:step.depth+1], row.id)
	}
	if run.Steps != nil {
		rows[0].role, rows[0].cost = making, exec.Step{Rows: run.Rows, Elapsed: run.Elapsed}
	}
	values := tabulate(rows, stepRow.cells).node.(*valuesNode)
	return &Plan{Query: stageOver(&exec.Values{Batch: values.batch}, values.names), Names: values.names, Notices: p.Notices}
}

func (r stepRow) cells() []cell {
	cost, isScan := r.cost, r.role == scanning
	makes := isScan || r.role == making
	countIf := func(applies bool, n int64) vector.Scalar {
		if !applies {
			n = source.Unknown
		}
		return count(n)
	}
	conditions := func(list []*expr.Expr) vector.Scalar {
		if !isScan {
			return vector.Scalar{Type: textList, Null: true}
		}
		return listOf(mapped(list, abridged))
	}
	if r.role == filtering {
		cost = exec.Step{Rows: cost.Passed}
	}
	if !makes {
		cost.Note = ""
	}
	return []cell{
		{"id", count(r.id)},
		{"parent", countIf(r.parent > 0, r.parent)},
		{"step", vector.StringOf(r.name)},
		{"detail", stated(strings.TrimLeft(r.rest, ":; "))},
		{"rows", countIf(makes || r.role == filtering, cost.Rows)},
		{"microseconds", countIf(makes, cost.Elapsed.Microseconds())},
		{"bytes_read", countIf(isScan, cost.Read)},
		{"files_read", countIf(isScan, int64(cost.FilesRead))},
		{"files_skipped", countIf(isScan, int64(cost.FilesTotal-cost.FilesRead))},
		{"row_groups_read", countIf(isScan, int64(cost.ChunksRead))},
		{"row_groups_skipped", countIf(isScan, int64(cost.ChunksTotal-cost.ChunksRead))},
		{"bytes_spilled", countIf(makes || r.role == sorting, cost.Spilled)},
		{"note", stated(cost.Note)},
		{"pushed", conditions(r.pushed)},
		{"pushed_while_running", conditions(cost.Runtime)},
		{"residual", conditions(r.residual())},
	}
}
