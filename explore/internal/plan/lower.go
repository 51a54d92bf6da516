package plan

import (
	"math"
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
)

// lower turns a logical tree into stages. Each node folds into the stage of its
// input, by writing that stage's outputs into its own expressions, unless it
// makes rows of its own or must follow a limit.
func (p *planner) lower(n node) *exec.Query {
	if p.spendStep(); p.mustShare(n) {
		return p.lowerShared(n)
	}
	return p.lowerOnce(n)
}

func (p *planner) lowerOnce(n node) *exec.Query {
	switch n := n.(type) {
	case *scanNode:
		return p.lowerScan(n)
	case *valuesNode:
		return stageOver(&exec.Values{Batch: n.batch}, n.names)
	case *projectNode:
		q := p.lower(n.input)
		q.Outputs = p.inlineAll(n.outputs, q.Outputs)
		return q
	case *filterNode:
		q := p.unlimited(n.input)
		p.pushInto(q, n.condition)
		return q
	case *sortNode:
		q := p.unlimited(n.input)
		keys := slices.Clone(n.keys)
		for i := range keys {
			keys[i].Expr = p.inline(keys[i].Expr, q.Outputs)
		}
		q.Order = slices.Concat(keys, q.Order) // an earlier order breaks ties
		return q
	case *limitNode:
		q := p.lower(n.input)
		if q.Limit != exec.NoLimit {
			q.Limit = max(q.Limit-n.offset, 0)
		}
		if n.limit != exec.NoLimit && (q.Limit == exec.NoLimit || n.limit < q.Limit) {
			q.Limit = n.limit
		}
		q.Offset, q.Limit = min(q.Offset+min(n.offset, mostRows), mostRows), min(q.Limit, mostRows)
		return q
	case *aggregateNode:
		return p.lowerAggregate(n)
	case *joinNode:
		return p.lowerJoin(n)
	case *windowNode:
		return p.lowerWindow(n)
	}
	return stageOver(p.lowerSource(n), labels(p.columnsOf(n)))
}

// No table has 2^61 rows, and so capped, an offset plus a limit cannot overflow.
const mostRows = math.MaxInt64 / 4

func (p *planner) lowerSource(n node) exec.Source {
	switch n := n.(type) {
	case *recursiveNode:
		return p.lowerRecursive(n)
	case *beforeNode:
		return n.source
	case *seriesNode:
		return &exec.Series{Rows: n.rows}
	case *unionNode:
		return &exec.Union{Inputs: mapped(n.inputs, p.inOrder)}
	case *expandNode:
		return &exec.Expand{Input: p.unordered(n.input), Lists: mapped(n.lists, slices.Clone)}
	case *generateNode:
		return &exec.Generate{Input: p.inOrder(n.input), Arg: n.arg, Outer: n.outer}
	case *numberNode:
		return &exec.Numbered{Input: p.inOrder(n.input)}
	}
	panic("plan: unknown kind of node")
}

// unordered lowers a node to the input of a step that has no use for its order.
func (p *planner) unordered(n node) *exec.Query {
	q := p.unlimited(n)
	q.Order = nil
	return q
}

// inOrder lowers a node to the input of a step that keeps its order.
func (p *planner) inOrder(n node) *exec.Query {
	q := p.unlimited(n)
	if len(q.Order) > 0 {
		return stageOver(q, labels(q.Outputs))
	}
	return q
}

func (p *planner) lowerJoin(n *joinNode) *exec.Query {
	j := &exec.Join{Kind: n.kind, Left: p.unordered(n.left), Right: p.unordered(n.right)}
	for _, conjunct := range expr.Conjuncts(p.allOf(n.conditions)) {
		p.addCondition(j, conjunct)
	}
	q := stageOver(j, slices.Concat(labels(j.Left.Outputs), labels(j.Right.Outputs), []string{"found"}))
	mark := q.Outputs[len(q.Outputs)-1]
	if q.Outputs = q.Outputs[:p.widthOf(n)]; n.kind == exec.Mark {
		q.Outputs[len(q.Outputs)-1] = mark
	}
	return q
}

// lowerWindow adds the call to the window below if that sorts the same way.
func (p *planner) lowerWindow(n *windowNode) *exec.Query {
	q, call := p.unordered(n.input), n.call
	partitionBy, order := p.inlineAll(n.partitionBy, q.Outputs), withExprs(n.order, p.inlineAll(exec.KeyExprs(n.order), q.Outputs))
	call.Args = p.inlineAll(call.Args, q.Outputs)
	sameKey := func(a, b exec.SortKey) bool {
		return expr.Equal(a.Expr, b.Expr) && a.Descending == b.Descending && a.NullsLast == b.NullsLast
	}
	w, ok := q.Source.(*exec.Window)
	if ok && len(q.Filter) == 0 && slices.EqualFunc(w.PartitionBy, partitionBy, expr.Equal) && slices.EqualFunc(w.Order, order, sameKey) &&
		!slices.ContainsFunc(call.Args, func(arg *expr.Expr) bool { return !exec.Within(arg, 0, len(w.Input.Outputs)) }) {
		q.Outputs, w.Calls = append(q.Outputs, expr.Column(len(w.Types()), n.name, n.result)), append(w.Calls, call)
		return q
	}
	call.Args = slices.Clone(n.call.Args)
	w = &exec.Window{Input: q, PartitionBy: slices.Clone(n.partitionBy), Order: slices.Clone(n.order), Calls: []exec.WindowCall{call}}
	return stageOver(w, append(labels(q.Outputs), n.name))
}

// stageOver returns a stage that passes on all of a source.
func stageOver(from exec.Source, names []string) *exec.Query {
	q := &exec.Query{Pipeline: exec.Pipeline{Source: from}, Limit: exec.NoLimit}
	for i, t := range from.Types() {
		q.Outputs = append(q.Outputs, expr.Column(i, names[i], t))
	}
	return q
}

// unlimited lowers a node to a stage that may take more filters and another order.
func (p *planner) unlimited(n node) *exec.Query {
	q := p.lower(n)
	if q.Limit == exec.NoLimit && q.Offset == 0 {
		return q
	}
	return stageOver(q, labels(q.Outputs))
}

func labels(exprs []*expr.Expr) []string {
	names := make([]string, len(exprs))
	for i, e := range exprs {
		names[i] = columnFor(i, e).Name
	}
	return names
}

// inline replaces each column of e with the expression that computes it.
func (p *planner) inline(e *expr.Expr, columns []*expr.Expr) *expr.Expr {
	return p.spend(p.everywhere(), exec.Substitute(e, columns))
}

func (p *planner) inlineAll(exprs, columns []*expr.Expr) []*expr.Expr {
	inlined := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		inlined[i] = p.inline(e, columns)
	}
	return inlined
}

func (p *planner) lowerAggregate(n *aggregateNode) *exec.Query {
	input := p.unlimited(n.input) // its order, if any, is of no use
	keys, names := p.inlineAll(n.keys, input.Outputs), labels(n.keys)
	calls := slices.Clone(n.calls)
	for i, call := range calls {
		calls[i].args = p.inlineAll(call.args, input.Outputs)
		names = append(names, call.name)
	}
	if slices.ContainsFunc(calls, func(call aggregateCall) bool { return call.distinct }) {
		return p.lowerDistinct(input.Pipeline, keys, calls, names)
	}
	aggregate := &exec.Aggregate{Input: input.Pipeline, Sets: [][]*expr.Expr{keys}}
	for _, call := range calls {
		aggregate.Calls = append(aggregate.Calls, call.plain())
	}
	return stageOver(aggregate, names)
}
