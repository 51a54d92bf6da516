package plan

import (
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
)

func (s *selection) groupBy(list []sql.Expr) {
	c := s.clause("GROUP BY", columnsFirst, false)
	if slices.ContainsFunc(list, func(syntax sql.Expr) bool { _, ok := syntax.(*sql.Grouping); return ok }) {
		s.sets = [][]int{{}}
		for _, syntax := range list {
			s.sets = s.product(syntax, s.sets, s.groupingSets(c, syntax))
		}
		return
	}
	for _, syntax := range list {
		if row, ok := syntax.(*sql.Row); ok && len(list) == 1 && len(row.Items) != 1 {
			s.groupBy(row.Items)
		} else if !s.isAll(len(list), syntax) {
			s.addKey(syntax, s.positional(c, syntax).expr)
		} else {
			for _, output := range s.outputs {
				if !s.needsGrouping(output.expr) {
					s.addKey(output.syntax, output.expr)
				}
			}
		}
	}
}

// needsGrouping reports whether e holds an aggregate, or something else that is computed after grouping.
func (s *selection) needsGrouping(e *expr.Expr) bool {
	return s.shapes.of(e).columns > s.input.width() && s.anyColumn(e, func(column int, value *pending) bool {
		return value == nil && column >= s.input.width() || isLate(column, value)
	})
}

func (s *selection) addKey(at sql.Node, e *expr.Expr) int {
	if s.anyColumn(e, isLate) {
		s.fail(at, "GROUP BY cannot use a window function, a generator or grouping")
	} else if s.needsGrouping(e) {
		s.fail(at, "GROUP BY cannot use an aggregate")
	}
	if !e.Type.Orderable() {
		s.fail(at, "cannot group by %s, which is %s", e, e.Type)
	}
	return s.keys.add(e)
}

// overGroups binds a term for the second time, over the keys and calls.
func (s *selection) overGroups(t term) *expr.Expr {
	if star, ok := t.syntax.(*sql.Star); ok {
		return s.regroup(star, t.expr)
	}
	c := s.clause("", noAliases, true)
	c.grouped = true
	return c.bind(t.syntax)
}

// rebind returns a node's expression over the groups. It looks for keys from
// the top of the syntax down, because building an expression can rearrange its
// parts so that a key no longer shows in it.
func (c *clause) rebind(syntax sql.Expr) *expr.Expr {
	s := c.selection
	first := s.first[syntax]
	if first.Op == expr.OpLiteral {
		return first
	}
	if s.second[first] == nil {
		if _, isName := syntax.(*sql.Name); isName || first.Op == expr.OpColumn || subqueryOf(syntax) != nil || s.keys.find(first) >= 0 {
			s.second[first] = s.regroup(syntax, first)
		} else {
			s.second[first] = c.build(syntax)
		}
	}
	return s.second[first]
}

func (s *selection) regroup(at sql.Node, e *expr.Expr) *expr.Expr {
	return s.keys.regroup(e, func(column *expr.Expr) *expr.Expr {
		if column.Column < 0 {
			return column
		}
		if value := s.pendingOf(column); value != nil {
			return s.regroupPending(at, value)
		}
		call := column.Column - s.input.width()
		if call < 0 {
			s.fail(at, "%q must be in GROUP BY or inside an aggregate such as min", column.Name)
		}
		return expr.Column(len(s.keys.list)+call, column.Name, column.Type)
	})
}

func (s *selection) regroupPending(at sql.Node, value *pending) *expr.Expr {
	if s.regrouped[value] != nil {
		return s.regrouped[value]
	}
	if s.regrouped == nil {
		s.regrouped = map[*pending]*expr.Expr{}
	}
	if moved := *value; value.overGroups != nil {
		s.regrouped[value] = value.overGroups()
	} else {
		moved.args = mapped(value.args, func(arg *expr.Expr) *expr.Expr { return s.regroup(at, arg) })
		s.regrouped[value] = s.placeholder(value.column.Name, value.column.Type, &moved)
	}
	return s.regrouped[value]
}

// aggregate binds a call and returns the column that stands for it.
func (c *clause) aggregate(syntax *sql.Call, name string) *expr.Expr {
	if !c.aggregates {
		hint := ""
		if c.name == "WHERE" {
			hint = "; use HAVING"
		}
		c.fail(syntax, "an aggregate cannot stand in %s%s", c.name, hint)
	}
	s := c.selection
	inner := &clause{planner: c.planner, name: "another aggregate", input: c.input, steps: true}
	call := inner.newCallBinder(syntax, name, false).filtered()
	if columns := expr.Columns(call.args...); len(columns) > 0 && columns[0] < 0 &&
		!slices.ContainsFunc(columns, func(column int) bool { return column >= 0 && column < firstPending }) {
		c.refuse(syntax, "in a subquery, an aggregate of the outer query's columns alone")
	}
	i := s.callSet.add(call.identity())
	if i == len(s.calls) {
		s.calls = append(s.calls, call)
	}
	return expr.Column(s.input.width()+i, s.calls[i].name, call.plain().Type())
}
