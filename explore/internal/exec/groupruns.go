package exec

import (
	"slices"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

const (
	// restingBlocks is how many blocks go unexamined after one whose runs were too short.
	restingBlocks = 15
	// leastRising is how many keys have to rise before it is more than chance.
	leastRising = 64
)

// runs finds neighbouring rows with equal keys, of which only the first has to be looked up.
type runs struct {
	resting int
	starts  []uint8 // by row
	heads   []int32
	taken   taker
	ids     []int32

	// highest is the greatest first key so far, if risen is set.
	highest int64
	risen   bool
}

// shorten returns the keys of each run's first row, or nil if that would not halve the rows.
func (r *runs) shorten(keys []*vector.Vector, n int) *vector.Batch {
	if r.resting--; r.resting >= 0 || n == 0 || slices.ContainsFunc(keys, func(key *vector.Vector) bool {
		return key.Form == vector.Flat && (!isRankable(key.Type) || key.MayHaveNulls())
	}) {
		return nil
	}
	r.starts = vector.Resized(r.starts, n)
	clear(r.starts)
	r.starts[0] = 1
	for _, key := range keys {
		switch {
		case key.Form == vector.Constant:
		case key.Form == vector.Dictionary:
			kernel.MarkChanges(r.starts, key.Codes)
		case key.Type.Storage() == vector.I32:
			kernel.MarkChanges(r.starts, vector.Values[int32](key))
		default:
			kernel.MarkChanges(r.starts, vector.Values[int64](key))
		}
	}
	if r.heads = kernel.SelectMarked(vector.Resized(r.heads, n), r.starts, nil); len(r.heads) > n/2 {
		r.resting = restingBlocks
		return nil
	}
	out := r.taken.start(len(keys), len(r.heads))
	for i, key := range keys {
		out.Columns[i] = key.Take(&r.taken.vectors[i], r.heads)
	}
	return out
}

// spread gives each row of the block that was shortened the group of its run.
func (r *runs) spread(groups []int32) []int32 {
	r.ids = vector.Resized(r.ids, len(r.starts))
	ids, run := r.ids, -1
	for row, start := range r.starts {
		run += int(start)
		ids[row] = groups[run]
	}
	return ids
}

// rises reports whether a key grows from row to row, and from all that did before. Such rows are seldom in any group yet.
func (r *runs) rises(key *vector.Vector) bool {
	switch {
	case key.Form != vector.Flat || key.Len == 0 || !isRankable(key.Type) || key.MayHaveNulls():
		return false
	case key.Type.Storage() == vector.I32:
		return risesFrom(r, vector.Values[int32](key))
	}
	return risesFrom(r, vector.Values[int64](key))
}

func risesFrom[T int32 | int64](r *runs, values []T) bool {
	last := int64(values[len(values)-1])
	if r.risen && (int64(values[0]) < r.highest || last == r.highest) {
		return false
	}
	for i := 1; i < len(values); i++ {
		if values[i] <= values[i-1] {
			return false
		}
	}
	r.highest, r.risen = last, true
	return true
}
