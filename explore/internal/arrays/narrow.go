package arrays

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"lakeglass/explore/internal/vector"
)

var narrowUnits = [...]arrow.TimeUnit{vector.Millis: arrow.Millisecond, vector.Micros: arrow.Microsecond, vector.Nanos: arrow.Nanosecond}

// Narrow gives each wide timestamp the finest 64-bit unit that holds all its values, which takes a pass over the rows.
func Narrow(rows vector.Rows) (vector.Rows, error) {
	columns := newColumns(rows.Fields)
	if !slices.ContainsFunc(columns, (*column).holdsWide) {
		return rows, nil
	}
	if err := survey(columns, rows.Batches); err != nil {
		return rows, err
	}
	fields := slices.Clone(rows.Fields)
	for i, c := range columns {
		var err error
		if fields[i].Type, err = c.narrowType(); err != nil {
			return rows, vector.ColumnError(c.name, err)
		}
	}
	return vector.Rows{Fields: fields, Batches: func(yield func(*vector.Batch, error) bool) {
		for batch, err := range rows.Batches {
			if err == nil {
				batch, err = narrowBatch(batch, columns, fields)
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}}, nil
}

func (c *column) narrowType() (_ *vector.Type, err error) {
	if c.isWide() {
		for unit, candidate := range slices.Backward(narrowUnits[:]) {
			if !c.ruledOut[candidate] {
				return vector.TimestampOf(vector.Unit(unit), c.typ.UTC), nil
			}
		}
		return nil, errNoUnit
	}
	t := *c.typ
	t.Fields = slices.Clone(t.Fields)
	for i, child := range c.children {
		if t.Fields[i].Type, err = child.narrowType(); err != nil {
			return nil, err
		}
	}
	return &t, nil
}

func narrowBatch(batch *vector.Batch, columns []*column, fields []vector.Field) (_ *vector.Batch, err error) {
	narrow := &vector.Batch{Len: batch.Len, Columns: slices.Clone(batch.Columns)}
	for i, c := range columns {
		if !c.holdsWide() {
			continue
		}
		if narrow.Columns[i], err = narrowVector(compact(batch.Columns[i]), fields[i].Type); err != nil {
			return nil, vector.ColumnError(c.name, err)
		}
	}
	return narrow, nil
}

func narrowVector(v *vector.Vector, t *vector.Type) (_ *vector.Vector, err error) {
	narrow := *v
	narrow.Type, narrow.Children = t, slices.Clone(v.Children)
	if v.Type.Unit != t.Unit {
		narrow.Data, err = narrowTimestamps(v, narrowUnits[t.Unit])
	}
	for i := 0; i < len(v.Children) && err == nil; i++ {
		narrow.Children[i], err = narrowVector(v.Children[i], t.Fields[i].Type)
	}
	return &narrow, err
}
