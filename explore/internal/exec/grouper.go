package exec

import (
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
)

// grouper feeds batches to a partial table.
type grouper struct {
	*partial
	memo    codeMemo
	runs    runs
	repeats repeats
	rows    int // looked up since the last flush
	// direct is set once keys have proved nearly all distinct: looking them up
	// here would only repeat the work of the node that merges them.
	direct bool

	all, present, counted groupedRows
	ids, kept             []int32
	coded, flat           vector.Vector
	args                  []*vector.Vector // by call
}

var oneGroup [scan.BlockRows]int32

func (g *grouper) group(keys []*vector.Vector, n int) []int32 {
	if len(keys) == 0 {
		return oneGroup[:n]
	}
	defer g.table.grow()
	if heads := g.runs.shorten(keys, n); heads != nil {
		return g.runs.spread(g.find(heads.Columns, heads.Len))
	}
	return g.find(keys, n)
}

// find may give one key several groups, which are merged in the end.
func (g *grouper) find(keys []*vector.Vector, n int) []int32 {
	g.rows += n
	index := &g.table.index
	switch {
	case g.direct || n >= leastRising && g.runs.rises(keys[0]):
		g.ids = vector.Resized(g.ids, n)
		for row := range g.ids {
			g.ids[row] = int32(index.keys.Len + row)
		}
		index.makeKeyRoom(n)
		index.keys.AppendRange(&vector.Batch{Columns: keys}, 0, n)
		return g.ids
	case g.memo.prepare(keys):
		return g.memo.find(index, &g.scratch, keys, n)
	}
	return index.find(&g.scratch, keys, n)
}

func (g *grouper) accumulate(ids []int32, args []*vector.Vector) {
	g.all.set(ids, g.table.len())
	g.args = vector.Resized(g.args, len(g.table.calls))
	for i, call := range g.table.calls {
		if call.Arg != nil {
			g.args[i], args = args[0], args[1:]
		}
	}
	if len(g.shape.sets[0]) == 0 {
		g.repeats.count(g.table, g.args)
	}
	for i, call := range g.table.calls {
		rows, values := &g.all, g.args[i]
		if call.Arg != nil {
			if values == nil {
				continue
			}
			if values.MayHaveNulls() {
				rows, values = g.withoutNulls(ids, values, call.Function != Count)
			}
			if call.Function != Count {
				values = values.Flatten(&g.flat)
			}
		}
		g.table.accumulators[i].add(rows, values)
	}
}

func (g *grouper) withoutNulls(ids []int32, values *vector.Vector, needValues bool) (*groupedRows, *vector.Vector) {
	if !needValues && g.table.len() == 1 && values.Form != vector.Constant {
		g.counted.set(ids[:countPresent(values, len(ids))], 1)
		return &g.counted, values
	}
	kept, present := g.kept[:0], g.present.ids[:0]
	for row, id := range ids {
		if !values.IsNull(row) {
			kept, present = append(kept, int32(row)), append(present, id)
		}
	}
	g.kept = kept
	g.present.set(present, g.table.len())
	if needValues {
		values = values.Take(&g.coded, kept)
	}
	return &g.present, values
}

// countPresent counts the first rows of a flat or coded vector that are not NULL.
func countPresent(values *vector.Vector, rows int) (count int) {
	if values.Form == vector.Flat {
		return values.Valid.Count(rows)
	}
	entries := values.Dict.Valid
	for _, code := range values.Codes[:rows] {
		count += int(entries[code>>6] >> (code & 63) & 1)
	}
	return count
}
