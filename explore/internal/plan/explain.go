package plan

import (
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
)

// Lines shows the plan as an indented tree. Rows flow from the bottom up, and filters are listed as they apply.
func (p *Plan) Lines() []string { return p.Measured(nil) }

// Measured is Lines with what each step cost when the plan ran.
func (p *Plan) Measured(steps map[exec.Source]exec.Step) []string {
	tree := outline{steps: steps}
	tree.query(p.Query, p.Names)
	return tree.lines
}

type outline struct {
	lines  []string
	indent string
	shared []*exec.Shared
	steps  map[exec.Source]exec.Step
}

// add writes a step. What follows is its input.
func (o *outline) add(format string, args ...any) {
	o.lines = append(o.lines, o.indent+fmt.Sprintf(format, args...))
	o.indent += "  "
}

// inputs writes each of a step's inputs at the same depth. Outputs that only pass columns on are left out.
func (o *outline) inputs(inputs ...*exec.Query) {
	indent := o.indent
	for _, input := range inputs {
		if o.indent = indent; slices.ContainsFunc(input.Outputs, func(e *expr.Expr) bool { return e.Op != expr.OpColumn }) {
			o.query(input, nil)
		} else {
			o.pipeline(input.Pipeline)
		}
	}
}

func orderText(order []exec.SortKey) string {
	var keys []string
	for _, key := range order {
		text := key.Expr.String()
		if key.Descending {
			text += " DESC"
		}
		if key.NullsLast && !key.Descending {
			text += " NULLS LAST"
		} else if key.Descending && !key.NullsLast {
			text += " NULLS FIRST"
		}
		keys = append(keys, text)
	}
	return strings.Join(keys, ", ")
}

func (o *outline) query(q *exec.Query, names []string) {
	outputs := texts(q.Outputs)
	for i, name := range names {
		if outputs[i] != name && !strings.HasSuffix(outputs[i], "."+name) {
			outputs[i] += " AS " + name
		}
	}
	o.add("Output %s", listOr(outputs, "no columns"))
	switch {
	case q.Limit != exec.NoLimit && q.Offset > 0:
		o.add("Limit %d offset %d", q.Limit, q.Offset)
	case q.Limit != exec.NoLimit:
		o.add("Limit %d", q.Limit)
	case q.Offset > 0:
		o.add("Offset %d", q.Offset)
	}
	if len(q.Order) > 0 {
		o.add("Sort by %s", orderText(q.Order))
		o.noteSpill(o.steps[q])
	}
	o.pipeline(q.Pipeline)
}

func (o *outline) pipeline(pipeline exec.Pipeline) {
	if len(pipeline.Filter) > 0 {
		o.add("Filter %s", strings.Join(texts(pipeline.Filter), ", then "))
		o.notePassed(pipeline.Source)
	}
	step := func(format string, args ...any) {
		o.add(format, args...)
		o.noteCost(pipeline)
	}
	switch from := pipeline.Source.(type) {
	case *exec.Query:
		o.query(from, nil)
	case *exec.Values:
		step("Values: %s", counted(from.Batch.Len, "row"))
	case *exec.Series:
		step("Range: %s", counted(int(from.Rows), "row"))
	case *exec.Join:
		step("%s", joinText(from))
		o.inputs(from.Left, from.Right)
	case *exec.Union:
		step("Union")
		o.inputs(from.Inputs...)
	case *exec.Expand:
		step("Repeat for %s", counted(len(from.Lists), "grouping set"))
		o.inputs(from.Input)
	case *exec.Generate:
		step("Generate from %s", from.Arg)
		o.inputs(from.Input)
	case *exec.Shared:
		if slices.Contains(o.shared, from) {
			step("Stored rows %d, again", slices.Index(o.shared, from)+1)
			return
		}
		o.shared = append(o.shared, from)
		step("Stored rows %d", len(o.shared))
		o.inputs(from.Input)
	case *exec.Recursive:
		step("Recursion")
		o.inputs(from.Anchor, from.Step)
	case *exec.Before:
		step("The round before")
	case *exec.Numbered:
		step("Number the rows")
		o.inputs(from.Input)
	case *exec.Window:
		step("%s", windowText(from))
		o.inputs(from.Input)
	case *exec.TableScan:
		var columns []string
		for _, column := range from.Columns {
			columns = append(columns, columnLabel(column))
		}
		about := counted(len(from.Snapshot.Files), "file")
		if from.Remark != "" {
			about = from.Remark + ", " + about
		}
		step("Scan %s (%s): %s", from.Name, about, listOr(columns, "no columns"))
	case *exec.Aggregate:
		step("%s", aggregateText(from))
		o.pipeline(from.Input)
	}
}

func joinText(j *exec.Join) string {
	text := [...]string{
		exec.Inner: "Join", exec.LeftOuter: "Left join", exec.RightOuter: "Right join", exec.FullOuter: "Full join",
		exec.Semi: "Semi join", exec.Anti: "Anti join", exec.Mark: "Mark join", exec.Single: "Single-row join",
	}[j.Kind]
	var conditions, partitions []string
	for _, key := range j.Keys {
		operator := " = "
		if key.NullSafe {
			operator = " <=> "
		}
		conditions = append(conditions, columnFor(0, key.Left).Name+operator+columnFor(0, key.Right).Name)
	}
	for _, partition := range j.Partitions {
		partitions = append(partitions, partition.By.Of(j.Keys[partition.Key].Left.String()))
	}
	if len(conditions) > 0 {
		text += " on " + strings.Join(conditions, ", ")
	}
	if len(j.Condition) > 0 {
		text += " where " + strings.Join(texts(j.Condition), ", then ")
	}
	side := "second"
	if j.BuildLeft {
		side = "first"
	}
	return text + "; builds the " + side + partitionText(partitions)
}

func partitionText(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	return "; partition by partition of " + strings.Join(keys, ", ")
}

func windowText(w *exec.Window) string {
	text := "Window"
	if edition.Full {
		text += " " + strings.Join(mapped(w.Calls, exec.WindowCall.String), ", ")
	}
	if len(w.PartitionBy) > 0 {
		text += " by " + strings.Join(texts(w.PartitionBy), ", ")
	}
	if len(w.Order) > 0 {
		text += " in order of " + orderText(w.Order)
	}
	return text
}

func aggregateText(a *exec.Aggregate) string {
	var calls, sets []string
	for _, call := range a.Calls {
		calls = append(calls, call.String())
	}
	for _, set := range a.Sets {
		sets = append(sets, strings.Join(texts(set), ", "))
	}
	keys := sets[0]
	if len(sets) > 1 {
		keys = "(" + strings.Join(sets, ") and by (") + ")"
	}
	switch keys += partitionText(texts(exec.ItemsAt(a.Sets[0], a.Partitions))); {
	case calls == nil:
		return "Group by " + keys
	case keys == "":
		return "Aggregate " + strings.Join(calls, ", ")
	}
	return "Aggregate " + strings.Join(calls, ", ") + " by " + keys
}

func texts(exprs []*expr.Expr) []string {
	list := make([]string, len(exprs))
	for i, e := range exprs {
		list[i] = e.String()
	}
	return list
}

func listOr(list []string, empty string) string {
	if len(list) == 0 {
		return empty
	}
	return strings.Join(list, ", ")
}
