package plan

import (
	"math/big"
	"slices"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

var generatorNames = strings.Fields("explode explode_outer posexplode posexplode_outer inline inline_outer")

func isGenerator(call *sql.Call) bool {
	return slices.Contains(generatorNames, strings.ToLower(call.Name.Text))
}

// tableCall returns no call unless a relation is a table function.
func tableCall(from sql.Relation) (call *sql.Call, alias sql.Alias) {
	if aliased, ok := from.(*sql.Aliased); ok {
		from, alias = aliased.Relation, aliased.Alias
	}
	call, _ = from.(*sql.Call)
	return call, alias
}

// generator binds a call such as explode to a struct of its columns. Outer makes any of them keep rows without elements.
func (c *clause) generator(call *sql.Call, outer bool) *expr.Expr {
	name, keeps := strings.CutSuffix(strings.ToLower(call.Name.Text), "_outer")
	c.plainCall(call)
	if len(call.Args) != 1 {
		c.fail(call, "%s takes one argument", name)
	}
	arg := c.root(call.Args[0])
	t := arg.Type
	switch {
	case name == "inline" && (t.Kind != vector.List || t.Element().Kind != vector.Struct):
		c.fail(call.Args[0], "inline needs an array of structs, but %s is %s", c.written(call.Args[0]), t)
	case t.Kind != vector.List && t.Kind != vector.Map:
		c.fail(call.Args[0], "%s needs an array or a map, but %s is %s", name, c.written(call.Args[0]), t)
	}
	columns := func(place, element *expr.Expr) *expr.Expr {
		var members []*expr.Expr
		add := func(name string, e *expr.Expr) { members = append(members, expr.Literal(vector.StringOf(name)), e) }
		if name == "posexplode" {
			add("pos", place)
		}
		if name != "inline" && t.Kind == vector.List {
			add("col", element)
		} else {
			for i, field := range element.Type.Fields {
				add(field.Name, expr.Member(element, i))
			}
		}
		return c.call(call, "named_struct", members...)
	}
	result := columns(expr.Column(0, "", vector.Of(vector.Int32)), expr.Column(1, "", t.Element())).Type
	return c.placeholder(name, result, &pending{
		args: []*expr.Expr{arg}, late: true, generates: true,
		attach: func(top node, args []*expr.Expr) (node, *expr.Expr) {
			generate := &generateNode{top, args[0], outer || keeps}
			added := c.columnsOf(generate)[c.widthOf(top):]
			return generate, columns(added[0], added[1])
		},
	})
}

// plainCall refuses the clauses that only aggregates and window functions take.
func (p *planner) plainCall(call *sql.Call) {
	if call.Distinct || call.Filter != nil || call.Over != nil || call.WithinGroup != nil || call.Nulls.Given() {
		p.fail(call, "%s takes only arguments: it is no aggregate or window function", strings.ToLower(call.Name.Text))
	}
}

// generated binds a generator in FROM. The result has its names alone, and its node has left's columns before them.
func (p *planner) generated(t *tower, left *relation, call *sql.Call, alias sql.Alias, outer bool) *relation {
	c := &clause{planner: p, name: call.Name.Text, input: left, steps: true}
	all := c.generator(call, outer)
	outputs := p.columnsOf(left.node)
	for i := range all.Type.Fields {
		outputs = append(outputs, t.settle(expr.Member(all, i)))
	}
	return p.aliased(&relation{node: &projectNode{t.top, outputs}, fields: all.Type.Fields}, alias)
}

func (s *selection) addGenerator(item sql.Item, call *sql.Call) {
	s.first[call] = s.clause("the select list", columnsFirst, true).generator(call, false)
	fields, names := s.first[call].Type.Fields, item.Columns
	if item.Alias.Given() {
		names = []sql.Identifier{item.Alias}
	}
	if names != nil && len(names) != len(fields) {
		s.fail(names[0], "%s gives %s, so name them as in AS (%s)", call.Name.Text, counted(len(fields), "column"), strings.Join(namesOf(fields), ", "))
	}
	for i, field := range fields {
		if names != nil {
			field.Name = names[i].Text
		}
		s.addOutput(field.Name, &sql.Star{Span: call.Span}, expr.Member(s.first[call], i))
	}
}

func (p *planner) tableFunction(call *sql.Call) *relation {
	name := strings.ToLower(call.Name.Text)
	switch {
	case isGenerator(call):
		one := p.relation(nil)
		return p.generated(p.towerOn(one.node), one, call, sql.Alias{}, false)
	case name != "range":
		p.fail(call.Name, "no table function %q%s", call.Name.Text, sql.DidYouMean(name, append([]string{"range"}, generatorNames...)))
	case len(call.Args) == 0 || len(call.Args) > 3:
		p.fail(call, "range takes an end, or a start, an end and perhaps a step")
	}
	p.plainCall(call)
	numbers := []int64{0, 0, 1}
	for i, arg := range call.Args {
		value := p.evaluate(arg, p.cast(arg, p.constantClause("range").bind(arg), bigint))
		if value.Null {
			p.fail(arg, "range needs whole numbers, not NULL")
		}
		numbers[i+max(2-len(call.Args), 0)] = value.Int
	}
	start, end, step := numbers[0], numbers[1], numbers[2]
	if step == 0 {
		p.fail(call.Args[2], "the step of range cannot be 0")
	}
	const most = 1 << 36
	rows := new(big.Int)
	if start != end && start < end == (step > 0) {
		rows.Sub(big.NewInt(end), big.NewInt(start)).Abs(rows).Sub(rows, big.NewInt(1))
		rows.Quo(rows, new(big.Int).Abs(big.NewInt(step))).Add(rows, big.NewInt(1))
	}
	if rows.Cmp(big.NewInt(most)) > 0 {
		p.fail(call, "range gives at most %d rows", int64(most))
	}
	series, id := p.lastColumn(&seriesNode{rows.Int64()})
	if step != 1 {
		id = p.apply("*", id, expr.Literal(vector.Int64Of(step)))
	}
	if start != 0 {
		id = p.apply("+", id, expr.Literal(vector.Int64Of(start)))
	}
	return &relation{node: &projectNode{series, []*expr.Expr{id}}, fields: []vector.Field{{Name: "id", Type: bigint}}}
}
