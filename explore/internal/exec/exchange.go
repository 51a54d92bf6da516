package exec

import (
	"context"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
)

// Groups are divided by the top bits of their hash. Many small tables grow in
// small steps, which matters where memory never shrinks.
const (
	partitionBits = 6
	partitions    = 1 << partitionBits
)

// partial is groups that other tasks may have too. When there are many, they
// are sent to the workers that own their hash partitions.
type partial struct {
	node      *Node
	job       int64
	shape     fragment
	memory    *memory.Account
	table     *groupTable
	scratch   groupScratch
	exchanged bool
}

func newPartial(node *Node, q *request, account *memory.Account) *partial {
	p := &partial{node: node, job: q.job, shape: fragment{sets: q.sets[:1], calls: q.calls}, memory: account}
	p.table = newGroupTable(&p.shape)
	return p
}

func (p *partial) full() bool   { return p.exceeds(p.node.sizes.PartialGroups) }
func (p *partial) fuller() bool { return p.exceeds(4 * p.node.sizes.PartialGroups) }

func (p *partial) exceeds(groups int) bool {
	return len(p.shape.sets[0]) > 0 && (p.table.len() >= groups || p.table.memory() > min(8<<20, p.node.env.Budget.Limit()/64))
}

// hold reserves for the table and for the copy that flush makes of it.
func (p *partial) hold() error { return groupingError(p.memory.Hold(2 * p.table.memory())) }

// flush sends all groups to their owners and waits until they are merged.
func (p *partial) flush(ctx context.Context) error {
	if err := p.hold(); err != nil || p.table.len() == 0 {
		return err
	}
	p.exchanged = true
	states := p.table.states()
	var rows [partitions][]int32
	for partition := range rows {
		rows[partition] = make([]int32, 0, states.Len/partitions*9/8+8)
	}
	for row, hash := range p.scratch.rows(p.table.index.keys.Columns, states.Len) {
		partition := hash >> (64 - partitionBits)
		rows[partition] = append(rows[partition], int32(row))
	}
	outgoing := make([][]part, p.node.workers)
	for partition, taken := range &rows {
		if len(taken) > 0 {
			batch := vector.NewBatch(states.Types())
			batch.AppendRows(states, taken)
			owner := partition % p.node.workers
			outgoing[owner] = append(outgoing[owner], part{partition: partition, batch: batch})
		}
	}
	p.table = newGroupTable(&p.shape)
	return pace.Parallel(ctx, len(outgoing), len(outgoing), func(ctx context.Context, i int) (err error) {
		if len(outgoing[i]) > 0 {
			_, err = p.node.call(ctx, i+1, &request{op: opMerge, job: p.job, fragment: p.shape, parts: outgoing[i]})
		}
		return err
	})
}
