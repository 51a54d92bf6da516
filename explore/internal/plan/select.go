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
		first: map[sql.Expr]*expr.Expr{}, second: map[*expr.Expr]*expr.Expr{},
	}
	for _, item := range syntax.Items {
		s.addItem(item, syntax.From != nil)
	}
	if len(syntax.Windows) > 0 {
		p.refuse(syntax.Windows[0], "WINDOW")
	}
	if syntax.Qualify != nil {
		p.refuse(syntax.Qualify, "QUALIFY")
	}
	top := s.input.node
	if syntax.Where != nil {
		where := s.clause("WHERE", noAliases, false)
		top = &filterNode{top, where.condition(syntax.Where, where.root(syntax.Where))}
	}
	s.groupBy(syntax.GroupBy)
	having := s.clause("HAVING", keysFirst, true)
	var condition term
	if syntax.Having != nil {
		condition = term{syntax.Having, having.root(syntax.Having)}
	}
	terms, order := s.orderBy(orderBy)

	if syntax.GroupBy != nil || syntax.Having != nil || s.calls != nil {
		top = &aggregateNode{top, s.keys.list, s.calls}
		for _, list := range [][]term{s.outputs, terms} {
			for i := range list {
				list[i].expr = s.overGroups(list[i])
			}
		}
		if syntax.Having != nil {
			top = &filterNode{top, having.condition(syntax.Having, s.overGroups(condition))}
		}
	}
	if syntax.Distinct {
		top = s.distinct(top, terms)
	}
	for i := range order {
		order[i].Expr = terms[i].expr
	}
	if order != nil {
		top = &sortNode{top, order}
	}
	return s.project(top)
}

func (s *selection) clause(name string, aliases aliasRule, aggregates bool) *clause {
	return &clause{planner: s.planner, name: name, input: s.input, selection: s, aliases: aliases, aggregates: aggregates}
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
	e := s.clause("the select list", columnsFirst, true).root(item.Expr)
	switch {
	case item.Columns != nil:
		s.refuse(item.Columns[0], "a list of aliases")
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

func (s *selection) addStar(star *sql.Star) {
	names, at := s.input.names(), s.input.column
	if q := star.Qualifier; len(q) > 1 || len(q) == 1 && !s.input.isCalled(q[0]) {
		parent := s.lookUp(s.input, q)
		if parent == nil {
			s.noColumn(s.input, q, []string{s.input.name})
		} else if parent.Type.Kind != vector.Struct {
			s.fail(star, ".* needs a table or a struct, but %s is %s", dottedName(q), parent.Type)
		} else {
			names, at = indexNames(namesOf(parent.Type.Fields)), func(i int) *expr.Expr { return expr.Member(parent, i) }
		}
	}
	left := make([]bool, len(names.names))
	for _, except := range star.Except {
		parts := except.Parts
		if names == s.input.names() {
			parts = s.input.unqualified(parts)
		}
		i := s.resolve(names, parts[0])
		switch {
		case i < 0:
			s.fail(except, "no column %q to leave out%s", parts[0].Text, sql.DidYouMean(parts[0].Text, names.names))
		case len(parts) > 1:
			s.refuse(except, "leaving a struct member out with EXCEPT")
		}
		left[i] = true
	}
	if star.Except != nil && !slices.Contains(left, false) {
		s.fail(star, "EXCEPT leaves no column")
	}
	for i, name := range names.names {
		if !left[i] {
			s.addOutput(name, star, s.spend(star, at(i)))
		}
	}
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
			if !t.expr.Type.Orderable() {
				s.fail(key.Expr, "cannot sort by %s, which is %s", t.expr, t.expr.Type)
			}
			terms = append(terms, t)
			order = append(order, exec.SortKey{Descending: key.Descending, NullsLast: key.NullsLast})
		}
	}
	return terms, order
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
		sortTerms[i].expr = keys.regroup(t.expr, func(*expr.Expr) *expr.Expr {
			s.fail(t.syntax, "with DISTINCT, ORDER BY can use only what is selected")
			return nil
		})
	}
	return &aggregateNode{input: input, keys: keys.list}
}
