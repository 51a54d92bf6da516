package exec

import (
	"slices"
	"strconv"
	"time"

	"lakeglass/explore/internal/expr"
)

// Step is what one source of a plan has cost, over all tasks and passes.
type Step struct {
	// Rows is how many the step made, or for a scan how many it looked at. Passed is those that met the filter after it.
	Rows, Passed int64
	// Elapsed adds up the time of tasks, which run side by side.
	Elapsed time.Duration
	Spilled int64
	// Note says what was last decided while the plan ran.
	Note string

	// The rest is of scans alone.
	Read                                           int64
	FilesRead, FilesTotal, ChunksRead, ChunksTotal int
	// Runtime has the filters that other steps sent.
	Runtime []*expr.Expr
	// Residual has the conditions that metadata did not settle everywhere, and that rows were tested against.
	Residual []*expr.Expr
}

// Steps returns the costs so far. A source that never ran has none.
func (c *Cursor) Steps() map[Source]Step {
	steps := map[Source]Step{}
	c.meter.update(func(*Cost) {
		for source, step := range c.meter.steps {
			steps[source] = *step
		}
	})
	return steps
}

func (m *meter) updateStep(s Source, change func(*Step)) {
	if s != nil {
		m.update(func(*Cost) { change(m.stepOf(s)) })
	}
}

func (m *meter) stepOf(s Source) *Step {
	if m.steps[s] == nil {
		m.steps[s] = &Step{}
	}
	return m.steps[s]
}

func (m *meter) addStep(s Source, report stepReport) {
	m.updateStep(s, func(step *Step) {
		step.Rows += report.rows
		step.Passed += report.passed
		step.Elapsed += report.elapsed
		step.Spilled += report.spilled
	})
}

func (m *meter) note(s Source, note string) {
	m.updateStep(s, func(step *Step) { step.Note = note })
}

// record takes in what a task over the relation has cost.
func (r *relation) record(q *request, p *reply) {
	r.meter.record(q, p)
	if p.build != nil {
		r.build.record(q.build, p.build)
	}
	if len(p.steps) == 0 {
		return
	}
	report := p.steps[0]
	if r.revisited && !r.firstPass.CompareAndSwap(0, q.pass) && r.firstPass.Load() != q.pass {
		report.rows, report.passed = 0, 0
	}
	r.meter.addStep(r.source, report)
	r.meter.updateStep(r.source, func(step *Step) {
		for i, condition := range q.filter {
			if p.steps[0].residual.has(i) && !slices.Contains(step.Residual, condition) {
				step.Residual = append(step.Residual, condition)
			}
		}
	})
}

func countedRows(n int64) string {
	if n == 1 {
		return "1 row"
	}
	return strconv.FormatInt(n, 10) + " rows"
}
