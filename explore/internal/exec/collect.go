package exec

import (
	"slices"

	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
)

// collector keeps the rows of all groups in one vector, and sorts them out at the end.
type collector struct {
	call   Call
	groups int
	// index has each row's group and its struct as keys. Only a Unique call looks rows up in it.
	index  groupIndex
	counts []int64 // how often each row came, for Mode
}

func newCollector(call Call) *collector {
	return &collector{call: call, index: groupIndex{keys: vector.NewBatch([]*vector.Type{vector.Of(vector.Int32), call.Arg.Type})}}
}

func (c *collector) grow(groups int)      { c.groups = groups }
func (c *collector) rows() *vector.Vector { return c.index.keys.Columns[1] }

// memory includes what byGroup and the separators will need.
func (c *collector) memory() int64 {
	return c.index.memory() + int64(8*cap(c.counts)+(4+len(c.call.Separator))*c.index.keys.Len+4*c.groups)
}

func (c *collector) add(rows *groupedRows, values *vector.Vector) {
	c.take(new(groupScratch), rows.ids, values, nil)
}

// take adds rows that each came once, or as often as counts says.
func (c *collector) take(scratch *groupScratch, ids []int32, values *vector.Vector, counts []int64) {
	keys := []*vector.Vector{viewOf(vector.Of(vector.Int32), ids), values}
	if !c.call.Unique {
		c.index.keys.AppendRange(&vector.Batch{Columns: keys}, 0, len(ids))
		if c.call.Size > 0 && c.index.keys.Len > 2*c.call.Size*c.groups+scan.BlockRows {
			c.dropSurplus()
		}
		return
	}
	found := c.index.find(scratch, keys, len(ids))
	if c.call.Function != Mode {
		return
	}
	c.counts = lengthened(c.counts, c.index.keys.Len)
	for i, row := range found {
		if counts == nil {
			c.counts[row]++
		} else {
			c.counts[row] += counts[i]
		}
	}
}

// byGroup lists the rows a group at a time, and where each group's begin.
func (c *collector) byGroup() (rows, offsets []int32) {
	ids := vector.Values[int32](c.index.keys.Columns[0])
	rows, offsets = make([]int32, len(ids)), make([]int32, c.groups+2)
	for _, id := range ids {
		offsets[id+2]++
	}
	for i := 2; i < len(offsets); i++ {
		offsets[i] += offsets[i-1]
	}
	for row, id := range ids {
		rows[offsets[id+1]] = int32(row)
		offsets[id+1]++
	}
	return rows, offsets[:c.groups+1]
}

// eachGroup visits the rows of each group in order, as many as the call wants.
func (c *collector) eachGroup(visit func(rows []int32)) {
	rows, offsets := c.byGroup()
	order, all := c.call.ordering(), c.rows()
	for id := range c.groups {
		group := rows[offsets[id]:offsets[id+1]]
		compare := func(a, b int32) int { return order.compareStructs(all, a, all, b) }
		if c.call.Function == Mode && len(group) > 0 {
			group[0] = slices.MinFunc(group, func(a, b int32) int {
				if c.counts[a] != c.counts[b] {
					return int(c.counts[b] - c.counts[a])
				}
				return compare(a, b)
			})
			group = group[:1]
		}
		slices.SortFunc(group, compare)
		if c.call.Size > 0 {
			group = group[:min(len(group), c.call.Size)]
		}
		visit(group)
	}
}

func (c *collector) dropSurplus() {
	kept := vector.NewBatch(c.index.keys.Types())
	c.eachGroup(func(rows []int32) { kept.AppendRows(c.index.keys, rows) })
	c.index.keys = kept
}

func (c *collector) states() []*vector.Vector {
	rows, offsets := c.byGroup()
	listed := func(v *vector.Vector) *vector.Vector {
		return &vector.Vector{Type: vector.ListOf(v.Type), Len: c.groups, Offsets: offsets, Children: []*vector.Vector{v.Take(new(vector.Vector), rows)}}
	}
	if c.call.Function == Mode {
		return []*vector.Vector{listed(c.rows()), listed(viewOf(vector.Of(vector.Int64), c.counts))}
	}
	return []*vector.Vector{listed(c.rows())}
}

func (c *collector) merge(ids []int32, columns []*vector.Vector) []*vector.Vector {
	lists, rest := columns[0], columns[1:]
	var counts []int64
	if c.call.Function == Mode {
		counts, rest = vector.Values[int64](rest[0].Children[0])[rest[0].Offsets[0]:], rest[1:]
	}
	var scratch groupScratch
	var block vector.Vector
	var groups []int32
	row, end := 0, int(lists.Offsets[len(ids)])
	for from := int(lists.Offsets[0]); from < end; from += scan.BlockRows {
		to := min(from+scan.BlockRows, end)
		groups = groups[:0]
		for element := from; element < to; element++ {
			for int(lists.Offsets[row+1]) <= element {
				row++
			}
			groups = append(groups, ids[row])
		}
		block.Reset(c.call.Arg.Type).AppendRange(lists.Children[0], from, to)
		c.take(&scratch, groups, &block, counts)
		if counts != nil {
			counts = counts[to-from:]
		}
	}
	return rest
}

func (c *collector) finish() (*vector.Vector, error) {
	result, values := vector.New(c.call.Result), valueOf(c.rows())
	c.eachGroup(func(rows []int32) {
		switch {
		case len(rows) == 0 && (c.call.Function != Collect || c.call.Size > 0):
			result.AppendNulls(1)
		case c.call.Function == Mode:
			result.AppendRows(values, rows)
		case c.call.Function == Collect:
			result.Children[0].AppendRows(values, rows)
			result.EndRow()
		default:
			for i, row := range rows {
				if i > 0 {
					result.Data = append(result.Data, c.call.Separator...)
				}
				result.Data = append(result.Data, values.Bytes(int(row))...)
			}
			result.EndRow()
		}
	})
	return result, nil
}
