package exec

import (
	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// accumulator is one aggregate's running state for every group. The result
// never depends on the order of add and merge, and so not on the number of workers.
type accumulator interface {
	grow(groups int)
	// add takes one value for each of the rows: flat, none NULL, and nil for a count.
	add(rows *groupedRows, values *vector.Vector)
	// states returns the state as columns, for merge on another node.
	states() []*vector.Vector
	// merge takes its states off the front of columns and returns the rest.
	merge(ids []int32, columns []*vector.Vector) []*vector.Vector
	finish() (*vector.Vector, error)
	memory() int64
}

func newAccumulator(call Call) accumulator {
	if edition.Full {
		if a := newFullAccumulator(call); a != nil {
			return a
		}
	}
	switch {
	case call.Function == Count:
		return &counter{}
	case call.Function == Min || call.Function == Max:
		return &extreme{t: call.Type(), largest: call.Function == Max}
	case call.Arg.Type.IsFloat():
		return &floatSum{average: call.Function == Avg}
	}
	return &exactSum{call: call}
}

// newFullAccumulator returns nil for the aggregates that the lean build has too.
func newFullAccumulator(call Call) accumulator {
	if call.measuresIntervals() {
		return newOfIntervals(call)
	}
	switch call.Function {
	case BitAnd, BitOr, BitXor:
		return &bitwise{call: call}
	case Statistic:
		return newMoments(call)
	case ApproxDistinct:
		return &hyperLogLog{precision: call.Size}
	case Percentile, PercentileDisc:
		return &percentiles{call: call}
	case Pick:
		return &picker{order: call.ordering(), kept: vector.New(call.Arg.Type)}
	case Collect, ListAgg, Mode:
		return newCollector(call)
	}
	return nil
}

// groupedRows is the group of each row of a batch.
type groupedRows struct {
	ids     []int32
	groups  int
	counted bool
	counts  [kernel.FewGroups]int64
}

func (g *groupedRows) set(ids []int32, groups int) { g.ids, g.groups, g.counted = ids, groups, false }

// addCounts adds each group's number of rows. With few groups, they are counted once for all aggregates.
func (g *groupedRows) addCounts(counts []int64) {
	switch {
	case g.groups == 1:
		counts[0] += int64(len(g.ids))
	case g.groups > kernel.FewGroups:
		kernel.CountByGroups(counts, g.ids)
	default:
		if !g.counted {
			g.counted = true
			clear(g.counts[:])
			kernel.CountByFewGroups(&g.counts, g.ids)
		}
		for id := range g.groups {
			counts[id] += g.counts[id]
		}
	}
}

// groupTable is groups and their aggregates.
type groupTable struct {
	index        groupIndex
	calls        []Call
	accumulators []accumulator
}

func newGroupTable(f *fragment) *groupTable {
	t := &groupTable{index: groupIndex{keys: vector.NewBatch(typesOf(f.sets[0]))}, calls: f.calls}
	for _, call := range f.calls {
		t.accumulators = append(t.accumulators, newAccumulator(call))
	}
	if len(f.sets[0]) == 0 {
		t.index.keys.Len = 1
		t.grow()
	}
	return t
}

func (t *groupTable) len() int { return t.index.keys.Len }

func (t *groupTable) grow() {
	for _, a := range t.accumulators {
		a.grow(t.len())
	}
}

func (t *groupTable) memory() int64 {
	size := t.index.memory()
	for _, a := range t.accumulators {
		size += a.memory()
	}
	return size
}

// states returns the keys followed by every aggregate's state. It points into the table.
func (t *groupTable) states() *vector.Batch {
	batch := &vector.Batch{Len: t.len(), Columns: append([]*vector.Vector(nil), t.index.keys.Columns...)}
	for _, a := range t.accumulators {
		batch.Columns = append(batch.Columns, a.states()...)
	}
	return batch
}

// merge takes what states returned.
func (t *groupTable) merge(scratch *groupScratch, batch *vector.Batch) {
	keys := len(t.index.keys.Columns)
	var ids []int32
	if keys > 0 {
		ids = t.index.find(scratch, batch.Columns[:keys], batch.Len)
	} else {
		ids = make([]int32, batch.Len)
	}
	t.grow()
	columns := batch.Columns[keys:]
	for _, a := range t.accumulators {
		columns = a.merge(ids, columns)
	}
}

// finish returns the keys followed by the results. The table is of no use afterwards.
func (t *groupTable) finish() (*vector.Batch, error) {
	batch := t.index.keys
	for _, a := range t.accumulators {
		result, err := a.finish()
		if err != nil {
			return nil, err
		}
		batch.Columns = append(batch.Columns, result)
	}
	return batch, nil
}

// lengthened appends zeros until s has n items. It at least doubles a slice that is too short.
func lengthened[T any](s []T, n int) []T {
	if n > cap(s) {
		s = append(make([]T, 0, max(n, 2*len(s))), s...)
	} else {
		clear(s[len(s):n])
	}
	return s[:n]
}

// viewOf wraps values as a vector of a type with their storage.
func viewOf[T vector.Fixed](t *vector.Type, values []T) *vector.Vector {
	return &vector.Vector{Type: t, Len: len(values), Data: vector.BytesOf(values[:len(values):len(values)])}
}

type counter struct{ counts []int64 }

func (c *counter) grow(groups int)                         { c.counts = lengthened(c.counts, groups) }
func (c *counter) add(rows *groupedRows, _ *vector.Vector) { rows.addCounts(c.counts) }
func (c *counter) memory() int64                           { return 8 * int64(cap(c.counts)) }
func (c *counter) finish() (*vector.Vector, error)         { return c.states()[0], nil }

func (c *counter) addRepeated(_ *vector.Vector, times []int64) {
	for _, count := range times {
		c.counts[0] += count
	}
}

func (c *counter) states() []*vector.Vector {
	return []*vector.Vector{viewOf(vector.Of(vector.Int64), c.counts)}
}

func (c *counter) merge(ids []int32, columns []*vector.Vector) []*vector.Vector {
	for row, count := range vector.Values[int64](columns[0]) {
		c.counts[ids[row]] += count
	}
	return columns[1:]
}
