package plan

import "lakeglass/explore/internal/exec"

// Engine is what will run the plan. The zero value plans from row counts alone.
type Engine struct {
	Node *exec.Node
	// Cluster is nil if the session has none.
	Cluster Cluster
}

func (p *planner) physical(n node) *exec.Query {
	p.findShared(n)
	q := p.lower(n)
	f := &finisher{planner: p, estimates: &estimates{p, map[*exec.Query]estimate{}}, ordered: map[*exec.Join]bool{}}
	f.finishQuery(q)
	f.finishShared()
	return q
}
