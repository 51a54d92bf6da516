package vortex

import (
	"cmp"
	"math"

	"lakeglass/explore/internal/vector"
)

// A conversion appends the values of a flat vector to dst, which is empty. It leaves NULLs to the caller.
type conversion func(dst, stored *vector.Vector)

// The units of time, as the metadata numbers them.
const (
	nanoseconds = iota
	microseconds
	milliseconds
	seconds
	days
)

const millisecondsPerDay = 86_400_000

var ticksPerSecond = [...]int64{1e9, 1e6, 1e3, 1}

// extensionOf reads an extension that it does not know as its storage.
func extensionOf(id []byte, storage *dtype, metadata []byte) *dtype {
	d := &dtype{kind: extensionKind, nullable: storage.nullable, typ: storage.typ, fields: []*dtype{storage}}
	switch string(id) {
	case "vortex.date", "vortex.time", "vortex.timestamp":
		need(len(metadata) > 0 && metadata[0] <= days && storage.isInteger(), "a date or time has an impossible unit or storage")
		d.temporal(string(id), metadata[0], metadata[1:])
	case "vortex.uuid":
		need(storage.kind == fixedListKind && storage.size == 16 && storage.fields[0].kind == primitiveKind && storage.fields[0].ptype == u8,
			"a UUID is not stored as 16 bytes")
		d.typ, d.convert = vector.Of(vector.UUID), toUUIDs
	}
	return d
}

func (d *dtype) temporal(id string, unit byte, zone []byte) {
	switch {
	case id == "vortex.date" && unit == days:
		d.typ = vector.Of(vector.Date)
	case id == "vortex.date" && unit == milliseconds:
		d.typ, d.convert = vector.Of(vector.Date), toDays
	case id == "vortex.date" || unit == days:
		need(false, "a date or time has an impossible unit")
	case id == "vortex.time":
		d.typ, d.convert = vector.Of(vector.Time), multiplying(1e9/ticksPerSecond[unit])
	default:
		// A zone's name follows its length. Whichever zone it is, the value is an instant.
		d.ticks = ticksPerSecond[unit]
		d.typ = vector.TimestampOf([...]vector.Unit{vector.Nanos, vector.Micros, vector.Millis, vector.Millis}[unit], len(zone) > 2)
		d.convert = multiplying(max(1e3/d.ticks, 1))
	}
	as := d.typ
	if d.convert != nil {
		as = int64Type
	}
	need(d.fields[0].ptype.size() <= as.Storage().Width(), "a date is stored in too many bytes")
	d.fields[0] = numbers(d.fields[0].ptype, as)
}

func multiplying(factor int64) conversion {
	if factor == 1 {
		return nil
	}
	return func(dst, stored *vector.Vector) {
		out := vector.Values[int64](dst.Alloc(dst.Type, stored.Len))
		for i, value := range vector.Values[int64](stored) {
			if out[i] = value * factor; (value > math.MaxInt64/factor || value < math.MinInt64/factor) && stored.Valid.Has(i) {
				must(contentError("a time is too far from 1970 to be held in 64 bits"))
			}
		}
	}
}

func toDays(dst, stored *vector.Vector) {
	out := vector.Values[int32](dst.Alloc(dst.Type, stored.Len))
	for i, value := range vector.Values[int64](stored) {
		day := value / millisecondsPerDay
		if value%millisecondsPerDay < 0 {
			day--
		}
		if out[i] = int32(day); int64(out[i]) != day && stored.Valid.Has(i) {
			must(contentError("a date is too far from 1970 to be held in 32 bits"))
		}
	}
}

func toUUIDs(dst, stored *vector.Vector) {
	octets := vector.Values[int32](stored.Children[0])
	for row := range stored.Len {
		var id [16]byte
		for i, octet := range octets[stored.Offsets[row]:stored.Offsets[row+1]] {
			id[i] = byte(octet)
		}
		dst.AppendBytes(id[:])
	}
}

// converted is an array whose values are those of another, once converted.
type converted struct {
	stored  array
	typ     *vector.Type
	convert conversion
}

func convertedTo(t *vector.Type, convert conversion, stored array) array {
	if convert == nil {
		return stored
	}
	return converted{stored, t, convert}
}

// widestConverted is more than a UUID or the widest decimal takes.
const widestConverted = 96

func (c converted) read(s *reading, dst *vector.Vector, from, to int) {
	stored := s.temporary(c.stored, from, to)
	defer recycle(stored)
	s.afford(stored.Len * cmp.Or(c.typ.Storage().Width(), widestConverted))
	c.convert(dst.Reset(c.typ), stored)
	dst.Valid = append(dst.Valid[:0], stored.Valid...)
}

func parseExtension(n node) array {
	n.expect(n.dtype.kind == extensionKind)
	return convertedTo(n.dtype.typ, n.dtype.convert, n.child(0, n.dtype.fields[0], n.rows))
}

// dateTimeParts adds up days, seconds and fractions of a second.
type dateTimeParts struct {
	parts [3]array
	ticks int64
	typ   *vector.Type
}

func parseDateTimeParts(n node) array {
	n.expect(n.dtype.ticks > 0)
	a := dateTimeParts{ticks: n.dtype.ticks, typ: n.dtype.fields[0].typ}
	for i := range a.parts {
		a.parts[i] = n.integers(i, n.metadata.ptype(i+1), int64Type, n.rows)
	}
	return convertedTo(n.dtype.typ, n.dtype.convert, a)
}

func (a dateTimeParts) read(s *reading, dst *vector.Vector, from, to int) {
	s.flat(a.parts[0], dst, from, to)
	second, fraction := s.temporary(a.parts[1], from, to), s.temporary(a.parts[2], from, to)
	defer recycle(second, fraction)
	out, secondsOfDay, fractions := vector.Values[int64](dst), vector.Values[int64](second), vector.Values[int64](fraction)
	for i, day := range out {
		out[i] = (day*86_400+secondsOfDay[i])*a.ticks + fractions[i]
	}
	dst.Type = a.typ
}
