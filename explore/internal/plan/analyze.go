package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
)

// Lines shows the plan as an indented tree, with what each step cost if it has run.
func (p *Plan) Lines(costs map[exec.Source]exec.Step) (lines []string) {
	for _, step := range p.outline(costs) {
		indent := strings.Repeat("  ", step.depth)
		line := indent + step.name + step.rest
		if facts := step.facts(); len(facts) > 0 {
			line += "  [" + strings.Join(facts, "; ") + "]"
		}
		if lines = append(lines, line); step.role != scanning {
			continue
		}
		list := func(label string, conditions []*expr.Expr) {
			if len(conditions) > 0 {
				lines = append(lines, indent+"  "+label+": "+strings.Join(mapped(conditions, abridged), ", "))
			}
		}
		list("pushed", step.pushed)
		list("pushed while running", step.cost.Runtime)
		list("residual", step.residual())
	}
	return lines
}

func (s outlined) facts() (facts []string) {
	cost := s.cost
	if s.role == filtering {
		return []string{counted(int(cost.Passed), "row")}
	}
	if s.role == making || s.role == scanning {
		facts = []string{fmt.Sprintf("%s in %.1f ms", counted(int(cost.Rows), "row"), milliseconds(cost.Elapsed))}
	}
	if s.role == scanning {
		facts = append(facts, memory.Size(cost.Read)+" read",
			fmt.Sprintf("%d of %s", cost.FilesRead, counted(cost.FilesTotal, "file")),
			fmt.Sprintf("%d of %s", cost.ChunksRead, counted(cost.ChunksTotal, "row group")))
	}
	if cost.Note != "" && s.role != sorting {
		facts = append(facts, cost.Note)
	}
	if cost.Spilled > 0 {
		facts = append(facts, memory.Size(cost.Spilled)+" spilled")
	}
	return facts
}

func (s outlined) residual() []*expr.Expr {
	return slices.DeleteFunc(slices.Concat(s.pushed, s.cost.Runtime), func(e *expr.Expr) bool { return !slices.Contains(s.cost.Residual, e) })
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// abridged counts the values of a long list.
func abridged(e *expr.Expr) string {
	if set, ok := expr.KeySetOf(e); ok {
		return fmt.Sprintf("%s IN (%d values)", e.Args[0], set.Count)
	}
	if e.Op == expr.OpCall && e.Name == "in" && len(e.Args) > 6 {
		return fmt.Sprintf("%s IN (%d values)", e.Args[0], len(e.Args)-1)
	}
	return e.String()
}
