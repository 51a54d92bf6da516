package plan

import (
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
)

// uses points at the expressions that read one source, so that they can be renumbered.
type uses []**expr.Expr

func (u uses) with(exprs []*expr.Expr) uses {
	for i := range exprs {
		u = append(u, &exprs[i])
	}
	return u
}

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
		from.Outputs = keep(from.Outputs, renumber(all, 0))
		f.finishQuery(from)
	case *exec.Join:
		f.finishJoin(pipeline, from, all)
	case *exec.Union:
		kept := renumber(all, 0)
		for _, input := range from.Inputs {
			input.Outputs = keep(input.Outputs, kept)
			f.finishQuery(input)
		}
	case *exec.Expand:
		var inputs uses
		for i, kept := 0, renumber(all, 0); i < len(from.Lists); i++ {
			from.Lists[i] = keep(from.Lists[i], kept)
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
		from.Calls = keep(from.Calls, renumber(all, len(from.Input.Outputs)))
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
		from.Calls = keep(from.Calls, renumber(all, keys))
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

// narrow leaves inputs that lie side by side with the outputs in use. A struct member
// becomes an output of its own. Any columns after those of the inputs move up.
func (f *finisher) narrow(all uses, inputs ...*exec.Query) {
	whole, used := []*expr.Expr{}, make([]*exprSet, len(inputs))
	var owners []int
	for i, input := range inputs {
		whole, owners = append(whole, input.Outputs...), append(owners, slices.Repeat([]int{i}, len(input.Outputs))...)
		used[i], input.Outputs = f.newExprSet(), nil
	}
	firsts := make([]int, len(inputs)+1)
	move := func(e *expr.Expr) *expr.Expr {
		root := e
		for parent, _, ok := root.AsMember(); ok && parent.Type.Kind == vector.Struct; parent, _, ok = root.AsMember() {
			root = parent
		}
		switch {
		case root.Op != expr.OpColumn:
			return nil
		case root.Column >= len(whole) && root == e:
			return expr.Column(e.Column-len(whole)+firsts[len(inputs)], e.Name, e.Type)
		case root.Column >= len(whole):
			return nil
		}
		owner := owners[root.Column]
		return columnFor(firsts[owner]+used[owner].add(e), e)
	}
	for _, use := range all {
		expr.Replace(*use, move) // the first time round only collects
	}
	for i, input := range inputs {
		input.Outputs, firsts[i+1] = f.inlineAll(used[i].list, whole), firsts[i]+len(used[i].list)
	}
	for _, use := range all {
		*use = expr.Replace(*use, move)
	}
}

// renumber closes the gaps among the columns from first on. It returns the old places, less first, of those in use.
func renumber(all uses, first int) []int {
	var kept []int
	places := map[int]int{}
	for _, use := range all {
		*use = expr.Replace(*use, func(e *expr.Expr) *expr.Expr {
			if e.Op != expr.OpColumn || e.Column < first {
				return nil
			}
			place, ok := places[e.Column]
			if !ok {
				place, kept = first+len(kept), append(kept, e.Column-first)
				places[e.Column] = place
			}
			return expr.Column(place, e.Name, e.Type)
		})
	}
	return kept
}

func keep[T any](list []T, places []int) []T {
	kept := make([]T, len(places))
	for i, place := range places {
		kept[i] = list[place]
	}
	return kept
}

// narrowScan leaves a scan with the columns in use. A struct member becomes a
// column of its own, so that the rest of the struct is not read.
func narrowScan(table *exec.TableScan, all uses) {
	whole := table.Columns
	table.Columns = nil
	columns := map[string]*expr.Expr{}
	for _, use := range all {
		*use = expr.Replace(*use, func(e *expr.Expr) *expr.Expr {
			column, id := scanColumn(e, whole)
			if id == "" {
				return nil
			}
			if columns[id] == nil {
				columns[id] = expr.Column(len(table.Columns), columnLabel(column), e.Type)
				table.Columns = append(table.Columns, column)
			}
			return columns[id]
		})
	}
}

// scanColumn returns no id unless e is a column or a member inside one. Names may
// hold any character, so the id spells the path in numbers.
func scanColumn(e *expr.Expr, columns []scan.Column) (column scan.Column, id string) {
	if e.Op == expr.OpColumn {
		return columns[e.Column], strconv.Itoa(e.Column)
	}
	if parent, i, ok := e.AsMember(); ok {
		if column, id = scanColumn(parent, columns); id != "" {
			return scan.Column{Path: append(slices.Clip(column.Path), parent.Type.Fields[i].Name), Type: e.Type}, id + "." + strconv.Itoa(i)
		}
	}
	return column, ""
}

func columnLabel(column scan.Column) string {
	if column.Hidden && !strings.HasPrefix(column.Path[0], "_") {
		return metadataColumn + "." + column.Path[0]
	}
	return strings.Join(column.Path, ".")
}
