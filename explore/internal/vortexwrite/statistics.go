package vortexwrite

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"lakeglass/explore/internal/vector"
)

const (
	zoneRows     = 8192
	longestBound = 64
)

// A summary describes some rows. Its bounds leave NaN out, and are NULL if there are none.
type summary struct {
	rows, nulls, nans int
	least, most       vector.Scalar
}

// statistics follows a column. Zones do not depend on where chunks end.
type statistics struct {
	typ   *vector.Type
	zones []summary
	total summary
}

func newStatistics(t *vector.Type) *statistics { return &statistics{typ: t, total: emptySummary(t)} }

func emptySummary(t *vector.Type) summary {
	return summary{least: vector.NullOf(t), most: vector.NullOf(t)}
}

func hasBounds(t *vector.Type) bool {
	return t.Orderable() && len(t.Fields) == 0 && !slices.Contains([]vector.Kind{vector.Null, vector.UUID, vector.Struct}, t.Kind)
}

func (s *statistics) add(v *vector.Vector) {
	for from := 0; from < v.Len; {
		if s.total.rows%zoneRows == 0 {
			s.zones = append(s.zones, emptySummary(s.typ))
		}
		to := min(v.Len, from+zoneRows-s.total.rows%zoneRows)
		part := summarise(v, from, to)
		s.zones[len(s.zones)-1].merge(part)
		s.total.merge(part)
		from = to
	}
}

func summarise(v *vector.Vector, from, to int) summary {
	s, bounded, float := emptySummary(v.Type), hasBounds(v.Type), v.Type.IsFloat()
	s.rows = to - from
	least, most := -1, -1
	for row := from; row < to; row++ {
		switch {
		case !v.Valid.Has(row):
			s.nulls++
		case float:
			if value := v.Get(row); math.IsNaN(value.Float) {
				s.nans++
			} else {
				s.include(value, value)
			}
		case !bounded:
		case least < 0:
			least, most = row, row
		case vector.CompareRows(v, row, v, most) > 0:
			most = row
		case vector.CompareRows(v, row, v, least) < 0:
			least = row
		}
	}
	if least >= 0 {
		s.least, s.most = lowerBound(v.Get(least)).Clone(), upperBound(v.Get(most)).Clone()
	}
	return s
}

func (s *summary) merge(other summary) {
	s.rows, s.nulls, s.nans = s.rows+other.rows, s.nulls+other.nulls, s.nans+other.nans
	if !other.least.Null {
		s.include(other.least, other.most)
	}
}

func (s *summary) include(least, most vector.Scalar) {
	switch {
	case s.least.Null:
		s.least, s.most = least, most
	case least.Type.IsFloat(): // Vortex puts -0.0 before 0.0, as min and max do
		s.least.Float, s.most.Float = min(s.least.Float, least.Float), max(s.most.Float, most.Float)
	default:
		if vector.Compare(least, s.least) < 0 {
			s.least = least
		}
		if vector.Compare(most, s.most) > 0 {
			s.most = most
		}
	}
}

func lowerBound(s vector.Scalar) vector.Scalar {
	if len(s.Bytes) > longestBound {
		end := longestBound
		for s.Type.Kind == vector.String && !utf8.RuneStart(s.Bytes[end]) {
			end--
		}
		s.Bytes = s.Bytes[:end]
	}
	return s
}

// upperBound cuts a long value and raises its last character that has a successor. If none has, the value stays whole.
func upperBound(s vector.Scalar) vector.Scalar {
	if len(s.Bytes) <= longestBound {
		return s
	}
	for prefix := slices.Clone(lowerBound(s).Bytes); len(prefix) > 0; {
		if s.Type.Kind == vector.String {
			last, size := utf8.DecodeLastRune(prefix)
			if prefix = prefix[:len(prefix)-size]; utf8.ValidRune(last + 1) {
				return vector.Scalar{Type: s.Type, Bytes: utf8.AppendRune(prefix, last+1)}
			}
		} else {
			last := prefix[len(prefix)-1]
			if prefix = prefix[:len(prefix)-1]; last < math.MaxUint8 {
				return vector.Scalar{Type: s.Type, Bytes: append(prefix, last+1)}
			}
		}
	}
	return s
}

func mayBeCut(t *vector.Type) bool { return t.Kind == vector.String || t.Kind == vector.Binary }

// stated returns the bounds, or NULLs where the official reader would refuse one:
// its calendar ends just short of the years -9999 and 9999.
func (s summary) stated() (least, most vector.Scalar) {
	const firstDay, lastDay, dayNanos = -4_371_000, 2_932_894, 86_400e9
	t := s.least.Type
	first, last := int64(math.MinInt64), int64(math.MaxInt64)
	switch {
	case t.Kind == vector.Date:
		first, last = firstDay, lastDay
	case t.Kind == vector.Time:
		first, last = 0, dayNanos-1
	case t.Kind == vector.Timestamp && t.Unit == vector.Nanos:
		first++
	case t.Kind == vector.Timestamp:
		ticks := dayNanos / t.Unit.Nanoseconds()
		first, last = firstDay*ticks, lastDay*ticks
	}
	if s.least.Int < first || s.most.Int > last {
		return vector.NullOf(t), vector.NullOf(t)
	}
	return s.least, s.most
}

// zoneMap returns the layout's metadata, and a table with a row for each zone.
func (s *statistics) zoneMap(e *encoder) (metadata []byte, table *array, rows int) {
	const maxBit, minBit, nullsBit, nansBit = 1 << 3, 1 << 4, 1 << 6, 1 << 8
	rows = len(s.zones)
	lows, highs := vector.New(s.typ), vector.New(s.typ)
	nulls, nans := make([]int64, rows), make([]int64, rows)
	for i, zone := range s.zones {
		least, most := zone.stated()
		lows.Append(least)
		highs.Append(most)
		nulls[i], nans[i] = int64(zone.nulls), int64(zone.nans)
	}
	table = parent("vortex.struct", nil)
	listed := uint16(nullsBit)
	if hasBounds(s.typ) {
		cut := leaf("vortex.constant", scalar(vector.BooleanOf(mayBeCut(s.typ))))
		table.with(e.encode(highs), cut, e.encode(lows), cut)
		listed |= maxBit | minBit
	}
	table.with(integers(u64, nulls, nil))
	if s.typ.IsFloat() {
		table.with(integers(u64, nans, nil))
		listed |= nansBit
	}
	return binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint32(nil, zoneRows), listed), table, rows
}

// statistics makes a column's entry in the footer.
func (b builder) statistics(s summary) reference {
	const minSlot, maxSlot, nullsSlot, nansSlot = 0, 2, 8, 10
	var slots [nansSlot + 1]any
	if least, most := s.stated(); !least.Null {
		exact := !mayBeCut(least.Type)
		slots[minSlot], slots[minSlot+1] = b.items(scalar(least), 1), exact
		slots[maxSlot], slots[maxSlot+1] = b.items(scalar(most), 1), exact
	}
	if slots[nullsSlot] = uint64(s.nulls); s.least.Type.IsFloat() {
		slots[nansSlot] = uint64(s.nans)
	}
	return b.table(slots[:]...)
}
