package plan

import (
	"math"
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"

	"lakeglass/explore/internal/vector"
)

// lower turns a logical tree into stages. Each node folds into the stage of its
// input, by writing that stage's outputs into its own expressions. Only an
// aggregate, or a step that must follow a limit, starts a new one.
func (p *planner) lower(n node) *exec.Query {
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
		for _, conjunct := range expr.Conjuncts(p.inline(n.condition, q.Outputs)) {
			p.pushFilter(&q.Pipeline, conjunct)
		}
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
		// No table has 2^61 rows, and so capped, an offset plus a limit cannot overflow.
		const most = math.MaxInt64 / 4
		q.Offset, q.Limit = min(q.Offset+min(n.offset, most), most), min(q.Limit, most)
		return q
	case *aggregateNode:
		return p.lowerAggregate(n)
	}
	panic("plan: unknown kind of node")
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
	return p.spend(p.everywhere(), substitute(e, columns))
}

func (p *planner) inlineAll(exprs, columns []*expr.Expr) []*expr.Expr {
	inlined := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		inlined[i] = p.inline(e, columns)
	}
	return inlined
}

func substitute(e *expr.Expr, columns []*expr.Expr) *expr.Expr {
	return expr.Replace(e, func(part *expr.Expr) *expr.Expr {
		if part.Op == expr.OpColumn {
			return columns[part.Column]
		}
		// A member of a struct that is being built needs none of the others.
		if parent, i, ok := part.AsMember(); ok && parent.Op == expr.OpColumn {
			if built := columns[parent.Column]; built.Op == expr.OpCall && built.Name == "named_struct" {
				return built.Args[2*i+1]
			}
		}
		return nil
	})
}

// pushFilter adds a conjunct to a pipeline. One that tests only group keys goes
// below the aggregate, where it may spare the reading of files.
func (p *planner) pushFilter(pipeline *exec.Pipeline, conjunct *expr.Expr) {
	aggregate, ok := pipeline.Source.(*exec.Aggregate)
	if !ok || expr.CanFail(conjunct) || !onKeysAlone(aggregate, conjunct) {
		pipeline.Filter = append(pipeline.Filter, conjunct)
		return
	}
	for _, part := range expr.Conjuncts(p.inline(conjunct, aggregate.Sets[0])) {
		p.pushFilter(&aggregate.Input, part)
	}
}

func onKeysAlone(aggregate *exec.Aggregate, e *expr.Expr) bool {
	columns, keys := expr.Columns(e), aggregate.Sets[0]
	for _, i := range columns {
		// One group holds both 0.0 and -0.0, which a condition can tell apart.
		if i >= len(keys) || holdsFloat(keys[i].Type) {
			return false
		}
	}
	return len(columns) > 0
}

func holdsFloat(t *vector.Type) bool {
	return t.IsFloat() || slices.ContainsFunc(t.Fields, func(f vector.Field) bool { return holdsFloat(f.Type) })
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
