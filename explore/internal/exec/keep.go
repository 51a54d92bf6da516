package exec

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
)

const (
	mostPartitions = 4096
	// leastPartBytes is the size below which a part costs more to keep track of than to read.
	leastPartBytes = 16 << 10
)

// scatter says how rows are divided among partitions, each of which one worker owns.
type scatter struct {
	// partitions is 0 if the rows stay where they are made.
	partitions int
	// bundle, if not 0, is how many neighbouring partitions are kept as one.
	bundle int
	// Rows go by the hash of keys over the stored columns, or else by their leading columns: partition
	// i has those after bound i, up to and including the next. Earlier ones are dropped.
	keys   []*expr.Expr
	bounds *vector.Batch
}

// partitionsFor is into how many partitions rows of some size are divided, so that a task can gather one.
func (n *Node) partitionsFor(bytes int64) int {
	return int(min(max(2*bytes/n.taskBytes()+1, int64(2*n.workers)), mostPartitions))
}

// keeping is what to store of some flows.
type keeping struct {
	outputs []*expr.Expr
	scatter scatter
	order   []SortKey // of the bounds
	// limit, if not 0, is how many leading rows are enough.
	limit int64
	// step is what the work counts towards.
	step Source
}

// fill makes the rows of some flows the relation's, and returns its splits by partition. They keep their order.
func (r *relation) fill(ctx context.Context, from flows, k keeping) ([][]split, error) {
	r.spread = true
	if k.limit == 0 {
		k.limit = math.MaxInt64
	}
	var mu sync.Mutex
	byTask := map[int][]part{}
	var leading int
	var leadingRows int64
	t := &tasks{like: request{op: opKeep, job: r.job, take: k.limit, scatter: k.scatter}, consumer: k.step}
	t.like.outputs, t.like.order = k.outputs, k.order
	t.done = func(_ context.Context, number int, p *reply) (bool, error) {
		mu.Lock()
		defer mu.Unlock()
		byTask[number] = append([]part{}, p.parts...)
		for ; byTask[leading] != nil; leading++ {
			for _, kept := range byTask[leading] {
				leadingRows += int64(kept.rows)
			}
		}
		return leadingRows < k.limit, nil
	}
	err := from(func(f flow) error {
		if err := t.run(ctx, f, f.shares); err != nil || leadingRows < k.limit {
			return err
		}
		return errEnough
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	splits := make([][]split, max(k.scatter.partitions, 1))
	for number := range leading {
		for _, kept := range byTask[number] {
			splits[kept.partition] = append(splits[kept.partition], r.addStored(kept))
			r.meter.addStep(k.step, stepReport{spilled: kept.spilled})
		}
	}
	return splits, nil
}

// hold stores the rows of some flows as a new relation, which the caller closes.
func (x runner) hold(ctx context.Context, from flows, k keeping) (*relation, [][]split, error) {
	// A task's buffer has room for few partitions, so many are reached in two rounds.
	if by := k.scatter; by.bundle == 0 && by.partitions > max(int(x.node.taskBytes()/2/leastPartBytes), 16) {
		k.scatter.bundle = int(math.Sqrt(float64(by.partitions)))
		bundled, splits, err := x.hold(ctx, from, k)
		if err != nil {
			return nil, nil, err
		}
		defer bundled.close()
		k.outputs, k.scatter.bundle = columnsOf(bundled.types()), 1
		bundled.inTasks(splits)
		from = bundled.flows
	}
	r := x.newRelation(typesOf(k.outputs))
	splits, err := r.fill(ctx, from, k)
	if err != nil {
		r.close()
		return nil, nil, err
	}
	return r, splits, nil
}

// scattered divides a stored relation by hash. It closes the relation.
func (r *relation) scattered(ctx context.Context, by scatter, step Source) (*relation, [][]split, error) {
	defer r.close()
	return r.hold(ctx, r.flows, keeping{outputs: columnsOf(r.types()), scatter: by, step: step})
}

// keeper buffers a task's rows by partition.
type keeper struct {
	*task
	buffers []*vector.Batch
	size    int64
	rows    [][]int32
	scratch groupScratch
}

// keep stores a task's rows, on this node or on the owners of their partitions.
func (t *task) keep(ctx context.Context) error {
	partitions := max(t.scatter.partitions, 1)
	k := &keeper{task: t, buffers: make([]*vector.Batch, partitions), rows: make([][]int32, partitions)}
	most := t.node.partBytes()
	if partitions > 1 {
		most = min(t.node.taskBytes()/2, most*int64(partitions))
	}
	var count int64
	program := expr.Compile(t.scatter.keys...)
	err := t.results(ctx, t.outputs)(func(values *vector.Batch) error {
		keys, err := program.Eval(values)
		if err != nil {
			return err
		}
		var hashes []uint64
		if len(keys) > 0 {
			hashes = k.scratch.rows(k.scratch.flatten(keys), values.Len)
		}
		err = inRuns(values, most, func(rows []int32, size int64) error {
			// Even rows without columns take some room, so that a part's rows can be counted in 32 bits.
			k.size += max(size, int64(len(rows)))
			if err := t.memory.Hold(2 * k.size); err != nil {
				return fmt.Errorf("holding the rows of a step went %w", err)
			}
			if k.add(values, rows, hashes); k.size < most {
				return nil
			}
			return k.flush(ctx)
		})
		if count += int64(values.Len); err == nil && count >= t.take {
			return errEnough
		}
		return err
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	return k.flush(ctx)
}

func (k *keeper) add(values *vector.Batch, rows []int32, hashes []uint64) {
	if k.scatter.partitions == 0 {
		k.buffer(0, values).AppendRange(values, int(rows[0]), int(rows[0])+len(rows))
		return
	}
	order, bounds := newOrdering(k.order, false), k.scatter.bounds
	for _, row := range rows {
		var partition int
		if bounds == nil {
			partition = int(hashes[row] >> 32 * uint64(k.scatter.partitions) >> 32)
		} else {
			partition = sort.Search(bounds.Len, func(i int) bool { return order.compare(0, values, int(row), bounds, i) <= 0 }) - 1
		}
		if partition >= 0 {
			partition /= max(k.scatter.bundle, 1)
			k.rows[partition] = append(k.rows[partition], row)
		}
	}
	for partition, taken := range k.rows {
		if len(taken) > 0 {
			k.buffer(partition, values).AppendRows(values, taken)
			k.rows[partition] = taken[:0]
		}
	}
}

func (k *keeper) buffer(partition int, like *vector.Batch) *vector.Batch {
	if k.buffers[partition] == nil {
		k.buffers[partition] = vector.NewBatch(like.Types())
	}
	return k.buffers[partition]
}

func (k *keeper) flush(ctx context.Context) error {
	outgoing := make([][]part, k.node.workers+1)
	for partition, batch := range k.buffers {
		owner := k.node.id
		if k.scatter.partitions > 0 {
			owner = k.node.ownerOf(partition)
		}
		if batch != nil {
			outgoing[owner] = append(outgoing[owner], part{partition: partition, batch: batch})
		}
	}
	clear(k.buffers)
	k.size = 0
	err := pace.Parallel(ctx, len(outgoing), len(outgoing), func(ctx context.Context, owner int) error {
		if len(outgoing[owner]) == 0 {
			return nil
		}
		p, err := k.node.call(ctx, owner, &request{op: opReceive, job: k.job, parts: outgoing[owner]})
		outgoing[owner] = p.parts
		return err
	})
	k.reply.parts = append(k.reply.parts, slices.Concat(outgoing...)...)
	return err
}

func (n *Node) ownerOf(partition int) int { return 1 + partition%n.workers }
