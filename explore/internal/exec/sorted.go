package exec

import (
	"context"
	"math"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/turn"
)

// sortedRows serves a cursor with an order. To show some rows, nothing is sorted whole: each
// pass finds the rows between two keys, in memory that does not grow with the table.
type sortedRows struct {
	cursor *Cursor
	memory *memory.Account

	turn     turn.Lock // guards what follows
	windows  []*window
	overview *sample
}

func (s *sortedRows) stream(ctx context.Context, from, to int64, outputs []*expr.Expr, emit func(*vector.Batch) error) error {
	if known, all := s.cursor.counts.known(); all {
		to = min(to, known)
	}
	// A few rows are found by their keys and then fetched. For many, fetching
	// would read every page again and again, so the passes carry the columns.
	if to-from > s.cursor.node.sizes.SortRows/16 {
		return s.streamCarrying(ctx, from, to, outputs, emit)
	}
	var positions []int64
	for from < to {
		w, err := s.windowAt(ctx, from, to)
		if err != nil {
			return err
		}
		if w == nil {
			break
		}
		end := min(to, w.end())
		positions = append(positions, vector.Values[int64](w.keys.Columns[len(s.cursor.query.Order)])[from-w.first:end-w.first]...)
		if from = end; w.last {
			to = min(to, w.end())
		}
	}
	if len(positions) == 0 {
		return nil
	}
	batch, err := s.fetchPositions(ctx, positions, outputs)
	if err != nil {
		return err
	}
	return emit(batch)
}

// fetchPositions returns the rows at the given positions, in that order.
func (s *sortedRows) fetchPositions(ctx context.Context, positions []int64, outputs []*expr.Expr) (*vector.Batch, error) {
	r, sorted := s.cursor.relation, slices.Sorted(slices.Values(positions))
	var shares []*share
	var wanted [][]int64
	rest := sorted
	for _, share := range r.shares {
		if n, _ := slices.BinarySearch(rest, share.splits[len(share.splits)-1].end()); n > 0 {
			shares, wanted, rest = append(shares, share), append(wanted, rest[:n]), rest[n:]
		}
	}
	account := r.node.env.Budget.NewAccount()
	defer account.Close()
	pieces, pass := make([][]*vector.Batch, len(shares)), r.node.lastID.Add(1)
	err := r.each(ctx, shares, func(ctx context.Context, node, i int) (bool, error) {
		for rest := wanted[i]; len(rest) > 0; {
			q := r.request(opFetch, pass, shares[i])
			q.filter, q.outputs, q.positions, q.take, q.bytes = nil, outputs, rest, int64(len(rest)), r.node.pieceBytes()
			p, err := r.call(ctx, node, q)
			if err == nil {
				err = sortingError(account.Reserve(3 * p.batch.Memory()))
			}
			if err != nil {
				return false, err
			}
			pieces[i], rest = append(pieces[i], p.batch), rest[p.batch.Len:]
		}
		return true, nil
	})
	if err != nil {
		return nil, err
	}
	all, ordered := vector.NewBatch(typesOf(outputs)), vector.NewBatch(typesOf(outputs))
	for _, piece := range slices.Concat(pieces...) {
		all.AppendRange(piece, 0, piece.Len)
	}
	rows := make([]int32, len(positions))
	for i, position := range positions {
		at, _ := slices.BinarySearch(sorted, position)
		rows[i] = int32(at)
	}
	ordered.AppendRows(all, rows)
	return ordered, nil
}

// fewPasses is how many more passes cost less than dividing all the rows into ranges.
const fewPasses = 2

// streamCarrying emits as many rows in each pass as the budget holds. If that would
// take many passes and rows can spill, streamRanges does the rest.
func (s *sortedRows) streamCarrying(ctx context.Context, from, to int64, outputs []*expr.Expr, emit func(*vector.Batch) error) error {
	var after *vector.Batch
	if from > 0 {
		w, err := s.windowAt(ctx, from-1, from)
		if w == nil || err != nil {
			return err
		}
		after = s.order(false).keyRow(w.keys, int(from-1-w.first))
	}
	// Outputs are computed last, since they may fail on rows that a later one displaces.
	r, columns := s.cursor.relation, expr.Columns(outputs...)
	carried := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		carried[i] = expr.Column(column, "", r.base.columns[column].Type)
	}
	account := r.node.env.Budget.NewAccount()
	defer account.Close()
	project := func(rows *vector.Batch) error {
		input := &vector.Batch{Columns: make([]*vector.Vector, len(r.base.columns))}
		for i, column := range columns {
			input.Columns[column] = rows.Columns[len(rows.Columns)-len(columns)+i]
		}
		return eachBlock(ctx, input, rows.Len, outputs, func(values *vector.Batch) error {
			out := vector.NewBatch(typesOf(outputs))
			out.AppendRange(values, 0, values.Len)
			return emit(out)
		})
	}
	for more, divides := true, true; more && from < to; {
		best, err := s.top(ctx, account, topQuery{after: after, take: to - from, carried: carried})
		if err != nil || best.rows == nil {
			return err
		}
		if err := project(best.rows); err != nil {
			return err
		}
		held := int64(best.rows.Len)
		if from, after, more = from+held, best.high(), best.cutoff != nil; !more || !divides || to-from <= fewPasses*held {
			continue
		}
		keyBytes, rowBytes := flatSize(best.rows.Columns[:len(best.order)], ascending[:1]), best.rows.Memory()/held
		best.rows = nil
		account.Close()
		if err := s.cursor.countUpTo(ctx, math.MaxInt64); err != nil {
			return err
		}
		total, _ := s.cursor.counts.known()
		if divides = total-from > fewPasses*held && r.node.canSpill(ctx); divides {
			return s.streamRanges(ctx, after, total-from, to-from, keyBytes, rowBytes, carried, project)
		}
	}
	return nil
}

func (s *sortedRows) order(reverse bool) ordering { return newOrdering(s.cursor.query.Order, reverse) }
