package vortex

import (
	"context"
	"strings"
	"unsafe"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// zoneMap is a table with a row of statistics for each zone. A column that it lacks is nil.
type zoneMap struct {
	length                      int
	lows, highs, nulls, nanRows *layout
}

// zoneTable works out the columns of a zone map, which the file does not store.
type zoneTable struct {
	columns []*dtype
	wanted  map[**layout]int
}

// add appends a column. One that is not read needs only a place, and has no target.
func (t *zoneTable) add(target **layout, d *dtype) {
	if target != nil {
		t.wanted[target] = len(t.columns)
	}
	t.columns = append(t.columns, d)
}

var countType = numbers(u64, int64Type)

// parseZoneMap returns nil for one that cannot be used.
func parseZoneMap(id string, metadata []byte, d *dtype, parse func(*dtype) *layout) *zoneMap {
	if d.kind == structKind {
		return nil
	}
	z, t := &zoneMap{}, &zoneTable{wanted: map[**layout]int{}}
	if id == "vortex.stats" {
		z.length = int(little(metadata[:4]))
		t.addListed(z, d, little(metadata[4:min(len(metadata), 12)]))
	} else if metadata[0] == 1 {
		z.length = message(metadata[1:]).count(1)
		t.addAggregates(z, d, metadata[1:])
	}
	if z.length == 0 || len(t.wanted) == 0 {
		return nil
	}
	whole := &dtype{kind: structKind, fields: t.columns}
	for target, column := range t.wanted {
		*target = parse(whole.only(column, t.columns[column]))
	}
	if !d.hasBounds() {
		z.lows, z.highs = nil, nil
	}
	return z
}

// storage is the type by which Vortex decides if an extension has a sum or a count of NaNs.
func (d *dtype) storage() *dtype {
	if d.kind == extensionKind {
		return d.fields[0]
	}
	return d
}

func (d *dtype) hasSum() bool {
	k := d.storage().kind
	return k == boolKind || k == primitiveKind || k == decimalKind
}

// hasExtremes reports whether Vortex has a minimum and maximum for the type, usable or not.
func (d *dtype) hasExtremes() bool {
	if d.kind == listKind || d.kind == fixedListKind {
		return d.fields[0].hasExtremes()
	}
	return d.kind == extensionKind || d.kind >= boolKind && d.kind <= binaryKind
}

// addListed follows the older layout's set of bits. Each bound comes with whether it was cut, and holds either way.
func (t *zoneTable) addListed(z *zoneMap, d *dtype, listed uint64) {
	const maxBit, minBit, sumBit, nullsBit, nansBit = 3, 4, 5, 6, 8
	need(listed>>(nansBit+1) == 0, "a zone map lists an unknown statistic")
	for bit := range nansBit + 1 {
		switch {
		case listed>>bit&1 == 0, (bit == maxBit || bit == minBit) && d.kind == nullKind:
		case bit == sumBit && !d.hasSum(), bit == nansBit && !d.storage().isFloat():
		case bit == maxBit:
			t.add(&z.highs, d)
			t.add(nil, boolType)
		case bit == minBit:
			t.add(&z.lows, d)
			t.add(nil, boolType)
		case bit == nullsBit:
			t.add(&z.nulls, countType)
		case bit == nansBit:
			t.add(&z.nanRows, countType)
		default:
			t.add(nil, boolType)
		}
	}
}

func (t *zoneTable) addAggregates(z *zoneMap, d *dtype, metadata message) {
	for aggregate := range metadata.each(2) {
		switch id := string(aggregate.bytes.child(1)); id {
		case "vortex.min", "vortex.bounded_min":
			if d.hasExtremes() {
				t.add(&z.lows, d)
			}
		case "vortex.max":
			if d.hasExtremes() {
				t.add(&z.highs, d)
			}
		case "vortex.bounded_max":
			// The bound is NULL where the flag beside it says that there is none.
			if d.hasExtremes() {
				t.add(&z.highs, (&dtype{kind: structKind, nullable: true, fields: []*dtype{d, boolType}}).only(0, d))
			}
		case "vortex.null_count":
			t.add(&z.nulls, countType)
		case "vortex.nan_count":
			if d.storage().isFloat() {
				t.add(&z.nanRows, countType)
			}
		case "vortex.sum":
			if d.hasSum() {
				t.add(nil, countType)
			}
		default:
			refuse("aggregate", id)
		}
	}
}

func (f *file) Zones(ctx context.Context, r *source.Reader, _ int, path source.Path) (zones []source.Zone, err error) {
	defer inColumn(path, &err)
	defer catch(&err)
	key := r.Key("vortex zones\x00"+strings.Join(path, "\x00"), 0, 0)
	if zones, cached := r.Cache.Get(key).([]source.Zone); cached {
		return zones, nil
	}
	s := f.newReading(ctx, r, nil)
	defer s.close()
	if zones = s.appendZones(nil, f.layoutOf(path), 0, false); len(zones) == 1 && !zones[0].Stats.HasBounds {
		zones = nil
	}
	r.Cache.Put(key, zones, s.spent)
	return zones, nil
}

func (s *reading) appendZones(zones []source.Zone, l *layout, place int, underNulls bool) []source.Zone {
	switch {
	case l.kind == chunkedLayout:
		for i, chunk := range l.children {
			zones = s.appendZones(zones, chunk, place+l.starts[i], underNulls)
		}
		return zones
	case l.kind == structLayout && l.dtype.projected:
		return s.appendZones(zones, l.children[0], place, underNulls || l.dtype.nullable)
	case l.zones != nil && optional(func() { zones = s.appendMapped(zones, l, place, underNulls) }):
		return zones
	case l.kind == zonedLayout:
		return s.appendZones(zones, l.children[0], place, underNulls)
	}
	// Neighbours of which nothing is known make one zone.
	if last := len(zones) - 1; last >= 0 && !zones[last].Stats.HasBounds && zones[last].Stats.Nulls == expr.Unknown {
		zones[last].End += int64(l.rows)
		zones[last].Stats = expr.NoStats(zones[last].End - zones[last].Start)
		return zones
	}
	return append(zones, source.Zone{RowRange: source.RowRange{Start: int64(place), End: int64(place + l.rows)}, Stats: expr.NoStats(int64(l.rows))})
}

// mostZones covers eight billion rows in zones of the usual length.
const mostZones = 1 << 20

func (s *reading) appendMapped(zones []source.Zone, l *layout, place int, underNulls bool) []source.Zone {
	z := l.zones
	count := (l.rows + z.length - 1) / z.length
	need(len(zones)+count <= mostZones, "a column has too many zones to be worth their memory")
	s.afford(count * int(unsafe.Sizeof(source.Zone{})))
	lows, highs, nulls, nans := s.zoneColumn(z.lows, count), s.zoneColumn(z.highs, count), s.zoneColumn(z.nulls, count), s.zoneColumn(z.nanRows, count)
	for i := range count {
		start, end := i*z.length, min((i+1)*z.length, l.rows)
		stats := statsOfType(l.dtype, end-start)
		setBounds(&stats, lows.Get(i), highs.Get(i))
		if stated := nulls.Get(i); !stated.Null {
			setCount(&stats.Nulls, uint64(stated.Int), stats.Rows)
		}
		if stated := nans.Get(i); !stated.Null {
			setCount(&stats.NaNs, uint64(stated.Int), stats.Rows)
		}
		if underNulls {
			hideRows(&stats)
		}
		zones = append(zones, source.Zone{RowRange: source.RowRange{Start: int64(place + start), End: int64(place + end)}, Stats: stats})
	}
	return zones
}

// zoneColumn is all NULL if the map lacks the column. The columns share a segment, which the reading keeps.
func (s *reading) zoneColumn(l *layout, count int) *vector.Vector {
	if l == nil || count == 0 {
		return vector.NewConstant(vector.NullOf(int64Type), count)
	}
	need(l.rows == count, "a zone map has more or fewer rows than there are zones")
	column := new(vector.Vector)
	s.flat(l.open(s, &s.scope, unplaced), column, 0, count)
	return column
}
