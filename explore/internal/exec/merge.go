package exec

import (
	"context"
	"maps"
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
			return groupingError(j.explain(err))
		}
		table.merge(&scratch, p.batch)
		t.memory.Close()
		j.memory.Release(before)
		if err := j.reserve(table.memory()); err != nil {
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
		if spilled := j.overflow[partition]; spilled != nil {
			err = t.finishSpilled(ctx, j, partition, table.states(), 0, 0)
			j.memory.Release(table.memory())
		} else {
			j.memory.Release(table.memory())
			err = t.finishTable(ctx, j, partition, table)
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

func (t *task) finishTable(ctx context.Context, j *job, partition int, table *groupTable) error {
	if err := pace.Check(ctx); err != nil || table.len() == 0 {
		return err
	}
	batch, err := table.finish()
	if err != nil {
		return err
	}
	kept, err := j.put(ctx, batch)
	kept.partition = partition
	t.reply.parts = append(t.reply.parts, kept)
	return err
}

// finishSpilled merges those of a partition's groups whose hash goes on with the given bits.
// If they are too many for one table, it starts again on each quarter of them.
func (t *task) finishSpilled(ctx context.Context, j *job, partition int, unspilled *vector.Batch, bits, prefix uint64) error {
	const stepBits, mostBits = 2, 16
	table, reading := newGroupTable(&t.fragment), t.node.env.Budget.NewAccount()
	defer reading.Close()
	defer t.memory.Close()
	var scratch groupScratch
	var rows []int32
	for i := -1; i < len(j.overflow[partition]); i++ {
		states, err := unspilled, pace.Check(ctx)
		if i >= 0 && err == nil {
			states, err = j.get(j.overflow[partition][i].index, reading)
		}
		if err != nil {
			return err
		}
		if bits > 0 {
			rows = rows[:0]
			for row, hash := range scratch.rows(states.Columns[:len(t.sets[0])], states.Len) {
				if hash<<partitionBits>>(64-bits) == prefix {
					rows = append(rows, int32(row))
				}
			}
			picked := vector.NewBatch(states.Types())
			picked.AppendRows(states, rows)
			states = picked
		}
		if table.memory() > t.node.taskBytes() && table.len() > 1 && bits < mostBits {
			table = nil
			t.memory.Close()
			reading.Close()
			for next := prefix << stepBits; next < (prefix+1)<<stepBits && err == nil; next++ {
				err = t.finishSpilled(ctx, j, partition, unspilled, bits+stepBits, next)
			}
			return err
		}
		if err := t.memory.Hold(2 * (table.memory() + states.Memory())); err != nil {
			return groupingError(err)
		}
		table.merge(&scratch, states)
	}
	return t.finishTable(ctx, j, partition, table)
}
