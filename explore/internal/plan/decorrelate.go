package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// decorrelation rewrites a subquery so that it is run once for all rows of the outer query.
type decorrelation struct {
	*planner
	outer node
	// Each of params stands, inside the subquery, for the expression over outer at the same place in args.
	params, args []*expr.Expr
	// domain has each combination of the arguments once. It is nil until it is needed.
	domain node
}

func (d *decorrelation) place(column int) int {
	return slices.IndexFunc(d.params, func(param *expr.Expr) bool { return param.Column == column })
}

func (d *decorrelation) isParam(column int) bool { return d.place(column) >= 0 }
func (d *decorrelation) uses(n node) bool        { return slices.ContainsFunc(d.factsOf(n).params, d.isParam) }
func (d *decorrelation) inExpr(e *expr.Expr) bool {
	return slices.ContainsFunc(expr.Columns(e), d.isParam)
}

// bound replaces e's params with values.
func (d *decorrelation) bound(e *expr.Expr, values []*expr.Expr) *expr.Expr {
	return expr.Replace(e, func(part *expr.Expr) *expr.Expr {
		if part.Op == expr.OpColumn && d.isParam(part.Column) {
			return values[d.place(part.Column)]
		}
		return nil
	})
}

// peel lifts the projections and filters at the top of a subquery into the join.
func (d *decorrelation) peel(n node) untied {
	first := d.widthOf(d.outer)
	if !d.uses(n) {
		return untied{d.planner, d.outer, n, shifted(d.columnsOf(n), first), nil}
	}
	lift := func(e *expr.Expr, t untied) *expr.Expr { return d.bound(d.inline(e, t.outputs), d.args) }
	switch n := n.(type) {
	case *projectNode:
		t := d.peel(n.input)
		t.outputs = mapped(n.outputs, func(e *expr.Expr) *expr.Expr { return lift(e, t) })
		return t
	case *sortNode:
		return d.peel(n.input)
	case *filterNode:
		input, conjuncts := n.input, expr.Conjuncts(n.condition)
		if !d.uses(input) {
			input = d.filtered(input, slices.DeleteFunc(slices.Clone(conjuncts), d.inExpr)...)
			conjuncts = slices.DeleteFunc(conjuncts, func(e *expr.Expr) bool { return !d.inExpr(e) })
		}
		t := d.peel(input)
		for _, conjunct := range conjuncts {
			t.conditions = append(t.conditions, lift(conjunct, t))
		}
		return t
	case *aggregateNode:
		if len(n.keys) == 0 {
			top, outputs := d.totalFor(d.outer, d.args, n)
			return untied{planner: d.planner, left: top, outputs: outputs}
		}
	}
	right, width := d.with(n), d.widthOf(n)
	columns := shifted(d.columnsOf(right), first)
	return untied{d.planner, d.outer, right, columns[:width], d.sameParams(d.args, columns[width:])}
}

// sameParams compares two sets of the params' values. Only the domain can bring NULLs among them.
func (d *decorrelation) sameParams(a, b []*expr.Expr) []*expr.Expr {
	if d.domain == nil {
		return d.equalities(a, b)
	}
	tests := make([]*expr.Expr, len(a))
	for i := range a {
		// The operator proper refuses maps, which as keys are simply compared entry by entry.
		tests[i] = &expr.Expr{Op: expr.OpCall, Type: boolean, Name: "<=>", Args: []*expr.Expr{a[i], b[i]}}
	}
	return tests
}

// totalFor joins an aggregate without keys to rows with values for the params. It has its row even where it has no input.
func (d *decorrelation) totalFor(left node, values []*expr.Expr, n *aggregateNode) (node, []*expr.Expr) {
	input := d.with(n.input)
	right := d.extended(d.groupedByParams(input, n), literalTrue)
	columns := shifted(d.columnsOf(right), d.widthOf(left))
	keys, results, present := columns[:len(d.params)], columns[len(d.params):len(columns)-1], columns[len(columns)-1]
	for i, call := range n.calls {
		if nothing := must(call.plain().OverNothing()); !nothing.Null {
			nothing.Type = results[i].Type
			results[i] = d.apply("case", present, results[i], expr.Literal(nothing))
		}
	}
	return &joinNode{exec.LeftOuter, left, right, d.sameParams(values, keys)}, results
}

func (d *decorrelation) groupedByParams(input node, n *aggregateNode) node {
	values, calls := d.valuesIn(input), slices.Clone(n.calls)
	for i := range calls {
		calls[i].args = d.boundAll(calls[i].args, values)
	}
	return &aggregateNode{input, slices.Concat(d.boundAll(n.keys, values), values), calls}
}

func (d *decorrelation) boundAll(exprs, values []*expr.Expr) []*expr.Expr {
	return mapped(exprs, func(e *expr.Expr) *expr.Expr { return d.bound(e, values) })
}

// valuesIn returns the params' columns in a result of with.
func (d *decorrelation) valuesIn(n node) []*expr.Expr {
	return d.columnsOf(n)[d.widthOf(n)-len(d.params):]
}

func (d *decorrelation) domainNode() node {
	if d.domain == nil {
		d.domain = &aggregateNode{input: d.outer, keys: d.args}
	}
	return d.domain
}

// with returns a node that has n's rows for every value of the params, which are added as its last columns.
func (d *decorrelation) with(n node) node {
	d.spendStep()
	if !d.uses(n) {
		return &joinNode{exec.Inner, n, d.domainNode(), nil}
	}
	// paramsLast moves the params' columns from a place to the end.
	paramsLast := func(top node, at int) node {
		columns, end := d.columnsOf(top), at+len(d.params)
		return &projectNode{top, slices.Concat(columns[:at], columns[end:], columns[at:end])}
	}
	switch n := n.(type) {
	case *filterNode:
		if equated := d.equated(n); equated != nil {
			return equated
		}
		input := d.with(n.input)
		return &filterNode{input, d.bound(n.condition, d.valuesIn(input))}
	case *projectNode:
		input := d.with(n.input)
		return &projectNode{input, slices.Concat(d.boundAll(n.outputs, d.valuesIn(input)), d.valuesIn(input))}
	case *sortNode:
		input := d.with(n.input)
		return &sortNode{input, withExprs(n.keys, d.boundAll(exec.KeyExprs(n.keys), d.valuesIn(input)))}
	case *aggregateNode:
		if len(n.keys) > 0 {
			return paramsLast(d.groupedByParams(d.with(n.input), n), len(n.keys))
		}
		values := d.columnsOf(d.domainNode())
		top, results := d.totalFor(d.domain, values, n)
		return &projectNode{top, slices.Concat(results, values)}
	case *unionNode:
		return &unionNode{mapped(n.inputs, d.with), n.names}
	case *expandNode:
		input := d.with(n.input)
		return &expandNode{input, mapped(n.lists, func(list []*expr.Expr) []*expr.Expr {
			return slices.Concat(d.boundAll(list, d.valuesIn(input)), d.valuesIn(input))
		})}
	case *generateNode:
		input := d.with(n.input)
		return paramsLast(&generateNode{input, d.bound(n.arg, d.valuesIn(input)), n.outer}, d.widthOf(n.input))
	case *numberNode:
		return paramsLast(&numberNode{d.with(n.input)}, d.widthOf(n.input))
	case *windowNode:
		w := *n
		w.input = d.with(n.input)
		values := d.valuesIn(w.input)
		w.partitionBy, w.call.Args = slices.Concat(d.boundAll(n.partitionBy, values), values), d.boundAll(n.call.Args, values)
		w.order = withExprs(n.order, d.boundAll(exec.KeyExprs(n.order), values))
		return paramsLast(&w, d.widthOf(n.input))
	case *limitNode:
		return d.withLimit(n)
	case *joinNode:
		return d.withJoin(n)
	}
	panic("plan: unknown kind of node")
}

// equated is with for a filter that says which of its input's values each param equals, so that no domain is needed.
func (d *decorrelation) equated(n *filterNode) node {
	values, conjuncts := make([]*expr.Expr, len(d.params)), expr.Conjuncts(n.condition)
	for i, conjunct := range conjuncts {
		for side := 0; side < 2 && conjunct.Op == expr.OpCall && conjunct.Name == "="; side++ {
			param, value := conjunct.Args[side], conjunct.Args[1-side]
			if param.Op != expr.OpColumn || !d.isParam(param.Column) || d.inExpr(value) || expr.CanFail(value) || exec.HoldsFloat(value.Type) {
				continue
			}
			if at := d.place(param.Column); values[at] == nil && value.Type.Equal(param.Type) {
				values[at], conjuncts[i] = value, d.apply("isnotnull", value)
			}
		}
	}
	if d.uses(n.input) || slices.Contains(values, nil) {
		return nil
	}
	return d.extended(d.filtered(n.input, d.boundAll(conjuncts, values)...), values...)
}

func (d *decorrelation) withJoin(n *joinNode) node {
	left, right, width, count := d.with(n.left), n.right, d.widthOf(n.left), len(d.params)
	values := d.valuesIn(left)
	own := slices.Concat(d.columnsOf(n.left), shifted(d.columnsOf(n.right), width+count))
	conditions := d.boundAll(d.inlineAll(n.conditions, own), values)
	if d.uses(right) || n.kind == exec.FullOuter {
		right = d.with(right)
		others := shifted(d.valuesIn(right), width+count)
		conditions = append(d.sameParams(values, others), conditions...)
		if values = slices.Clone(values); n.kind == exec.FullOuter {
			for i := range values {
				values[i] = d.apply("coalesce", values[i], others[i])
			}
		}
	}
	joined := &joinNode{n.kind, left, right, conditions}
	return &projectNode{joined, slices.Concat(own[:width], d.columnsOf(joined)[width+count:][:d.widthOf(n)-width], values)}
}

// withLimit numbers the rows for each value of the params.
func (d *decorrelation) withLimit(n *limitNode) node {
	needFull()
	input, order := d.exposeOrder(n.input)
	input = d.with(input)
	values := d.valuesIn(input)
	top, number := d.lastColumn(d.rowNumber(input, values, order))
	conditions := []*expr.Expr{d.apply(">", number, expr.Literal(vector.Int64Of(n.offset)))}
	if n.limit != exec.NoLimit {
		conditions = append(conditions, d.apply("<=", number, expr.Literal(vector.Int64Of(min(n.offset, mostRows)+min(n.limit, mostRows)))))
	}
	return &projectNode{d.filtered(top, conditions...), slices.Concat(d.columnsOf(n), values)}
}

// exposeOrder returns a node with n's columns and then the keys that its rows are sorted by.
func (p *planner) exposeOrder(n node) (node, []exec.SortKey) {
	var input node
	var outputs []*expr.Expr
	var order []exec.SortKey
	switch n := n.(type) {
	case *sortNode:
		input, outputs, order = n.input, p.columnsOf(n), n.keys
	case *projectNode:
		input, order = p.exposeOrder(n.input)
		outputs = n.outputs
	default:
		return n, nil
	}
	exposed := &projectNode{input, slices.Concat(outputs, exec.KeyExprs(order))}
	return exposed, withExprs(order, p.columnsOf(exposed)[len(outputs):])
}
