package plan

import (
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
)

// note adds what was measured to the last line.
func (o *outline) note(facts ...string) {
	if o.steps != nil && len(facts) > 0 {
		o.lines[len(o.lines)-1] += "  [" + strings.Join(facts, "; ") + "]"
	}
}

func spillFacts(step exec.Step) []string {
	if step.Spilled == 0 {
		return nil
	}
	return []string{memory.Size(step.Spilled) + " spilled"}
}

func (o *outline) noteSpill(step exec.Step) { o.note(spillFacts(step)...) }

func (o *outline) notePassed(from exec.Source) { o.note(counted(int(o.steps[from].Passed), "row")) }

func (o *outline) noteCost(pipeline exec.Pipeline) {
	step := o.steps[pipeline.Source]
	facts := []string{fmt.Sprintf("%s in %.1f ms", counted(int(step.Rows), "row"), float64(step.Elapsed.Microseconds())/1000)}
	_, isScan := pipeline.Source.(*exec.TableScan)
	if isScan {
		facts = append(facts, memory.Size(step.Read)+" read",
			fmt.Sprintf("%d of %s", step.FilesRead, counted(step.FilesTotal, "file")),
			fmt.Sprintf("%d of %s", step.ChunksRead, counted(step.ChunksTotal, "row group")))
	}
	if step.Note != "" {
		facts = append(facts, step.Note)
	}
	if o.note(append(facts, spillFacts(step)...)...); !isScan || o.steps == nil {
		return
	}
	list := func(label string, conditions []*expr.Expr) {
		if len(conditions) > 0 {
			o.lines = append(o.lines, o.indent+label+": "+strings.Join(mapped(conditions, abridged), ", "))
		}
	}
	list("pushed", pipeline.Filter)
	list("pushed while running", step.Runtime)
	list("residual", slices.DeleteFunc(slices.Concat(pipeline.Filter, step.Runtime), func(e *expr.Expr) bool { return !slices.Contains(step.Residual, e) }))
}

// abridged counts the values of a long list.
func abridged(e *expr.Expr) string {
	if e.Op == expr.OpCall && e.Name == "in" && len(e.Args) > 6 {
		return fmt.Sprintf("%s IN (%d values)", e.Args[0], len(e.Args)-1)
	}
	return e.String()
}
