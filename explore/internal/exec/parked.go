package exec

import "context"

// parkedBytes is the size from which a task's groups wait on its node for the next task, rather than go anywhere.
const parkedBytes = 128 << 10

// takeGrouper returns groups that an earlier task has parked, or else none. The caller closes their account or parks them.
func (t *task) takeGrouper() *grouper {
	if g := t.unpark(); g != nil {
		return g
	}
	return &grouper{partial: newPartial(t.node, t.request, t.node.env.Budget.NewAccount())}
}

func (t *task) unpark() *grouper {
	js := &t.node.jobs
	js.mu.Lock()
	defer js.mu.Unlock()
	j := js.open[t.job]
	if j == nil || len(j.parked) == 0 {
		return nil
	}
	g := j.parked[len(j.parked)-1]
	j.parked = j.parked[:len(j.parked)-1]
	return g
}

// park reports whether the job is still there to take the groups.
func (t *task) park(g *grouper) bool {
	js := &t.node.jobs
	j := js.get(t.job, t.node)
	js.mu.Lock()
	defer js.mu.Unlock()
	if j == nil || js.open[t.job] != j {
		return false
	}
	j.parked = append(j.parked, g)
	return true
}

// handOver passes on the parked groups, once no task is left to add to them.
func (t *task) handOver(ctx context.Context) error {
	g := t.unpark()
	if g == nil {
		return nil
	}
	defer g.memory.Close()
	for other := t.unpark(); other != nil; other = t.unpark() {
		if err := g.absorb(ctx, other.partial); err != nil {
			return err
		}
	}
	return t.passOn(ctx, g.partial)
}

// absorb takes in other groups if both are few, and otherwise sends those to their owners. It closes their account.
func (p *partial) absorb(ctx context.Context, other *partial) error {
	defer other.memory.Close()
	if p.isMany() || other.isMany() {
		p.exchanged = true
		return other.flush(ctx)
	}
	p.exchanged = p.exchanged || other.exchanged
	p.table.merge(&p.scratch, other.table.states())
	return p.hold()
}
