package arrays

import (
	"errors"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"lakeglass/explore/internal/vector"
)

// INT96 timestamps are nanoseconds in 128 bits. Arrow has 64, in which it
// offers either nanoseconds or years far from 1970, but not both.

var errNoUnit = errors.New("no 64-bit timestamp unit holds both the range and the precision of its values; " +
	"cast it to TIMESTAMP, which keeps microseconds, or to STRING")

func (c *column) isWide() bool {
	return c.typ.Kind == vector.Timestamp && c.typ.Unit == vector.WideNanos
}

func (c *column) holdsWide() bool {
	return c.isWide() || slices.ContainsFunc(c.children, (*column).holdsWide)
}

func survey(columns []*column, batches iter.Seq2[*vector.Batch, error]) error {
	for batch, err := range batches {
		if err != nil {
			return err
		}
		for i, c := range columns {
			if c.holdsWide() {
				c.survey(compact(batch.Columns[i]))
			}
		}
	}
	return nil
}

// survey rules out the units that cannot hold the wide timestamps in v.
func (c *column) survey(v *vector.Vector) {
	for i, child := range c.children {
		child.survey(v.Children[i])
	}
	if !c.isWide() {
		return
	}
	for row, nanos := range vector.Values[vector.Int128](v) {
		if !v.Valid.Has(row) {
			continue
		}
		for unit := range c.ruledOut {
			if !c.ruledOut[unit] {
				_, exact := inUnit(nanos, arrow.TimeUnit(unit))
				c.ruledOut[unit] = !exact
			}
		}
	}
}

func inUnit(nanos vector.Int128, unit arrow.TimeUnit) (ticks int64, exact bool) {
	quotient, remainder := nanos.FloorDiv(int64(unit.Multiplier()))
	ticks, fits := quotient.Int64()
	return ticks, fits && remainder == 0
}

func (c *column) timestampType() (arrow.DataType, error) {
	t := &arrow.TimestampType{Unit: [...]arrow.TimeUnit{
		vector.Millis: arrow.Millisecond, vector.Micros: arrow.Microsecond,
		vector.Nanos: arrow.Nanosecond, vector.WideNanos: arrow.Nanosecond,
	}[c.typ.Unit]}
	for ; c.ruledOut[t.Unit]; t.Unit-- {
		if t.Unit == arrow.Second {
			return nil, errNoUnit
		}
	}
	if c.typ.UTC {
		t.TimeZone = "UTC"
	}
	return t, nil
}

func narrowTimestamps(v *vector.Vector, unit arrow.TimeUnit) ([]byte, error) {
	ticks := make([]int64, v.Len)
	for row, nanos := range vector.Values[vector.Int128](v) {
		var exact bool
		if ticks[row], exact = inUnit(nanos, unit); !exact && v.Valid.Has(row) {
			return nil, errors.New("its timestamps changed after their unit was chosen; cast it to TIMESTAMP")
		}
	}
	return vector.BytesOf(ticks), nil
}
