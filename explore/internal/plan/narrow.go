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
