package plan

import (
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// selection binds one SELECT.
//
// Whether it aggregates, and by what, is known only once all of it has been
// seen. So it is first bound over the input, with aggregate calls standing as
// columns after the input's own, and then once more over the groups.
type selection struct {
	*planner
	input   *relation
	outputs []term
	// names has an entry for each output.
	names *nameIndex
	keys  *exprSet
	calls []aggregateCall
	// callSet holds an expression that identifies each call.
	callSet *exprSet
	// first holds the first binding of each node, and second what became of it.
	first  map[sql.Expr]*expr.Expr
	second map[*expr.Expr]*expr.Expr
	// regrouped is second for placeholders, and subqueries has theirs by text.
	regrouped  map[*pending]*expr.Expr
	subqueries map[string]*expr.Expr
	// sets has the keys of each grouping set, and is nil for a plain GROUP BY.
	sets        [][]int
	needsGroups bool
	named       []*sql.Window
}

// term is a bound expression and its syntax, which is a *sql.Star for a column that one stands for.
type term struct {
	syntax sql.Expr
	expr   *expr.Expr
}

func (p *planner) selection(syntax *sql.Select, orderBy []sql.SortKey) *relation {
	s := &selection{
		planner: p, input: p.relation(syntax.From), names: indexNames(nil),
		keys: p.newExprSet(), callSet: p.newExprSet(),
		first: map[sql.Expr]*expr.Expr{}, second: map[*expr.Expr]*expr.Expr{}, subqueries: map[string]*expr.Expr{},
	}
	s.nameWindows(syntax.Windows)
	for _, item := range syntax.Items {
		s.addItem(item, syntax.From != nil)
	}
	t := p.towerOn(s.input.node)
	if syntax.Where != nil {
		where := s.clause("WHERE", noAliases, false)
		t.filter(where.condition(syntax.Where, where.root(syntax.Where)))
	}
	s.groupBy(syntax.GroupBy)
	clauses := []*clause{s.clause("HAVING", keysFirst, true), s.clause("QUALIFY", columnsFirst, true)}
	clauses[0].windows = false
	conditions := []term{{syntax: syntax.Having}, {syntax: syntax.Qualify}}
	for i, condition := range conditions {
		if condition.syntax != nil {
			conditions[i].expr = clauses[i].root(condition.syntax)
		}
	}
	terms, order := s.orderBy(orderBy)

	if syntax.GroupBy != nil || syntax.Having != nil || s.calls != nil || s.needsGroups {
		keys, calls := t.settleAll(s.keys.list), slices.Clone(s.calls)
		for i := range calls {
			calls[i].args = t.settleAll(calls[i].args)
		}
		t = p.towerOn(s.grouped(t.top, keys, calls))
		for _, list := range [][]term{s.outputs, terms, conditions} {
			for i := range list {
				if list[i].syntax != nil {
					list[i].expr = s.overGroups(list[i])
				}
			}
		}
	}
	s.restrict(t, clauses[0], conditions[0])
	if syntax.Having != nil && s.anyColumn(conditions[0].expr, isLate) {
		s.fail(syntax.Having, "HAVING cannot use a window function or a generator; use QUALIFY")
	}
	// Windows see the rows that a generator adds, and those that QUALIFY drops.
	for _, generators := range []bool{true, false} {
		for _, list := range [][]term{s.outputs, terms, conditions[1:]} {
			for i := range list {
				if e := list[i].expr; e != nil && (!generators || s.anyColumn(e, isGenerated)) {
					list[i].expr = t.settle(e)
				}
			}
		}
	}
	s.restrict(t, clauses[1], conditions[1])
	top := t.top
	if syntax.Distinct {
		top = s.distinct(top, terms)
	}
	for i := range order {
		order[i].Expr = p.sortKey(terms[i].syntax, terms[i].expr)
	}
	if order != nil {
		top = &sortNode{top, order}
	}
	return s.project(top)
}

func isLate(_ int, value *pending) bool      { return value != nil && value.late }
func isGenerated(_ int, value *pending) bool { return value != nil && value.generates }

func (s *selection) restrict(t *tower, c *clause, condition term) {
	if condition.syntax != nil {
		t.filter(c.condition(condition.syntax, condition.expr))
	}
}

// clause returns a binder. Windows may stand wherever aggregates may.
func (s *selection) clause(name string, aliases aliasRule, aggregates bool) *clause {
	return &clause{
		planner: s.planner, name: name, input: s.input, selection: s, aliases: aliases, aggregates: aggregates, windows: aggregates, steps: true,
	}
}

func (s *selection) project(input node) *relation {
	project := &projectNode{input: input}
	result := &relation{node: project, index: s.names}
	for i, output := range s.outputs {
		project.outputs = append(project.outputs, output.expr)
		result.fields = append(result.fields, vector.Field{Name: s.names.names[i], Type: output.expr.Type})
	}
	return result
}

func (s *selection) addOutput(name string, syntax sql.Expr, e *expr.Expr) {
	s.outputs = append(s.outputs, term{syntax, e})
	s.names.add(name)
}

func (s *selection) addItem(item sql.Item, hasFrom bool) {
	if star, ok := item.Expr.(*sql.Star); ok {
		if !hasFrom {
			s.fail(star, "* needs a FROM clause")
		}
		s.addStar(star)
		return
	}
	if call, ok := item.Expr.(*sql.Call); ok && isGenerator(call) {
		s.addGenerator(item, call)
		return
	}
	e := s.clause("the select list", columnsFirst, true).root(item.Expr)
	switch {
	case item.Columns != nil:
		s.fail(item.Columns[0], "only a generator such as explode takes a list of aliases")
	case item.Alias.Given():
		s.addOutput(item.Alias.Text, item.Expr, e)
	default:
		s.addOutput(s.defaultName(item.Expr, e), item.Expr, e)
	}
}

// defaultName is a column's or member's own name, and for anything else the text as written.
func (s *selection) defaultName(syntax sql.Expr, e *expr.Expr) string {
	var last string
	switch n := syntax.(type) {
	case *sql.Name:
		last = n.Parts[len(n.Parts)-1].Text
	case *sql.Member:
		last = n.Name.Text
	default:
		return s.written(syntax)
	}
	own := e.Name
	if parent, i, ok := e.AsMember(); ok {
		own = parent.Type.Fields[i].Name
	}
	if strings.EqualFold(own, last) {
		return own
	}
	return last
}

// isAll reports whether a list's only entry is the keyword ALL. A column of that name comes first.
func (s *selection) isAll(entries int, first sql.Expr) bool {
	name, ok := first.(*sql.Name)
	return ok && entries == 1 && len(name.Parts) == 1 && name.Parts[0].Quote == 0 &&
		strings.EqualFold(name.Parts[0].Text, "all") && s.input.names().alike("all") == nil && s.names.alike("all") == nil
}

// positional binds an entry of GROUP BY or ORDER BY, where a whole number is a place in the select list.
func (s *selection) positional(c *clause, syntax sql.Expr) term {
	literal, ok := syntax.(*sql.Literal)
	if !ok || literal.Kind != sql.Number || literal.Type != "" || strings.ContainsAny(literal.Text, ".eE") {
		return term{syntax, c.root(syntax)}
	}
	place, err := strconv.Atoi(literal.Text)
	if err != nil || place < 1 || place > len(s.outputs) {
		s.fail(literal, "%s %s is out of range: the select list has %s", c.name, literal.Text, counted(len(s.outputs), "column"))
	}
	return s.outputs[place-1]
}

// orderBy returns the keys' expressions apart from their directions.
func (s *selection) orderBy(keys []sql.SortKey) (terms []term, order []exec.SortKey) {
	c := s.clause("ORDER BY", aliasesFirst, true)
	for _, key := range keys {
		list := s.outputs
		if !s.isAll(len(keys), key.Expr) {
			list = []term{s.positional(c, key.Expr)}
		}
		for _, t := range list {
			if !s.sortKey(key.Expr, t.expr).Type.Orderable() {
				s.fail(key.Expr, "cannot sort by %s, which is %s", t.expr, t.expr.Type)
			}
			terms = append(terms, t)
			order = append(order, exec.SortKey{Descending: key.Descending, NullsLast: key.NullsLast})
		}
	}
	return terms, order
}

func (p *planner) sortKey(at sql.Node, e *expr.Expr) *expr.Expr {
	key, err := expr.SortKey(e)
	p.check(at, err)
	return key
}

// distinct groups by all outputs, and moves them and the sort terms onto those groups.
func (s *selection) distinct(input node, sortTerms []term) node {
	keys := s.newExprSet()
	for i, output := range s.outputs {
		if !output.expr.Type.Orderable() {
			s.fail(output.syntax, "DISTINCT cannot compare %s, which is %s", s.names.names[i], output.expr.Type)
		}
		s.outputs[i].expr = keys.column(keys.add(output.expr))
	}
	for i, t := range sortTerms {
		sortTerms[i].expr = keys.regroup(t.expr, func(column *expr.Expr) *expr.Expr {
			if column.Column < 0 {
				return column
			}
			s.fail(t.syntax, "with DISTINCT, ORDER BY can use only what is selected")
			return nil
		})
	}
	return &aggregateNode{input: input, keys: keys.list}
}
