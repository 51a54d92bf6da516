package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// sharing finds the nodes that must be computed only once, although WITH or a subquery uses them
// several times: a limit, a window or a numbering over rows in no fixed order could come out differently.
type sharing struct {
	usedTwice map[node]bool
	lowered   map[node]*exec.Shared
	// sources has each before those that read it, and used the columns that are read of it.
	sources []*exec.Shared
	used    map[*exec.Shared][]int
}

func (p *planner) findShared(root node) {
	p.sharing = sharing{usedTwice: map[node]bool{}, lowered: map[node]*exec.Shared{}, used: map[*exec.Shared][]int{}}
	var visit func(n node)
	visit = func(n node) {
		twice, seen := p.usedTwice[n]
		if !twice {
			p.usedTwice[n] = seen
			for _, input := range p.factsOf(n).inputs {
				visit(input)
			}
		}
	}
	visit(root)
}

func (p *planner) mustShare(n node) bool {
	switch n.(type) {
	case *limitNode, *windowNode, *numberNode:
		return p.usedTwice[n] && p.factsOf(p.factsOf(n).inputs[0]).shuffled
	}
	return false
}

func (p *planner) lowerShared(n node) *exec.Query {
	if len(p.factsOf(n).before) > 0 {
		p.refuse(p.everywhere(), "using twice a limit, a window or rand() over a recursion's own rows")
	}
	if p.lowered[n] == nil {
		q := p.lowerOnce(n)
		if q.Limit != exec.NoLimit || q.Offset > 0 || len(q.Order) > 0 {
			q = stageOver(q, labels(q.Outputs))
		}
		p.lowered[n] = &exec.Shared{Input: q}
		p.sources = append(p.sources, p.lowered[n])
	}
	return stageOver(p.lowered[n], labels(p.lowered[n].Input.Outputs))
}

// finishShared follows once all readers are finished. Columns that none of them reads keep their places.
func (f *finisher) finishShared() {
	for _, shared := range slices.Backward(f.sources) {
		for i, output := range shared.Input.Outputs {
			if !slices.Contains(f.used[shared], i) {
				shared.Input.Outputs[i] = expr.Literal(vector.NullOf(output.Type))
			}
		}
		f.finishQuery(shared.Input)
	}
}
