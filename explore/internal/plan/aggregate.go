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

var (
	aggregateNames = strings.Fields("count sum avg mean min max count_if bool_and every bool_or any some")
	// These are Spark's, so they are refused by name rather than taken for slips of the finger.
	otherAggregates = strings.Fields(`any_value approx_count_distinct approx_percentile array_agg bit_and bit_or bit_xor
		collect_list collect_set corr covar_pop covar_samp first first_value grouping grouping_id kurtosis last last_value
		listagg max_by median min_by mode percentile percentile_approx percentile_cont percentile_disc skewness std stddev
		stddev_pop stddev_samp string_agg try_avg try_sum var_pop var_samp variance`)
	generatorNames = strings.Fields("explode explode_outer posexplode posexplode_outer inline inline_outer stack")
)

func (s *selection) groupBy(list []sql.Expr) {
	c := s.clause("GROUP BY", columnsFirst, false)
	for _, syntax := range list {
		if grouping, ok := syntax.(*sql.Grouping); ok {
			s.refuse(grouping, grouping.Kind)
		}
		if row, ok := syntax.(*sql.Row); ok && len(list) == 1 && len(row.Items) != 1 {
			s.groupBy(row.Items)
		} else if !s.isAll(len(list), syntax) {
			s.addKey(syntax, s.positional(c, syntax).expr)
		} else {
			for _, output := range s.outputs {
				if !s.hasAggregate(output.expr) {
					s.addKey(output.syntax, output.expr)
				}
			}
		}
	}
}

func (s *selection) hasAggregate(e *expr.Expr) bool {
	return s.shapes.of(e).columns > s.input.width()
}

func (s *selection) addKey(at sql.Node, e *expr.Expr) {
	if s.hasAggregate(e) {
		s.fail(at, "GROUP BY cannot use an aggregate")
	}
	if !e.Type.Orderable() {
		s.fail(at, "cannot group by %s, which is %s", e, e.Type)
	}
	s.keys.add(e)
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
		if _, isName := syntax.(*sql.Name); isName || first.Op == expr.OpColumn || s.keys.find(first) >= 0 {
			s.second[first] = s.regroup(syntax, first)
		} else {
			s.second[first] = c.build(syntax)
		}
	}
	return s.second[first]
}

func (s *selection) regroup(at sql.Node, e *expr.Expr) *expr.Expr {
	return s.keys.regroup(e, func(column *expr.Expr) *expr.Expr {
		call := column.Column - s.input.width()
		if call < 0 {
			s.fail(at, "%q must be in GROUP BY or inside an aggregate such as min", column.Name)
		}
		return expr.Column(len(s.keys.list)+call, column.Name, column.Type)
	})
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
	inner := &clause{planner: c.planner, name: "another aggregate", input: c.input}
	call := inner.aggregateCall(syntax, name)
	if syntax.Filter != nil {
		inner.name = "FILTER"
		passes := inner.condition(syntax.Filter, inner.root(syntax.Filter))
		if call.args == nil {
			call.args = []*expr.Expr{expr.Literal(vector.BooleanOf(true))}
		}
		for i, arg := range call.args {
			call.args[i] = c.spend(syntax, c.onlyIf(syntax, passes, arg))
		}
	}
	t := call.plain().Type()
	identity := &expr.Expr{Op: expr.OpCall, Type: t, Args: call.args}
	identity.Name = strconv.Itoa(int(call.function)) + strconv.FormatBool(call.distinct)
	i := s.callSet.add(identity)
	if i == len(s.calls) {
		s.calls = append(s.calls, call)
	}
	return expr.Column(s.input.width()+i, s.calls[i].name, t)
}

// onlyIf is value where condition holds, and otherwise NULL, which aggregates pass over.
func (p *planner) onlyIf(at sql.Node, condition, value *expr.Expr) *expr.Expr {
	return p.call(at, "case", condition, value, expr.Literal(vector.NullOf(value.Type)))
}

// whereAllKnown is NULL if any of the values is.
func (p *planner) whereAllKnown(at sql.Node, values []*expr.Expr) *expr.Expr {
	if len(values) == 1 {
		return values[0]
	}
	known := make([]*expr.Expr, len(values))
	for i, value := range values {
		known[i] = p.call(at, "isnotnull", value)
	}
	return p.onlyIf(at, p.call(at, "and", known...), expr.Literal(vector.BooleanOf(true)))
}

func (c *clause) aggregateCall(syntax *sql.Call, name string) aggregateCall {
	call := aggregateCall{distinct: syntax.Distinct, name: c.written(syntax)}
	if len(syntax.Args) == 0 || len(syntax.Args) > 1 && name != "count" {
		c.fail(syntax, "%s takes one argument", name)
	}
	if star, ok := syntax.Args[0].(*sql.Star); ok && name == "count" && len(syntax.Args) == 1 &&
		star.Qualifier == nil && star.Except == nil && !call.distinct {
		return call
	}
	for _, arg := range syntax.Args {
		call.args = append(call.args, c.root(arg))
	}
	at, arg := syntax.Args[0], call.args[0]
	c.name = name
	switch name {
	case "count":
		if !call.distinct {
			arg = c.whereAllKnown(syntax, call.args)
			if call.args = call.args[:1]; arg.Op == expr.OpLiteral && !arg.Value.Null {
				call.args = nil
				return call
			}
		}
	case "count_if":
		arg = c.onlyIf(at, c.condition(at, arg), expr.Literal(vector.BooleanOf(true)))
	case "sum":
		call.function, arg = exec.Sum, c.number(at, arg)
	case "avg", "mean":
		call.function, arg = exec.Avg, c.number(at, arg)
	case "bool_and", "every":
		call.function, call.distinct, arg = exec.Min, false, c.condition(at, arg)
	case "bool_or", "any", "some":
		call.function, call.distinct, arg = exec.Max, false, c.condition(at, arg)
	case "min":
		call.function, call.distinct = exec.Min, false
	case "max":
		call.function, call.distinct = exec.Max, false
	}
	call.args[0] = arg
	if call.distinct || call.function == exec.Min || call.function == exec.Max {
		if i := slices.IndexFunc(call.args, func(e *expr.Expr) bool { return !e.Type.Orderable() }); i >= 0 {
			c.fail(syntax.Args[i], "%s cannot compare %s, which is %s", name, call.args[i], call.args[i].Type)
		}
	}
	return call
}

// number checks the argument of sum or avg. Spark reads strings as doubles there.
func (c *clause) number(at sql.Node, e *expr.Expr) *expr.Expr {
	if e.Type.Kind == vector.Null || e.Type.Kind == vector.String {
		return c.cast(at, e, vector.Of(vector.Float64))
	}
	if !e.Type.IsNumeric() {
		c.fail(at, "%s needs a number, but %s is %s", c.name, c.written(at), e.Type)
	}
	return e
}
