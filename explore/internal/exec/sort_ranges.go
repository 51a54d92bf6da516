package exec

import (
	"context"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// More samples for each range keep it closer to the size that it is meant to have.
const fewestSamples, mostSamples = 3, 64

// streamRanges emits up to take rows after a key, as keys, position and carried
// columns. A sample gives bounds, one pass divides the rows into ranges, which
// may spill, and the workers then sort a few ranges at a time.
func (s *sortedRows) streamRanges(
	ctx context.Context, after *vector.Batch, left, take, keyBytes, rowBytes int64, carried []*expr.Expr, emit emitter,
) error {
	r, keys := s.cursor.relation, s.cursor.query.Order
	ranges := r.node.partitionsFor(left * (rowBytes + sortBytesPerRow))
	room := int(r.node.env.Budget.Limit() / 10 / (keyBytes + sortBytesPerRow))
	samplesPerRange := min(max(room/ranges, fewestSamples), mostSamples)
	drawn, err := s.draw(ctx, after, nil, left, int64(min(ranges*samplesPerRange, room)))
	if err != nil {
		return err
	}
	bounds := vector.NewBatch(after.Types())
	bounds.AppendRange(after, 0, 1)
	for i := samplesPerRange; i < drawn.keys.Len; i += samplesPerRange {
		bounds.AppendRange(drawn.keys, i, i+1)
	}

	inputs := slices.Concat(KeyExprs(keys), carried)
	outputs := slices.Insert(columnsOf(typesOf(inputs)), len(keys), expr.Column(len(inputs), "", bigintType))
	numbered := flow{r, []*stage{{inputs: inputs, operator: &numberOperator{positions: true}}}}
	divided, splits, err := r.hold(ctx, func(consume func(flow) error) error { return consume(numbered) },
		keeping{outputs: outputs, scatter: scatter{partitions: bounds.Len, bounds: bounds}, order: keys, step: s.cursor.query})
	if err != nil {
		return err
	}
	defer divided.close()

	columns := columnsOf(divided.types())
	sorter := &sortOperator{order: append(slices.Clone(keys), SortKey{})}
	for i := range sorter.order {
		sorter.order[i].Expr = columns[i]
	}
	for wave := range slices.Chunk(splits, r.node.workers) {
		sorting := divided.inTasks(wave).then(&stage{inputs: columns, operator: sorter})
		sorted, parts, err := r.hold(ctx, func(consume func(flow) error) error { return consume(sorting) }, keeping{outputs: columns, step: s.cursor.query})
		if err != nil {
			return err
		}
		for i := 0; i < len(parts[0]) && take > 0 && err == nil; i++ {
			var batch *vector.Batch
			if batch, err = r.node.stored(ctx, sorted.job, parts[0][i], sorted.memory); err == nil {
				batch = Leading(batch, take)
				take, err = take-int64(batch.Len), emit(batch)
			}
		}
		if sorted.close(); err != nil || take == 0 {
			return err
		}
	}
	return nil
}
