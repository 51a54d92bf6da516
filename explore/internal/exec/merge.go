package exec

import (
	"cmp"
	"context"
	"maps"
	"math/bits"
	"slices"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
)

// merge is the receiving end of partial.flush. When memory is short, groups are spilled as they come and merged by finish.
func (t *task) merge(ctx context.Context) error {
	j, err := t.node.lockJob(t.job)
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
		growth := 2 * (before + p.batch.Memory())
		if t.node.crowded(growth) && j.canSpill(ctx) {
			spilled, err := j.spill(p.batch)
			if err != nil {
				return err
			}
			j.overflow[p.partition] = append(j.overflow[p.partition], spilled)
			continue
		}
		if err := t.memory.Hold(growth); err != nil {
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
	j, err := t.node.lockJob(t.job)
	if err != nil {
		return err
	}
	defer j.mu.Unlock()
	for _, partition := range slices.Sorted(maps.Keys(j.groups)) {
		table := j.groups[partition]
		delete(j.groups, partition)
		if j.memory.Release(table.memory()); j.overflow[partition] == nil {
			err = t.finishTable(ctx, j, table)
		} else if rest, failure := j.spill(table.states()); failure != nil {
			err = failure
		} else {
			err = t.finishSpilled(ctx, j, append(j.overflow[partition], rest), partitionBits)
		}
		if err != nil {
			return err
		}
	}
	var size int64
	for _, p := range t.reply.parts {
		size += p.bytes
	}
	if t.reply.count = j.fileSize; size <= t.bytes && j.fileSize == 0 {
		for i, p := range t.reply.parts {
			t.reply.parts[i].batch = j.parts[p.index].batch
		}
		j.parts = nil
		j.memory.Close()
	}
	return nil
}

func (t *task) finishTable(ctx context.Context, j *job, table *groupTable) error {
	if err := pace.Check(ctx); err != nil || table.len() == 0 {
		return err
	}
	batch, err := table.finish()
	if err != nil {
		return err
	}
	kept, err := j.put(ctx, batch)
	t.reply.parts = append(t.reply.parts, kept)
	return err
}

// finishSpilled merges parts whose hashes agree in their leading bits. If they have too many groups for one table, it divides them.
func (t *task) finishSpilled(ctx context.Context, j *job, parts []part, leadingBits int) error {
	const mostBits = 28
	table, reading := newGroupTable(&t.fragment), t.node.env.Budget.NewAccount()
	defer reading.Close()
	defer t.memory.Close()
	var scratch groupScratch
	for i, p := range parts {
		if table.memory() > t.node.taskBytes() && table.len() > 1 && leadingBits < mostBits {
			reading.Close()
			moreBits := min(bits.Len(uint(2*len(parts)/i)), partitionBits)
			pieces, err := t.divideSpilled(ctx, j, parts, leadingBits, moreBits)
			for i := 0; i < len(pieces) && err == nil; i++ {
				err = t.finishSpilled(ctx, j, pieces[i], leadingBits+moreBits)
			}
			return err
		}
		states, err := j.get(p.index, reading)
		if err == nil {
			err = cmp.Or(groupingError(t.memory.Hold(2*(table.memory()+states.Memory()))), pace.Check(ctx))
		}
		if err != nil {
			return err
		}
		table.merge(&scratch, states)
	}
	return t.finishTable(ctx, j, table)
}

// divideSpilled spills groups anew, by some more bits of their hashes.
func (t *task) divideSpilled(ctx context.Context, j *job, parts []part, leadingBits, moreBits int) ([][]part, error) {
	pieces, buffers, rows := make([][]part, 1<<moreBits), make([]*vector.Batch, 1<<moreBits), make([][]int32, 1<<moreBits)
	reading := t.node.env.Budget.NewAccount()
	defer reading.Close()
	var scratch groupScratch
	var size int64
	for i, p := range parts {
		states, err := j.get(p.index, reading)
		if size += p.spilled; err == nil {
			err = cmp.Or(groupingError(t.memory.Hold(2*size)), pace.Check(ctx))
		}
		if err != nil {
			return nil, err
		}
		for row, hash := range scratch.rows(states.Columns[:len(t.sets[0])], states.Len) {
			piece := hash << leadingBits >> (64 - moreBits)
			rows[piece] = append(rows[piece], int32(row))
		}
		full := size > t.node.taskBytes() || i == len(parts)-1
		for piece := range pieces {
			if buffers[piece] == nil {
				buffers[piece] = vector.NewBatch(states.Types())
			}
			buffers[piece].AppendRows(states, rows[piece])
			if rows[piece] = rows[piece][:0]; full && buffers[piece].Len > 0 {
				spilled, err := j.spill(buffers[piece])
				if err != nil {
					return nil, err
				}
				pieces[piece], buffers[piece], size = append(pieces[piece], spilled), nil, 0
			}
		}
	}
	return pieces, nil
}
