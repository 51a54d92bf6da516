package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// nodeFacts is what is worked out once for each logical node, since trees share them.
type nodeFacts struct {
	columns []*expr.Expr
	// params lists the outer columns used anywhere in the node's tree.
	params []int
	inputs []node
	// before lists the recursions further out whose last round the tree reads.
	before []*beforeNode
	// shuffled is set if the order of the rows can differ from run to run.
	shuffled bool
}

func (p *planner) columnsOf(n node) []*expr.Expr { return slices.Clip(p.factsOf(n).columns) }
func (p *planner) widthOf(n node) int            { return len(p.factsOf(n).columns) }

func (p *planner) lastColumn(n node) (node, *expr.Expr) { return n, p.columnsOf(n)[p.widthOf(n)-1] }

func (p *planner) factsOf(n node) *nodeFacts {
	if p.facts[n] != nil {
		return p.facts[n]
	}
	f := &nodeFacts{}
	add := func(name string, t *vector.Type) { f.columns = append(f.columns, expr.Column(len(f.columns), name, t)) }
	addAll := func(exprs []*expr.Expr) {
		for _, e := range exprs {
			f.columns = append(f.columns, columnFor(len(f.columns), e))
		}
	}
	reads := func(input node, exprs ...*expr.Expr) []*expr.Expr {
		f.params, f.shuffled = append(f.params, p.factsOf(input).params...), f.shuffled || p.factsOf(input).shuffled
		f.inputs = append(f.inputs, input)
		for _, before := range p.factsOf(input).before {
			if !slices.Contains(f.before, before) {
				f.before = append(f.before, before)
			}
		}
		for _, column := range expr.Columns(exprs...) {
			if column < 0 {
				f.params = append(f.params, column)
			}
		}
		return p.columnsOf(input)
	}
	switch n := n.(type) {
	case *scanNode:
		addAll(p.lowerScan(n).Outputs)
		f.columns[len(f.columns)-1].Name = metadataColumn
	case *valuesNode:
		for i, t := range n.batch.Types() {
			add(n.names[i], t)
		}
	case *seriesNode:
		add("id", bigint)
	case *filterNode:
		f.columns = reads(n.input, n.condition)
	case *sortNode:
		f.columns = reads(n.input, exec.KeyExprs(n.keys)...)
	case *limitNode:
		f.columns = reads(n.input)
	case *projectNode:
		reads(n.input, n.outputs...)
		addAll(n.outputs)
	case *aggregateNode:
		exprs := slices.Clip(n.keys)
		addAll(n.keys)
		for _, call := range n.calls {
			exprs = append(exprs, call.args...)
			add(call.name, call.plain().Type())
		}
		reads(n.input, exprs...)
		f.shuffled = len(n.keys) > 0
	case *joinNode:
		f.columns, f.shuffled = reads(n.left, n.conditions...), true
		if right := reads(n.right); n.kind.Pairs() {
			addAll(right)
		} else if n.kind == exec.Mark {
			add("found", boolean)
		}
	case *unionNode:
		for _, input := range slices.Backward(n.inputs) {
			f.columns = slices.Clone(reads(input))
		}
		for i, name := range n.names {
			f.columns[i] = expr.Column(i, name, f.columns[i].Type)
		}
	case *expandNode:
		reads(n.input, slices.Concat(n.lists...)...)
		addAll(n.lists[0])
	case *generateNode:
		f.columns = reads(n.input, n.arg)
		add("pos", vector.Of(vector.Int32))
		add("col", exec.ElementType(n.arg.Type))
	case *beforeNode:
		f.columns, f.before, f.shuffled = n.columns, []*beforeNode{n}, true
	case *recursiveNode:
		reads(n.step)
		f.columns = reads(n.anchor)
		f.before = slices.DeleteFunc(f.before, func(before *beforeNode) bool { return before == n.before })
	case *numberNode:
		f.columns = reads(n.input)
		add("row", bigint)
	case *windowNode:
		f.columns = reads(n.input, slices.Concat(n.partitionBy, exec.KeyExprs(n.order), n.call.Args)...)
		f.shuffled = true
		add(n.name, n.result)
	}
	slices.Sort(f.params)
	f.params = slices.Compact(f.params)
	if p.facts == nil {
		p.facts = map[node]*nodeFacts{}
	}
	p.facts[n] = f
	return f
}
