package plan

import (
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
)

// uses points at the expressions that read one source, so that they can be renumbered.
type uses []**expr.Expr

func (u uses) with(exprs []*expr.Expr) uses {
	for i := range exprs {
		u = append(u, &exprs[i])
	}
	return u
}

// finishQuery works from the top stage down, once nothing more can merge: it
// settles each order, drops what nothing reads, and arranges the filters.
func (p *planner) finishQuery(q *exec.Query) {
	q.Order = p.settleOrder(q)
	all := uses{}.with(q.Outputs)
	for i := range q.Order {
		all = append(all, &q.Order[i].Expr)
	}
	p.finishPipeline(&q.Pipeline, all)
	p.listFiles(&q.Pipeline, anyRows(q))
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

func (p *planner) finishPipeline(pipeline *exec.Pipeline, all uses) {
	all = all.with(pipeline.Filter)
	switch from := pipeline.Source.(type) {
	case *exec.TableScan:
		narrowScan(from, all)
	case *exec.Query:
		from.Outputs = keep(from.Outputs, renumber(all, 0))
		p.finishQuery(from)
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
		p.finishPipeline(&from.Input, inputs)
		p.listFiles(&from.Input, 0)
	}
	pipeline.Filter = p.arrange(pipeline.Filter)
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
