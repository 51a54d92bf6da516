package plan

import (
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
)

// An outline is a plan's steps, each before its inputs. Rows flow from the bottom up, and filters are listed as they apply.
type outline struct {
	steps  []outlined
	depth  int
	shared []*exec.Shared
	// costs is nil unless the plan has run.
	costs map[exec.Source]exec.Step
}

type outlined struct {
	depth int
	// rest follows the name in a line, and so starts with a space or a colon.
	name, rest string
	// cost is that of the source that the step is or, for a filter, follows. Which of it applies depends on the role.
	cost exec.Step
	role role
	// pushed is the filter after a scan.
	pushed []*expr.Expr
}

type role int

const (
	unmeasured role = iota
	sorting
	filtering
	making
	scanning
)

func (p *Plan) outline(costs map[exec.Source]exec.Step) []outlined {
	tree := outline{costs: costs}
	tree.query(p.Query, p.Names)
	return tree.steps
}

// add writes a step. What follows is its input.
func (o *outline) add(name, format string, args ...any) {
	o.steps = append(o.steps, outlined{depth: o.depth, name: name, rest: fmt.Sprintf(format, args...)})
	o.depth++
}

// measure gives the last step its cost.
func (o *outline) measure(as role, source exec.Source) {
	if last := &o.steps[len(o.steps)-1]; o.costs != nil {
		last.role, last.cost = as, o.costs[source]
	}
}

// inputs writes each of a step's inputs at the same depth. Outputs that only pass columns on are left out.
func (o *outline) inputs(inputs ...*exec.Query) {
	depth := o.depth
	for _, input := range inputs {
		if o.depth = depth; slices.ContainsFunc(input.Outputs, func(e *expr.Expr) bool { return e.Op != expr.OpColumn }) {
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
	o.add("Output", " %s", listOr(outputs, "no columns"))
	switch {
	case q.Limit != exec.NoLimit && q.Offset > 0:
		o.add("Limit", " %d offset %d", q.Limit, q.Offset)
	case q.Limit != exec.NoLimit:
		o.add("Limit", " %d", q.Limit)
	case q.Offset > 0:
		o.add("Offset", " %d", q.Offset)
	}
	if len(q.Order) > 0 {
		o.add("Sort", " by %s", orderText(q.Order))
		o.measure(sorting, q)
	}
	o.pipeline(q.Pipeline)
}

func (o *outline) pipeline(pipeline exec.Pipeline) {
	if len(pipeline.Filter) > 0 {
		o.add("Filter", " %s", strings.Join(texts(pipeline.Filter), ", then "))
		o.measure(filtering, pipeline.Source)
	}
	step := func(name, format string, args ...any) {
		o.add(name, format, args...)
		o.measure(making, pipeline.Source)
	}
	switch from := pipeline.Source.(type) {
	case *exec.Query:
		o.query(from, nil)
	case *exec.Values:
		if from.Fetch != nil {
			step("Spark", ": %s", from.Label)
		} else {
			step("Values", ": %s", counted(from.Batch.Len, "row"))
		}
	case *exec.Series:
		step("Range", ": %s", counted(int(from.Rows), "row"))
	case *exec.Join:
		step(joinNames[from.Kind], "%s", joinText(from))
		o.inputs(from.Left, from.Right)
	case *exec.Union:
		step("Union", "")
		o.inputs(from.Inputs...)
	case *exec.Expand:
		step("Repeat", " for %s", counted(len(from.Lists), "grouping set"))
		o.inputs(from.Input)
	case *exec.Generate:
		step("Generate", " from %s", from.Arg)
		o.inputs(from.Input)
	case *exec.Shared:
		if slices.Contains(o.shared, from) {
			step("Stored rows", " %d, again", slices.Index(o.shared, from)+1)
			return
		}
		o.shared = append(o.shared, from)
		step("Stored rows", " %d", len(o.shared))
		o.inputs(from.Input)
	case *exec.Recursive:
		step("Recursion", "")
		o.inputs(from.Anchor, from.Step)
	case *exec.Before:
		step("The round before", "")
	case *exec.Numbered:
		step("Number the rows", "")
		o.inputs(from.Input)
	case *exec.Window:
		step("Window", "%s", windowText(from))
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
		o.add("Scan", " %s (%s): %s", from.Name, about, listOr(columns, "no columns"))
		o.measure(scanning, from)
		o.steps[len(o.steps)-1].pushed = pipeline.Filter
	case *exec.Aggregate:
		name, rest := aggregateText(from)
		step(name, " %s", rest)
		o.pipeline(from.Input)
	}
}

var joinNames = [...]string{
	exec.Inner: "Join", exec.LeftOuter: "Left join", exec.RightOuter: "Right join", exec.FullOuter: "Full join",
	exec.Semi: "Semi join", exec.Anti: "Anti join", exec.Mark: "Mark join", exec.Single: "Single-row join",
}

func joinText(j *exec.Join) (text string) {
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

func windowText(w *exec.Window) (text string) {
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

func aggregateText(a *exec.Aggregate) (name, rest string) {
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
		return "Group", "by " + keys
	case keys == "":
		return "Aggregate", strings.Join(calls, ", ")
	}
	return "Aggregate", strings.Join(calls, ", ") + " by " + keys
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
