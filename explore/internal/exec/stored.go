package exec

import (
	"context"
	"fmt"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scratch"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// storedPart is rows that a job holds: a batch, or its encoding in the job's file.
type storedPart struct {
	batch        *vector.Batch
	offset, size int64
}

// taskBytes is what one task may gather. All at once take an eighth of the
// budget, which leaves room for buffers to grow and for sorting.
func (n *Node) taskBytes() int64 { return n.env.Budget.Limit() / int64(8*n.sharers) }

// partBytes caps a stored part, which is read whole.
func (n *Node) partBytes() int64 { return min(n.sizes.PieceBytes/8, n.taskBytes()/4) }

// crowded reports whether what lasts beyond a task should go to a file rather than take that much more memory.
func (n *Node) crowded(bytes int64) bool {
	return n.sizes.AlwaysSpill || n.env.Budget.Reserved()+bytes > n.env.Budget.Limit()/3
}

// canSpill tries whether this node has temporary storage.
func (n *Node) canSpill(ctx context.Context) bool {
	file, err := n.env.Temporary(ctx)
	return err == nil && file.Close() == nil
}

// canSpill opens the job's file, if that is possible.
func (j *job) canSpill(ctx context.Context) bool {
	if j.file != nil || j.noFile {
		return j.file != nil
	}
	if file, err := j.node.env.Temporary(ctx); err == nil {
		j.file = file
	} else if ctx.Err() == nil {
		j.noFile = true
		j.memory.CannotSpill(err)
	}
	return j.file != nil
}

// put keeps a flat batch, in memory while there is plenty.
func (j *job) put(ctx context.Context, batch *vector.Batch) (part, error) {
	if j.node.crowded(batch.Memory()) && j.canSpill(ctx) {
		return j.spill(batch)
	}
	if err := j.memory.Reserve(batch.Memory()); err != nil {
		return part{}, fmt.Errorf("holding the rows of a step went %w", err)
	}
	return j.add(storedPart{batch: batch}, batch), nil
}

func (j *job) spill(batch *vector.Batch) (part, error) {
	w := wire.Writer{Data: make([]byte, 0, batch.Memory()+1024)}
	batch.Encode(&w)
	if err := scratch.WriteFull(j.file, w.Data, j.fileSize); err != nil {
		return part{}, fmt.Errorf("rows that do not fit in memory could not be written to temporary storage: %w", err)
	}
	p := j.add(storedPart{offset: j.fileSize, size: int64(len(w.Data))}, batch)
	p.spilled = int64(len(w.Data))
	j.fileSize += p.spilled
	return p, nil
}

func (j *job) add(stored storedPart, batch *vector.Batch) part {
	j.parts = append(j.parts, stored)
	return part{node: j.node.id, index: len(j.parts) - 1, rows: batch.Len, bytes: batch.Memory()}
}

// get returns a part's rows. If they have to be read, the account holds their size.
func (j *job) get(index int, account *memory.Account) (*vector.Batch, error) {
	if index >= len(j.parts) {
		return nil, ErrClosed
	}
	p := j.parts[index]
	if p.batch != nil {
		return p.batch, nil
	}
	if err := account.Hold(p.size); err != nil {
		return nil, fmt.Errorf("reading spilled rows went %w", err)
	}
	r := &wire.Reader{Data: make([]byte, p.size)}
	if err := scratch.ReadFull(j.file, r.Data, p.offset); err != nil {
		return nil, fmt.Errorf("spilled rows could not be read back from temporary storage: %w", err)
	}
	batch := vector.DecodeBatch(r)
	return batch, r.Err
}

// store keeps rows on this node as a part of a job.
func (n *Node) store(ctx context.Context, id int64, batch *vector.Batch) (part, error) {
	j, err := n.lockJob(id)
	if err != nil {
		return part{}, err
	}
	defer j.mu.Unlock()
	return j.put(ctx, batch)
}

// stored returns the batch that a split without a file lies in, from whichever node has it.
func (n *Node) stored(ctx context.Context, id int64, s split, account *memory.Account) (*vector.Batch, error) {
	switch {
	case s.node == generated:
		column := new(vector.Vector).Alloc(bigintType, int(s.rows.End))
		for i, numbers := 0, vector.Values[int64](column); i < len(numbers); i++ {
			numbers[i] = s.base + int64(i)
		}
		return &vector.Batch{Len: column.Len, Columns: []*vector.Vector{column}}, account.Hold(column.Memory())
	case s.node != n.id:
		p, err := n.call(ctx, s.node, &request{op: opLend, input: id, splits: []split{s}})
		if err != nil {
			return nil, err
		}
		return p.batch, account.Hold(p.batch.Memory())
	}
	j, err := n.lockJob(id)
	if err != nil {
		return nil, err
	}
	defer j.mu.Unlock()
	return j.get(s.chunk, account)
}

// receive is the receiving end of a task that divides its rows among the workers.
func (t *task) receive(ctx context.Context) error {
	for _, sent := range t.parts {
		kept, err := t.node.store(ctx, t.job, sent.batch)
		if err != nil {
			return err
		}
		kept.partition = sent.partition
		t.reply.parts = append(t.reply.parts, kept)
	}
	return nil
}
