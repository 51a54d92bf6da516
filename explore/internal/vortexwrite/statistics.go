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

// statesBounds is false where the official reader would refuse a bound: its
// calendar ends just short of the years -9999 and 9999.
func (s summary) statesBounds() bool {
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
	return !s.least.Null && s.least.Int >= first && s.most.Int <= last
}

// zoneMap returns the layout's metadata, and a table with a row for each zone and a column for each aggregate.
func (s *statistics) zoneMap(e *encoder) (metadata message, table *array) {
	lows, highs := vector.New(s.typ), vector.New(s.typ)
	nulls, nans := make([]int64, len(s.zones)), make([]int64, len(s.zones))
	for i, zone := range s.zones {
		lows.Append(zone.least)
		highs.Append(zone.most)
		nulls[i], nans[i] = int64(zone.nulls), int64(zone.nans)
	}
	const metadataVersion = 1
	metadata, table = message{metadataVersion}.number(1, zoneRows), parent("vortex.struct", nil)
	aggregate := func(id string, options []byte, column *array) {
		metadata = metadata.bytes(2, message{}.bytes(1, []byte(id)).bytes(2, options))
		table.with(column)
	}
	switch {
	case !s.total.statesBounds():
	case mayBeCut(s.typ):
		limit, unknown := binary.LittleEndian.AppendUint64(nil, longestBound), leaf("vortex.constant", scalar(vector.BooleanOf(false)))
		aggregate("vortex.bounded_max", limit, parent("vortex.struct", nil, validity(highs), e.encode(highs), unknown))
		aggregate("vortex.bounded_min", limit, e.encode(lows))
	default:
		skipNaN := numbers(1)
		aggregate("vortex.max", skipNaN, e.encode(highs))
		aggregate("vortex.min", skipNaN, e.encode(lows))
	}
	if s.typ.IsFloat() {
		aggregate("vortex.nan_count", nil, integers(u64, nans, nil))
	}
	aggregate("vortex.null_count", nil, integers(u64, nulls, nil))
	return metadata, table
}

// statistics makes a column's entry in the footer.
func (b builder) statistics(s summary) reference {
	const minSlot, maxSlot, nullsSlot, nansSlot = 0, 2, 8, 10
	var slots [nansSlot + 1]any
	if s.statesBounds() {
		exact := !mayBeCut(s.least.Type)
		slots[minSlot], slots[minSlot+1] = b.items(scalar(s.least), 1), exact
		slots[maxSlot], slots[maxSlot+1] = b.items(scalar(s.most), 1), exact
	}
	if slots[nullsSlot] = uint64(s.nulls); s.least.Type.IsFloat() {
		slots[nansSlot] = uint64(s.nans)
	}
	return b.table(slots[:]...)
}
