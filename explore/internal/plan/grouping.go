package plan

import (
	"slices"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// mostGroupingSets is Spark's limit too.
const mostGroupingSets = 4096

// groupingSets returns the sets of keys, by their places, that an entry of GROUP BY stands for.
func (s *selection) groupingSets(c *clause, syntax sql.Expr) (sets [][]int) {
	grouping, ok := syntax.(*sql.Grouping)
	if !ok {
		items := []sql.Expr{syntax}
		if row, ok := syntax.(*sql.Row); ok {
			items = row.Items
		}
		return [][]int{mapped(items, func(item sql.Expr) int { return s.addKey(item, s.positional(c, item).expr) })}
	}
	if grouping.Kind != "GROUPING SETS" {
		sets = [][]int{{}}
	}
	for _, item := range grouping.Items {
		inner := s.groupingSets(c, item)
		switch _, nested := item.(*sql.Grouping); {
		case grouping.Kind == "GROUPING SETS":
			sets = append(sets, inner...)
		case nested:
			s.fail(item, "%s cannot hold other grouping sets", grouping.Kind)
		case grouping.Kind == "ROLLUP":
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], inner[0]))
		default:
			sets = s.product(item, sets, [][]int{inner[0], {}})
		}
		s.checkSets(item, len(sets))
	}
	return sets
}

func (s *selection) product(at sql.Node, a, b [][]int) (sets [][]int) {
	s.checkSets(at, len(a)*len(b))
	for _, first := range a {
		for _, second := range b {
			sets = append(sets, slices.Concat(first, second))
		}
	}
	return sets
}

func (s *selection) checkSets(at sql.Node, count int) {
	if count > mostGroupingSets {
		s.fail(at, "this makes more than %d grouping sets", mostGroupingSets)
	}
}

// grouped returns the groups of input: the keys, the calls, and with grouping sets the set's number.
func (s *selection) grouped(input node, keys []*expr.Expr, calls []aggregateCall) node {
	if s.sets == nil {
		return &aggregateNode{input, keys, calls}
	}
	if len(s.sets) == 1 {
		return s.extended(&aggregateNode{input, keys, calls}, setNumber(0))
	}
	// Only what the calls read is repeated for each set.
	expand, carried := &expandNode{input: input}, s.newExprSet()
	for i := range calls {
		calls[i].args = mapped(calls[i].args, func(arg *expr.Expr) *expr.Expr {
			if arg.Op == expr.OpLiteral {
				return arg
			}
			return columnFor(len(keys)+1+carried.add(arg), arg)
		})
	}
	for number, set := range s.sets {
		list := slices.Clone(keys)
		for i, key := range keys {
			if !slices.Contains(set, i) {
				list[i] = expr.Literal(vector.NullOf(key.Type))
			}
		}
		list = append(list, setNumber(number))
		expand.lists = append(expand.lists, append(list, carried.list...))
	}
	groups := &aggregateNode{expand, s.columnsOf(expand)[:len(keys)+1], calls}
	columns := s.columnsOf(groups)
	return &projectNode{groups, slices.Concat(columns[:len(keys)], columns[len(keys)+1:], columns[len(keys):len(keys)+1])}
}

func setNumber(n int) *expr.Expr {
	return expr.Literal(vector.Scalar{Type: vector.Of(vector.Int32), Int: int64(n)})
}

// groupingCall binds grouping(key) or grouping_id(key, ...), which has a bit for each key that a row's set lacks.
func (c *clause) groupingCall(call *sql.Call) *expr.Expr {
	name, s, t := strings.ToLower(call.Name.Text), c.selection, bigint
	if c.plainCall(call); !c.aggregates {
		c.fail(call, "%s cannot stand in %s", name, c.name)
	}
	if name == "grouping" {
		if t = vector.Of(vector.Int8); len(call.Args) != 1 {
			c.fail(call, "grouping takes one argument")
		}
	}
	args := c.bindAll(call.Args)
	s.needsGroups = true
	return c.placeholder(c.written(call), t, &pending{late: true, overGroups: func() *expr.Expr {
		if s.sets == nil {
			c.fail(call, "%s needs ROLLUP, CUBE or GROUPING SETS", name)
		}
		if len(args) == 0 {
			args = s.keys.list
		}
		if len(args) > 63 {
			c.fail(call, "%s has room for 63 keys", name)
		}
		values := vector.Scalar{Type: vector.ListOf(t)}
		for _, set := range s.sets {
			value := vector.Scalar{Type: t}
			for i, arg := range args {
				key := s.keys.find(arg)
				if key < 0 {
					c.fail(call.Args[i], "%s needs a key of GROUP BY, which %s is not", name, c.written(call.Args[i]))
				}
				if value.Int <<= 1; !slices.Contains(set, key) {
					value.Int++
				}
			}
			values.Items = append(values.Items, value)
		}
		return c.call(call, "subscript", expr.Literal(values), expr.Column(len(s.keys.list)+len(s.calls), "set", vector.Of(vector.Int32)))
	}})
}
