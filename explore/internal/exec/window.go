package exec

import (
	"context"
	"errors"
	"math"
	"sync"

	"lakeglass/explore/internal/vector"
)

const keptWindows = 6

// window is the keys and positions of consecutive rows of the order. It has at least one.
type window struct {
	first int64
	keys  *vector.Batch
	last  bool // known to reach the end of the rows
}

func (w *window) end() int64 { return w.first + int64(w.keys.Len) }

// windowAt returns a window that has the given row and, if it can, those up to
// to. It returns nil if there is no such row.
func (s *sortedRows) windowAt(ctx context.Context, row, to int64) (*window, error) {
	if err := s.turn.Take(ctx); err != nil {
		return nil, err
	}
	defer s.turn.Give()
	for {
		// before and after are the nearest windows on either side.
		var before, after *window
		for _, w := range s.windows {
			switch {
			case w.first <= row && row < w.end():
				return w, nil
			case w.end() <= row && (before == nil || w.end() > before.end() || w.last):
				before = w
			case w.first > row && (after == nil || w.first < after.first):
				after = w
			}
		}
		total, all := s.cursor.counts.known()
		if all && row >= total || before != nil && before.last {
			return nil, nil
		}
		w, err := s.findWindow(ctx, row, to, before, after)
		if w == nil || err != nil {
			return nil, err
		}
		if err := s.keep(w); err != nil {
			return nil, err
		}
	}
}

func (s *sortedRows) keep(w *window) error {
	s.windows = append(s.windows[max(0, len(s.windows)+1-keptWindows):], w)
	for {
		var size int64
		for _, w := range s.windows {
			size += w.keys.Memory()
		}
		if s.overview != nil {
			size += s.overview.keys.Memory()
		}
		if len(s.windows) == 1 || size <= s.memory.Budget().Limit()/8 {
			return s.memory.Hold(size)
		}
		s.windows = s.windows[1:]
	}
}

// findWindow returns a window that has the row or is nearer to it than any so
// far, or nil if the rows end before it. Near a known key that takes one pass.
func (s *sortedRows) findWindow(ctx context.Context, row, to int64, before, after *window) (*window, error) {
	c := s.cursor
	reach, margin := c.node.sizes.SortRows, c.node.sizes.SortRows/32
	account := c.node.env.Budget.NewAccount()
	defer account.Close()

	forward := topQuery{}
	var first int64
	if before != nil {
		first, forward.after = before.end(), s.order(false).keyRow(before.keys, before.keys.Len-1)
	}
	if row-first <= reach {
		forward.take = min(to+margin, c.stop()) - first
		best, err := s.top(ctx, account, forward)
		if err != nil || best.rows == nil || best.rows.Len == 0 {
			return nil, err
		}
		return &window{first: first, keys: best.rows, last: best.cutoff == nil}, nil
	}

	if err := c.countUpTo(ctx, math.MaxInt64); err != nil {
		return nil, err
	}
	total, _ := c.counts.known()
	if row >= total {
		return nil, nil
	}
	end, backward := total, topQuery{reverse: true}
	if after != nil {
		end, backward.after = after.first, s.order(false).keyRow(after.keys, 0)
	}
	if end-row > reach {
		return s.search(ctx, row, min(to, total), total)
	}
	backward.take = end - max(0, row-margin)
	best, err := s.top(ctx, account, backward)
	if err != nil {
		return nil, err
	}
	if best.rows == nil || best.rows.Len == 0 {
		return nil, errUnsteady
	}
	rows := make([]int32, best.rows.Len)
	for i := range rows {
		rows[i] = int32(len(rows) - 1 - i)
	}
	w := &window{first: end - int64(len(rows)), keys: vector.NewBatch(best.rows.Types()), last: end == total}
	w.keys.AppendRows(best.rows, rows)
	return w, nil
}

var errUnsteady = errors.New("two passes over the table disagree; its statistics may be damaged")

// sample is some of the rows after low, up to and including high, in order.
type sample struct {
	low, high   *vector.Batch
	first, rows int64 // the stretch that it was drawn from
	keys        *vector.Batch
}

// search closes in on a row far from any known key. A sample suggests two keys
// around it; a pass counts exactly the rows before and between them and samples
// the latter. Each round leaves about a sixtieth, until the sample is all of them.
func (s *sortedRows) search(ctx context.Context, row, to, total int64) (_ *window, err error) {
	size := s.cursor.node.sizes.SortRows
	if s.overview == nil {
		if s.overview, err = s.draw(ctx, nil, nil, total, size); err != nil {
			return nil, err
		}
	}
	current, deviations := s.overview, 3.0
	for int64(current.keys.Len) < current.rows {
		count := float64(current.keys.Len)
		perRow, spread := count/float64(current.rows), deviations*math.Sqrt(count)/2+1
		lowAt := int(math.Floor(float64(row-current.first)*perRow - spread))
		highAt := int(math.Ceil(float64(to-current.first)*perRow + spread))
		low, high := current.low, current.high
		if lowAt >= 0 {
			low = s.order(false).keyRow(current.keys, lowAt)
		}
		if highAt < current.keys.Len {
			high = s.order(false).keyRow(current.keys, highAt)
		}
		expected := float64(current.rows) * float64(min(highAt, current.keys.Len)-max(lowAt, -1)) / (count + 1)
		next, err := s.draw(ctx, low, high, int64(expected), size)
		switch covers := err == nil && next.first <= row && row < next.first+next.rows; {
		case err != nil:
			return nil, err
		case !covers && low == current.low && high == current.high:
			return nil, errUnsteady
		case !covers:
			deviations *= 4
		default:
			if next.rows > current.rows/2 {
				size *= 2
			}
			current, deviations = next, 3
		}
	}
	if row < current.first || row >= current.first+current.rows {
		return nil, errUnsteady
	}
	return &window{first: current.first, keys: current.keys, last: current.first+current.rows == total}, nil
}

// draw makes one pass, and keeps about size of the expected number of rows between the keys.
func (s *sortedRows) draw(ctx context.Context, low, high *vector.Batch, expected, size int64) (*sample, error) {
	r, drawn := s.cursor.relation, &sample{low: low, high: high}
	rate := uint64(math.MaxUint64)
	if expected > size {
		rate = rate / uint64(expected) * uint64(size)
	}
	all := &leaders{order: s.order(false), take: math.MaxInt64, bytes: math.MaxInt64 / 4, memory: r.node.env.Budget.NewAccount()}
	defer all.memory.Close()
	all.rows = vector.NewBatch(append(typesOf(KeyExprs(s.cursor.query.Order)), vector.Of(vector.Int64)))
	var mu sync.Mutex
	pass := r.node.lastID.Add(1)
	err := r.each(ctx, r.shares, func(ctx context.Context, node, i int) (bool, error) {
		q := r.request(opSample, pass, r.shares[i])
		q.order, q.low, q.high, q.rate = s.cursor.query.Order, low, high, rate
		p, err := r.call(ctx, node, q)
		if err != nil {
			return false, err
		}
		mu.Lock()
		defer mu.Unlock()
		drawn.first, drawn.rows = drawn.first+p.below, drawn.rows+p.count
		return true, all.add(ctx, p.batch)
	})
	if err == nil {
		err = all.settle(ctx)
	}
	if err != nil {
		return nil, err
	}
	drawn.keys = all.rows
	return drawn, nil
}
