package exec

import (
	"unsafe"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// extreme is MIN or MAX. Types with a digit keep that; the others keep a copy of the value.
type extreme struct {
	t       *vector.Type
	largest bool
	seen    []bool
	// best is inverted for MIN, so that larger is always better and zero is the start.
	best    []uint64
	values  []vector.Scalar
	bytes   int64
	scratch []uint64
}

func (e *extreme) grow(groups int) {
	e.seen = lengthened(e.seen, groups)
	if hasDigit(e.t) {
		e.best = lengthened(e.best, groups)
	} else {
		e.values = lengthened(e.values, groups)
	}
}

func (e *extreme) memory() int64 {
	return int64(cap(e.seen)+8*cap(e.best)+cap(e.values)*int(unsafe.Sizeof(vector.Scalar{}))) + e.bytes
}

func (e *extreme) flip() uint64 {
	if e.largest {
		return 0
	}
	return ^uint64(0)
}

func (e *extreme) add(rows *groupedRows, values *vector.Vector) {
	if len(e.seen) == 1 && values.Len > 0 {
		e.addRepeated(values, nil)
	} else {
		e.take(rows.ids, values)
	}
}

func (e *extreme) addRepeated(values *vector.Vector, _ []int64) {
	var low, high uint64
	switch {
	case !hasDigit(e.t):
		e.takeScalar(0, values.Get(e.bestRow(values)))
		return
	case e.t.Storage() == vector.I64:
		least, greatest := kernel.Bounds(vector.Values[int64](values))
		low, high = uint64(least)^signBit, uint64(greatest)^signBit
	default:
		e.scratch = digits(e.scratch, values, true)
		low, high = kernel.Bounds(e.scratch)
	}
	e.best[0], e.seen[0] = max(e.best[0], low^e.flip(), high^e.flip()), true
}

// bestRow returns the first row with the best of some values, none NULL.
func (e *extreme) bestRow(values *vector.Vector) (best int) {
	if e.t.Storage() != vector.Bytes {
		for row := 1; row < values.Len; row++ {
			if e.wins(vector.CompareRows(values, row, values, best)) {
				best = row
			}
		}
		return best
	}
	return kernel.BestString(values.Data, values.Offsets[:values.Len+1], e.largest)
}

func (e *extreme) takeScalar(id int32, value vector.Scalar) {
	if !value.Null && (!e.seen[id] || e.wins(vector.Compare(value, e.values[id]))) {
		e.bytes += scalarSize(value) - scalarSize(e.values[id])
		e.seen[id], e.values[id] = true, value.Clone()
	}
}

func (e *extreme) merge(ids []int32, columns []*vector.Vector) []*vector.Vector {
	e.take(ids, columns[0])
	e.scratch = nil
	return columns[1:]
}

func (e *extreme) take(ids []int32, values *vector.Vector) {
	if !hasDigit(e.t) {
		for row, id := range ids {
			e.takeScalar(id, values.Get(row))
		}
		return
	}
	e.scratch = digits(e.scratch, values, true)
	flip, best, seen, valid := e.flip(), e.best, e.seen, values.Valid
	for row, digit := range e.scratch {
		if id := ids[row]; digit^flip >= best[id] && valid.Has(row) {
			best[id], seen[id] = digit^flip, true
		}
	}
}

// wins takes the order of a value and the best so far.
func (e *extreme) wins(order int) bool { return order != 0 && order > 0 == e.largest }

func scalarSize(s vector.Scalar) int64 {
	size := int64(len(s.Bytes))
	for _, item := range s.Items {
		size += int64(unsafe.Sizeof(item)) + scalarSize(item)
	}
	return size
}

func (e *extreme) states() []*vector.Vector {
	result := vector.New(e.t)
	for id, seen := range e.seen {
		switch {
		case !seen:
			result.AppendNulls(1)
		case hasDigit(e.t):
			result.Append(fromDigit(e.t, e.best[id]^e.flip()))
		default:
			result.Append(e.values[id])
		}
	}
	return []*vector.Vector{result}
}

func (e *extreme) finish() (*vector.Vector, error) { return e.states()[0], nil }
