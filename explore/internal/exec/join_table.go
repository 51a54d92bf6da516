package exec

import (
	"context"
	"fmt"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// joinBytesPerRow is about what a table takes for each row, beyond the row and its key.
const joinBytesPerRow = 40

// joinTable finds the rows of a join's build side by key. It does not change once it is made.
type joinTable struct {
	// batch ends in a row of NULLs, which stands in for a missing match.
	batch   *vector.Batch
	rows    int
	noNulls []bool // by column, leaving that row out
	index   groupIndex
	// The rows with key i are byKey[starts[i]:starts[i+1]].
	starts, byKey []int32
}

func joinError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("joining went %w", err)
}

// tableBytes is what to reserve for a table of some rows.
func tableBytes(rows, bytes int64) int64 { return bytes*3/2 + joinBytesPerRow*rows }

func padded(batch *vector.Batch) *vector.Batch {
	for _, column := range batch.Columns {
		column.AppendNulls(1)
	}
	batch.Len++
	return batch
}

// newJoinTable takes a padded batch.
func newJoinTable(ctx context.Context, batch *vector.Batch, keys []*expr.Expr) (*joinTable, error) {
	t := &joinTable{batch: batch, rows: batch.Len - 1, index: groupIndex{keys: vector.NewBatch(typesOf(keys))}}
	for _, column := range batch.Columns {
		t.noNulls = append(t.noNulls, column.Valid.Count(t.rows) == t.rows)
	}
	ids := make([]int32, 0, t.rows)
	var scratch groupScratch
	err := eachBlock(ctx, batch, t.rows, keys, func(block *vector.Batch) error {
		ids = append(ids, t.index.find(&scratch, block.Columns, block.Len)...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	t.starts, t.byKey = make([]int32, t.index.keys.Len+2), make([]int32, t.rows)
	for _, id := range ids {
		t.starts[id+2]++
	}
	for i := 2; i < len(t.starts); i++ {
		t.starts[i] += t.starts[i-1]
	}
	for row, id := range ids {
		t.byKey[t.starts[id+1]] = int32(row)
		t.starts[id+1]++
	}
	return t, nil
}

const noMatch = -1

// lookUp is find without adding: a key that is not there gets noMatch.
func (g *groupIndex) lookUp(s *groupScratch, keys []*vector.Vector, n int) []int32 {
	s.ids = vector.Resized(s.ids, n)
	ids := s.ids
	if g.keys.Len == 0 {
		for row := range ids {
			ids[row] = noMatch
		}
		return ids
	}
	keys = s.flatten(keys)
	hashes, slots := s.rows(keys, n), g.slots
	for row, hash := range hashes {
		_, slot := slotFor(slots, hash)
		ids[row] = int32(slot) - 1
	}
	s.doubtful = s.doubtful[:0]
	for i, key := range keys {
		s.doubtful = appendDiffering(s.doubtful, key, g.keys.Columns[i], ids)
	}
	for _, row := range s.doubtful {
		ids[row], _ = g.search(keys, row, hashes[row])
	}
	return ids
}

// sharedTable returns the table that the coordinator holds for a job. A node with memory of its own makes a copy, once.
func (n *Node) sharedTable(ctx context.Context, id int64, keys []*expr.Expr) (*joinTable, error) {
	if n.link == nil {
		n = n.siblings[coordinator]
	}
	j, err := n.lockJob(id)
	if err != nil {
		return nil, err
	}
	defer j.mu.Unlock()
	if j.table != nil {
		return j.table, nil
	}
	if n.id == coordinator {
		return nil, errClosed
	}
	batch, err := n.stored(ctx, id, split{node: coordinator}, j.memory)
	if err == nil {
		err = joinError(j.memory.Hold(tableBytes(int64(batch.Len), batch.Memory())))
	}
	if err == nil {
		j.table, err = newJoinTable(ctx, batch, keys)
	}
	return j.table, err
}
