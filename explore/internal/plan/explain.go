package plan

import (
	"fmt"
	"strings"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
)

// Lines shows the plan as an indented tree. Rows flow from the bottom up, and filters are listed as they apply.
func (p *Plan) Lines() []string {
	var tree outline
	tree.query(p.Query, p.Names)
	return tree.lines
}

type outline struct {
	lines  []string
	indent string
}

// add writes a step. What follows is its input.
func (o *outline) add(format string, args ...any) {
	o.lines = append(o.lines, o.indent+fmt.Sprintf(format, args...))
	o.indent += "  "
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
	var keys []string
	for _, key := range q.Order {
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
	if keys != nil {
		o.add("Sort by %s", strings.Join(keys, ", "))
	}
	o.pipeline(q.Pipeline)
}

func (o *outline) pipeline(pipeline exec.Pipeline) {
	if len(pipeline.Filter) > 0 {
		o.add("Filter %s", strings.Join(texts(pipeline.Filter), ", then "))
	}
	switch from := pipeline.Source.(type) {
	case *exec.Query:
		o.query(from, nil)
	case *exec.Values:
		o.add("Values: %s", counted(from.Batch.Len, "row"))
	case *exec.TableScan:
		var columns []string
		for _, column := range from.Columns {
			columns = append(columns, columnLabel(column))
		}
		about := counted(len(from.Snapshot.Files), "file")
		if from.Remark != "" {
			about = from.Remark + ", " + about
		}
		o.add("Scan %s (%s): %s", from.Name, about, listOr(columns, "no columns"))
	case *exec.Aggregate:
		o.aggregate(from)
	}
}

func (o *outline) aggregate(a *exec.Aggregate) {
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
	switch {
	case calls == nil:
		o.add("Group by %s", keys)
	case keys == "":
		o.add("Aggregate %s", strings.Join(calls, ", "))
	default:
		o.add("Aggregate %s by %s", strings.Join(calls, ", "), keys)
	}
	o.pipeline(a.Input)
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
