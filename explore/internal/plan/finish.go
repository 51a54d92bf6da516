package plan

import (
	"slices"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
)

// finisher makes the choices that have to wait until all filters are in place.
type finisher struct {
	*planner
	estimates *estimates
	// ordered has the inner joins that reorder made.
	ordered map[*exec.Join]bool
	depth   int
}

// finishQuery works from the top stage down, once nothing more can merge: it
// settles each order, drops what nothing reads, and arranges the filters.
func (f *finisher) finishQuery(q *exec.Query) {
	q.Order = f.settleOrder(q)
	all := uses{}.with(q.Outputs)
	for i := range q.Order {
		all = append(all, &q.Order[i].Expr)
	}
	f.finishPipeline(&q.Pipeline, all)
	f.listFiles(&q.Pipeline, anyRows(q))
	if f.depth == 0 {
		// Outputs are fetched only for the rows that are asked for.
		all = all[len(q.Outputs):]
	}
	announce(&q.Pipeline, all)
}

// announce tells a table that has yet to be surveyed which columns a pass over it will read.
func announce(pipeline *exec.Pipeline, all uses) {
	table, ok := pipeline.Source.(*exec.TableScan)
	if !edition.Full || !ok || table.Snapshot.Expect == nil {
		return
	}
	read := slices.Clone(pipeline.Filter)
	for _, use := range all {
		read = append(read, *use)
	}
	var names []string
	for _, i := range expr.Columns(read...) {
		if column := table.Columns[i]; !column.Hidden {
			names = append(names, column.Path[0])
		}
	}
	if len(names) > 0 {
		table.Snapshot.Expect(names)
	}
}

// settleOrder drops keys that decide nothing. Groups come in an order that
// depends on the number of workers, so their keys break ties.
func (p *planner) settleOrder(q *exec.Query) []exec.SortKey {
	keys := q.Order
	if aggregate, ok := q.Source.(*exec.Aggregate); ok && len(keys) > 0 {
		for i, key := range aggregate.Sets[0] {
			keys = append(keys, exec.SortKey{Expr: columnFor(i, key)})
		}
	}
	seen := p.newExprSet()
	return slices.DeleteFunc(keys, func(key exec.SortKey) bool {
		before := len(seen.list)
		return key.Expr.Op == expr.OpLiteral || seen.add(key.Expr) < before
	})
}

func (f *finisher) finishPipeline(pipeline *exec.Pipeline, all uses) {
	if f.depth++; f.depth > maxDepth {
		f.fail(f.everywhere(), "the statement is too complex: more than %d joins and other steps lie below one another", maxDepth)
	}
	defer func() { f.depth-- }()
	all = all.with(pipeline.Filter)
	switch from := pipeline.Source.(type) {
	case *exec.TableScan:
		narrowScan(from, all)
	case *exec.Query:
		from.Outputs = exec.ItemsAt(from.Outputs, renumber(all, 0))
		f.finishQuery(from)
	case *exec.Join:
		f.finishJoin(pipeline, from, all)
	case *exec.Union:
		kept := renumber(all, 0)
		for _, input := range from.Inputs {
			input.Outputs = exec.ItemsAt(input.Outputs, kept)
			f.finishQuery(input)
		}
	case *exec.Expand:
		var inputs uses
		for i, kept := 0, renumber(all, 0); i < len(from.Lists); i++ {
			from.Lists[i] = exec.ItemsAt(from.Lists[i], kept)
			inputs = inputs.with(from.Lists[i])
		}
		f.finishInput(from.Input, inputs)
	case *exec.Generate:
		f.finishInput(from.Input, append(all, &from.Arg))
	case *exec.Shared:
		for _, use := range all {
			f.used[from] = append(f.used[from], expr.Columns(*use)...)
		}
	case *exec.Recursive:
		f.finishQuery(from.Anchor)
		f.finishQuery(from.Step)
	case *exec.Numbered:
		f.finishInput(from.Input, all)
	case *exec.Window:
		from.Calls = exec.ItemsAt(from.Calls, renumber(all, len(from.Input.Outputs)))
		all = all.with(from.PartitionBy)
		for i := range from.Order {
			all = append(all, &from.Order[i].Expr)
		}
		for _, call := range from.Calls {
			all = all.with(call.Args)
		}
		f.finishInput(from.Input, all)
	case *exec.Aggregate:
		keys := len(from.Sets[0])
		from.Calls = exec.ItemsAt(from.Calls, renumber(all, keys))
		if keys == 0 && len(from.Calls) == 0 {
			from.Calls = []exec.Call{{Function: exec.Count}} // its one row needs a column
		}
		var inputs uses
		for _, set := range from.Sets {
			inputs = inputs.with(set)
		}
		for i, call := range from.Calls {
			if call.Arg != nil {
				inputs = append(inputs, &from.Calls[i].Arg)
			}
		}
		f.finishPipeline(&from.Input, inputs)
		f.listFiles(&from.Input, 0)
		announce(&from.Input, inputs)
		f.findPartitions(from)
	}
	pipeline.Filter = f.arrange(pipeline.Filter)
}

// findPartitions lets a table's partitions be grouped apart, unless each is only one group anyway.
func (f *finisher) findPartitions(a *exec.Aggregate) {
	for i, key := range a.Sets[0] {
		if exec.Partitioned(a.Input.Source, key) && !slices.ContainsFunc(a.Sets, func(set []*expr.Expr) bool { return !expr.Equal(set[i], key) }) {
			a.Partitions = append(a.Partitions, i)
		}
	}
	if len(a.Partitions) == len(a.Sets[0]) || !f.engine.Node.Uses(exec.PartitionWise) {
		a.Partitions = nil
	}
}

func (f *finisher) finishInput(input *exec.Query, all uses) {
	f.narrow(all, input)
	f.finishQuery(input)
}
