package exec

import (
	"slices"

	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
)

// counted numbers the rows that a function does not ignore.
type counted struct {
	rows   []int32
	before []int32 // how many come before each row, and before the end
}

// countedRows returns nil if all rows count.
func (a *analysis) countedRows() (*counted, error) {
	values, n := a.args[0], a.window.rows
	if !a.IgnoreNulls || !values.MayHaveNulls() {
		return nil, nil
	}
	if err := a.working.Reserve(8 * int64(n)); err != nil {
		return nil, err
	}
	c := &counted{make([]int32, 0, n), make([]int32, n+1)}
	return c, a.eachRow(func(at place) {
		if values.Valid.Has(int(at.row)) {
			c.rows = append(c.rows, at.row)
		}
		c.before[at.row+1] = int32(len(c.rows))
	})
}

// find returns the counted row of an extent that has n before it. If n is negative, it counts from -1 at the end.
func (c *counted) find(e extent, n int) int32 {
	if c != nil {
		e = extent{c.before[e.start], c.before[e.end]}
	}
	if n < 0 {
		n += e.size()
	}
	switch {
	case n < 0 || n >= e.size():
		return noRow
	case c != nil:
		return c.rows[int(e.start)+n]
	}
	return e.start + int32(n)
}

func (a *analysis) lead() (*vector.Vector, error) {
	counted, err := a.countedRows()
	if err != nil {
		return nil, err
	}
	if err := a.working.Reserve(4 * int64(a.window.rows)); err != nil {
		return nil, err
	}
	rows := make([]int32, a.window.rows)
	err = a.eachRow(func(at place) {
		switch {
		case a.N > 0:
			rows[at.row] = counted.find(extent{at.row + 1, at.end}, a.N-1)
		case a.N < 0:
			rows[at.row] = counted.find(extent{at.first, at.row}, a.N)
		default:
			rows[at.row] = at.row
		}
	})
	if err != nil {
		return nil, err
	}
	var fallback *vector.Vector
	if len(a.args) > 1 {
		fallback = a.args[1]
	}
	return a.gather(a.args[0], rows, fallback)
}

func (a *analysis) nthValue() (*vector.Vector, error) {
	counted, err := a.countedRows()
	if err != nil {
		return nil, err
	}
	frames, rows, err := a.frames()
	if err != nil {
		return nil, err
	}
	for row, frame := range rows {
		rows[row] = counted.find(frames[frame], a.N-1)
	}
	return a.gather(a.args[0], rows, nil)
}

// gather makes the result of some rows of values, as appendRowsOr does.
func (a *analysis) gather(values *vector.Vector, rows []int32, fallback *vector.Vector) (*vector.Vector, error) {
	t := values.Type
	size := int64(len(rows)) * int64(t.Storage().Width())
	if size == 0 {
		// One long value can be repeated for every row, and buffers grow by doubling.
		for _, row := range rows {
			size += 2 * bytesOf(values, max(row, 0), row+1)
		}
		if fallback != nil {
			size += 2 * fallback.Memory()
		}
	}
	if err := a.account.Reserve(size + int64(len(rows)/4)); err != nil {
		return nil, err
	}
	result := vector.New(t)
	result.Data = make([]byte, 0, len(rows)*t.Storage().Width())
	for part := range slices.Chunk(rows, scan.BlockRows) {
		if err := a.pace(0); err != nil {
			return nil, err
		}
		appendRowsOr(result, values, part, fallback)
	}
	a.account.Release(max(size-result.Memory(), 0))
	return result, nil
}

// bytesOf is the size of the rows from up to to of a flat vector. No rows cost what a NULL does.
func bytesOf(v *vector.Vector, from, to int32) int64 {
	rows := int64(max(to-from, 1))
	switch v.Type.Storage() {
	case vector.Bytes:
		return 4*rows + int64(v.Offsets[to]-v.Offsets[from])
	case vector.Lists:
		return 4*rows + bytesOf(v.Children[0], v.Offsets[from], v.Offsets[to])
	}
	size := rows * int64(v.Type.Storage().Width())
	for _, member := range v.Children {
		size += bytesOf(member, from, to)
	}
	return size
}
