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
)

func isAggregate(name string) bool {
	return slices.Contains(aggregateNames, name) || slices.Contains(otherAggregates, name)
}

type aggregateCall struct {
	function exec.Function
	// args is empty for count(*), and has several entries only for a distinct count.
	args     []*expr.Expr
	distinct bool
	// name is the call as it was written.
	name string
}

// plain is the call without DISTINCT, on its first argument.
func (c aggregateCall) plain() exec.Call {
	if len(c.args) == 0 {
		return exec.Call{Function: c.function}
	}
	return exec.Call{Function: c.function, Arg: c.args[0]}
}

// identity is an expression that equal calls share.
func (c aggregateCall) identity() *expr.Expr {
	return &expr.Expr{Op: expr.OpCall, Type: c.plain().Type(), Args: c.args, Name: strconv.Itoa(int(c.function)) + strconv.FormatBool(c.distinct)}
}

// filteredCall binds all of an aggregate call but OVER. Its arguments are bound by c.
func (c *clause) filteredCall(syntax *sql.Call, name string) aggregateCall {
	switch {
	case slices.Contains(otherAggregates, name):
		c.refuse(syntax.Name, "the aggregate "+name)
	case syntax.WithinGroup != nil:
		c.refuse(syntax, "WITHIN GROUP")
	case syntax.Nulls.Given():
		c.refuse(syntax.Nulls, strings.ToUpper(syntax.Nulls.Text)+" NULLS")
	}
	inner := *c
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
	return call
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
