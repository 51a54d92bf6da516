package vortexwrite

import (
	"errors"
	"fmt"
	"math/bits"
	"unicode/utf8"

	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

// ptype is Vortex's type of a plain number.
type ptype uint8

const (
	u8 ptype = iota
	u16
	u32
	u64
	i8
	i16
	i32
	i64
	_ // f16
	f32
	f64
)

func (p ptype) signed() bool { return p >= i8 }
func (p ptype) size() int    { return [...]int{1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8}[p] }

// ptypeUpTo returns the narrowest type of counts up to most.
func ptypeUpTo(most int) ptype { return ptype(bits.Len(uint(max(bits.Len(uint(most))-1, 0) / 8))) }

var ptypes = [...]ptype{
	vector.Int8: i8, vector.Int16: i16, vector.Int32: i32, vector.Int64: i64,
	vector.Uint8: u8, vector.Uint16: u16, vector.Uint32: u32, vector.Uint64: u64,
	vector.Float32: f32, vector.Float64: f64,
	vector.Date: i32, vector.Time: i64, vector.Timestamp: i64,
}

// The members of the union DType.
const (
	nullType uint8 = iota + 1
	boolType
	primitiveType
	decimalType
	utf8Type
	binaryType
	structType
	listType
	extensionType
	fixedListType
	variantType
	_ // union
	mapType
)

// The units of time in an extension's metadata.
const (
	nanoseconds = iota
	microseconds
	milliseconds
	_ // seconds
	days
)

const mostDigits, uuidSize = 76, 16

func decimalWidth(t *vector.Type) int {
	if width := t.Storage().Width(); width > 0 {
		return width
	}
	return 32
}

// dtype describes a type that checkType accepts. Geometry becomes its WKB bytes.
func (b builder) dtype(t *vector.Type, nullable bool) reference {
	of := func(member uint8, slots ...any) reference { return b.table(member, b.table(slots...)) }
	number := func() reference { return of(primitiveType, uint8(ptypes[t.Kind]), nullable) }
	extension := func(id string, storage reference, metadata ...byte) reference {
		return of(extensionType, b.text(id), storage, b.items(metadata, 1))
	}
	switch t.Kind {
	case vector.Null:
		return of(nullType)
	case vector.Boolean:
		return of(boolType, nullable)
	case vector.Decimal:
		return of(decimalType, uint8(t.Precision), uint8(t.Scale), nullable)
	case vector.String:
		return of(utf8Type, nullable)
	case vector.Binary, vector.Geometry:
		return of(binaryType, nullable)
	case vector.Variant:
		return of(variantType, nullable)
	case vector.Date:
		return extension("vortex.date", number(), days)
	case vector.Time:
		return extension("vortex.time", number(), nanoseconds)
	case vector.Timestamp:
		unit := [...]byte{vector.Millis: milliseconds, vector.Micros: microseconds, vector.Nanos: nanoseconds}[t.Unit]
		var zone string
		if t.UTC {
			zone = "UTC"
		}
		return extension("vortex.timestamp", number(), append([]byte{unit, byte(len(zone)), 0}, zone...)...)
	case vector.UUID:
		return extension("vortex.uuid", of(fixedListType, b.dtype(vector.Of(vector.Uint8), false), uint32(uuidSize), nullable))
	case vector.List:
		return of(listType, b.dtype(t.Element(), true), nullable)
	case vector.Map:
		entry := t.Element().Fields
		return of(mapType, b.dtype(entry[0].Type, false), b.dtype(entry[1].Type, true), false, nullable)
	case vector.Struct:
		names := each(b, t.Fields, func(f vector.Field) reference { return b.text(f.Name) })
		return of(structType, names, each(b, t.Fields, func(f vector.Field) reference { return b.dtype(f.Type, true) }), nullable)
	default:
		return number()
	}
}

var errTooManyMembers = errors.New("a struct has more members than Vortex can hold in one segment")

func checkType(t *vector.Type) error {
	switch {
	case t.Kind == vector.Interval:
		return errors.New("there is no interval type in Vortex; cast it to STRING")
	case t.Kind == vector.Timestamp && t.Unit == vector.WideNanos:
		return errors.New("timestamps in Vortex have 64 bits; cast it to TIMESTAMP or STRING")
	case t.Kind == vector.Decimal && (t.Precision > mostDigits || t.Scale > t.Precision):
		return fmt.Errorf("%s is beyond the decimals of Vortex, which have up to %d digits; cast it to STRING", t, mostDigits)
	}
	for _, field := range t.Fields {
		if err := checkType(field.Type); err != nil {
			return err
		}
	}
	return nil
}

// checkValues finds what would make other readers refuse the file.
func checkValues(v *vector.Vector) error {
	switch v.Type.Kind {
	case vector.String:
		for row := range v.Len {
			if v.Valid.Has(row) && !utf8.Valid(v.Bytes(row)) {
				return errors.New("it has text that is not UTF-8; cast it to BINARY")
			}
		}
	case vector.Variant:
		for row := range v.Len {
			if _, _, err := variant.Split(v.Bytes(row)); err != nil && v.Valid.Has(row) {
				return err
			}
		}
	case vector.Map:
		if keys := v.Children[0].Children[0]; nullsIn(keys) > 0 {
			return errors.New("it has a map with a NULL key, which Vortex cannot hold")
		}
	default:
	}
	for _, child := range v.Children {
		if err := checkValues(child); err != nil {
			return err
		}
	}
	return nil
}
