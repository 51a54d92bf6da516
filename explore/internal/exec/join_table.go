package exec

import (
	"context"
	"fmt"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/memory"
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
	// keys is how many differ. They are numbered by their rank if that set has words, and otherwise by the index.
	keys   int
	ranked kernel.RankedSet
	index  groupIndex
	// The rows with key i are byKey[starts[i]:starts[i+1]]. Without starts, each key has one row.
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

// newJoinTable takes a padded batch. The account holds tableBytes for it, and is charged for any more.
func newJoinTable(ctx context.Context, batch *vector.Batch, keys []*expr.Expr, account *memory.Account) (*joinTable, error) {
	t := &joinTable{batch: batch, rows: batch.Len - 1}
	for _, column := range batch.Columns {
		t.noNulls = append(t.noNulls, column.Valid.Count(t.rows) == t.rows)
	}
	ids, err := t.rankKeys(ctx, keys, account)
	if ids == nil && err == nil {
		ids, err = t.hashKeys(ctx, keys)
	}
	if err != nil {
		return nil, err
	}
	if t.byKey = make([]int32, t.rows); t.keys == t.rows {
		for row, id := range ids {
			t.byKey[id] = int32(row)
		}
		return t, nil
	}
	starts := make([]int32, t.keys+2)
	for _, id := range ids {
		starts[id+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for row, id := range ids {
		t.byKey[starts[id+1]] = int32(row)
		starts[id+1]++
	}
	t.starts = starts
	return t, nil
}

// rankKeys numbers each row's key without hashing, if it is one integer and never NULL. Otherwise it returns nil.
func (t *joinTable) rankKeys(ctx context.Context, keys []*expr.Expr, account *memory.Account) ([]int32, error) {
	if len(keys) != 1 || !isRankable(keys[0].Type) || t.rows == 0 {
		return nil, nil
	}
	values := vector.New(keys[0].Type)
	err := eachBlock(ctx, t.batch, t.rows, keys, func(block *vector.Batch) error {
		values.AppendRange(block.Columns[0], 0, block.Len)
		values.Grow(t.rows)
		return nil
	})
	if err != nil || values.Valid.Count(t.rows) < t.rows {
		return nil, err
	}
	if t.ranked = rankedSetOf(values, account); t.ranked.Words == nil {
		return nil, nil
	}
	ids := make([]int32, t.rows)
	values.Valid, t.keys = nil, t.ranked.Len()
	ranksIn(t.ranked, ids, values)
	return ids, nil
}

func (t *joinTable) hashKeys(ctx context.Context, keys []*expr.Expr) ([]int32, error) {
	t.index.keys = vector.NewBatch(typesOf(keys))
	ids := make([]int32, 0, t.rows)
	var scratch groupScratch
	err := eachBlock(ctx, t.batch, t.rows, keys, func(block *vector.Batch) error {
		ids = append(ids, t.index.find(&scratch, block.Columns, block.Len)...)
		return nil
	})
	t.keys = t.index.keys.Len
	return ids, err
}

// rowsOf returns the rows that have a key.
func (t *joinTable) rowsOf(id int32) []int32 {
	if t.starts == nil {
		return t.byKey[id : id+1]
	}
	return t.byKey[t.starts[id]:t.starts[id+1]]
}

// lookUp returns the number of each of n rows' keys, or noMatch.
func (t *joinTable) lookUp(s *groupScratch, keys []*vector.Vector, n int) []int32 {
	if t.ranked.Words == nil {
		return t.index.lookUp(s, keys, n)
	}
	s.ids = vector.Resized(s.ids, n)
	ranksIn(t.ranked, s.ids, s.flatten(keys)[0])
	return s.ids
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
		return nil, ErrClosed
	}
	batch, err := j.borrow(ctx, id, 0, func(b *vector.Batch) int64 { return tableBytes(int64(b.Len), b.Memory()) })
	if err == nil {
		j.table, err = newJoinTable(ctx, batch, keys, j.memory)
	}
	return j.table, err
}

// borrow copies a part from the coordinator's job of the same id, and reserves what it will take here.
func (j *job) borrow(ctx context.Context, id int64, part int, size func(*vector.Batch) int64) (*vector.Batch, error) {
	p, err := j.node.call(ctx, coordinator, &request{op: opLend, input: id, splits: []split{{node: coordinator, chunk: part}}})
	if err == nil {
		err = joinError(j.memory.Reserve(size(p.batch)))
	}
	if err != nil {
		return nil, err
	}
	return p.batch, nil
}
