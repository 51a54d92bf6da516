package exec

import (
	"context"
	"maps"
	"slices"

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

func (p *partial) full() bool {
	return len(p.shape.sets[0]) > 0 &&
		(p.table.len() >= p.node.sizes.PartialGroups || p.table.memory() > min(8<<20, p.node.env.Budget.Limit()/64))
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
			outgoing[owner] = append(outgoing[owner], part{partition, batch.Len, batch})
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

// merge is the receiving end of flush.
func (t *task) merge(ctx context.Context) error {
	j, err := t.node.jobs.lock(t.job, t.node.env.Budget)
	if err != nil {
		return err
	}
	defer j.mu.Unlock()
	var scratch groupScratch
	for _, p := range t.parts {
		if err := pace.Check(ctx); err != nil {
			return err
		}
		table, before := j.groups[p.partition], int64(0)
		if table == nil {
			table = newGroupTable(&t.fragment)
			j.groups[p.partition] = table
		} else {
			before = table.memory()
		}
		// While it grows, a table can briefly take three times its size.
		if err := t.memory.Hold(2 * (before + p.batch.Memory())); err != nil {
			return groupingError(err)
		}
		table.merge(&scratch, p.batch)
		t.memory.Close()
		j.memory.Release(before)
		if err := j.memory.Reserve(table.memory()); err != nil {
			return groupingError(err)
		}
	}
	return nil
}

// finish turns a node's groups into rows. They stay there unless they are few.
func (t *task) finish(ctx context.Context) error {
	j, err := t.node.jobs.lock(t.job, t.node.env.Budget)
	if err != nil {
		return err
	}
	defer j.mu.Unlock()
	var size int64
	for _, partition := range slices.Sorted(maps.Keys(j.groups)) {
		if err := pace.Check(ctx); err != nil {
			return err
		}
		table := j.groups[partition]
		before := table.memory()
		batch, err := table.finish()
		if err != nil {
			return err
		}
		delete(j.groups, partition)
		j.memory.Release(before)
		if err := j.memory.Reserve(batch.Memory()); err != nil {
			return groupingError(err)
		}
		j.parts[partition], size = batch, size+batch.Memory()
		t.reply.parts = append(t.reply.parts, part{partition: partition, rows: batch.Len})
	}
	if size <= t.bytes {
		for i := range t.reply.parts {
			t.reply.parts[i].batch = j.parts[t.reply.parts[i].partition]
		}
		clear(j.parts)
		j.memory.Close()
	}
	return nil
}
