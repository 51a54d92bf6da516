package parquet

import (
	"fmt"

	"lakeglass/explore/internal/vector"
)

// maxPrecision bounds the size of a decoded decimal, which the schema alone decides.
const maxPrecision = 10000

// leaf is a stored column: how its values lie in pages, and what they become.
type leaf struct {
	index int
	path  []string
	typ   *vector.Type

	physical physical
	width    int // of a stored value, with booleans as bytes; 0 for byte arrays
	// convert is nil where stored values are already laid out as the type's.
	convert conversion
	tick    int64 // nanoseconds in a stored unit of time

	order columnOrder
	// unordered is set where the order of the stored bounds is not that of typ.
	unordered bool

	maxRep, maxDef uint8
	slotDef        uint8 // levels below this belong to an empty or NULL list
	// inOptionalGroup says that a row can be NULL because a group above it is.
	inOptionalGroup bool
}

var physicalTypes = [...]struct {
	kind  vector.Kind
	width int
}{
	boolean: {vector.Boolean, 1}, int32Type: {vector.Int32, 4}, int64Type: {vector.Int64, 8},
	int96Type: {vector.Timestamp, 12}, floatType: {vector.Float32, 4}, doubleType: {vector.Float64, 8},
	byteArray: {vector.Binary, 0}, fixedByteArray: {vector.Binary, 0},
}

// resolve chooses the leaf's type. An annotation that is unknown, or does not
// suit the physical type, leaves the physical type as it is.
func (l *leaf) resolve(e *element) error {
	if e.physical < boolean || e.physical > fixedByteArray {
		return fmt.Errorf("physical type %v is not supported", e.physical)
	}
	l.physical, l.width, l.typ = e.physical, physicalTypes[e.physical].width, vector.Of(physicalTypes[e.physical].kind)
	switch l.physical {
	case int96Type:
		l.typ, l.convert = vector.TimestampOf(vector.WideNanos, true), fromInt96
	case fixedByteArray:
		if e.length <= 0 {
			return damaged("its values are said to be %d bytes long", e.length)
		}
		l.width, l.convert = e.length, fromFixedBytes
	}
	suits := true
	switch {
	case e.annotation == 0:
	case e.annotation == asNull:
		l.typ, l.convert, suits = vector.Of(vector.Null), toNothing, false
	case e.annotation == asDecimal && (l.physical == int32Type || l.physical == int64Type || l.physical >= byteArray):
		return l.resolveDecimal(e.precision, e.scale)
	case l.physical == int32Type:
		suits = l.resolveInt32(e.logical)
	case l.physical == int64Type:
		suits = l.resolveInt64(e.logical)
	case l.physical >= byteArray:
		suits = l.resolveBytes(e.annotation)
	}
	l.unordered = !suits || e.foreign || !l.typ.Orderable()
	return nil
}

func (l *leaf) resolveDecimal(precision, scale int) error {
	if precision < 1 || scale < 0 || max(precision, scale) > maxPrecision {
		return fmt.Errorf("DECIMAL(%d,%d) is not supported", precision, scale)
	}
	l.typ = vector.DecimalOf(max(precision, scale), scale)
	switch narrow := l.typ.Storage() == vector.I64; {
	case narrow && l.physical == int64Type:
	case narrow && l.physical == int32Type:
		l.convert = widenInt32
	case l.physical == fixedByteArray && narrow && l.width <= 8:
		l.convert = fromBigEndian
	case l.physical == fixedByteArray && l.typ.Storage() == vector.I128 && l.width > 8 && l.width <= 16:
		l.convert = fromBigEndian128
	default:
		l.convert = fromDecimalBytes
	}
	return nil
}

func (l *leaf) resolveInt32(a logical) bool {
	switch {
	case a.annotation == asDate:
		l.typ = vector.Of(vector.Date)
	case a.annotation == asTime && a.unit == vector.Millis:
		l.typ, l.convert, l.tick = vector.Of(vector.Time), fromTime, a.unit.Nanoseconds()
	case a.annotation != asInteger:
		return false
	case a.bits == 8:
		l.typ, l.convert = integerType(vector.Int8, vector.Uint8, a), narrowInt32
	case a.bits == 16:
		l.typ, l.convert = integerType(vector.Int16, vector.Uint16, a), narrowInt32
	case a.unsigned:
		l.typ, l.convert = vector.Of(vector.Uint32), widenUint32
	}
	return true
}

func integerType(signed, unsigned vector.Kind, a logical) *vector.Type {
	if a.unsigned {
		return vector.Of(unsigned)
	}
	return vector.Of(signed)
}

func (l *leaf) resolveInt64(a logical) bool {
	switch a.annotation {
	case asInteger:
		l.typ = integerType(vector.Int64, vector.Uint64, a)
	case asTimestamp:
		l.typ = vector.TimestampOf(a.unit, a.utc)
	case asTime:
		l.typ, l.convert, l.tick = vector.Of(vector.Time), fromTime, a.unit.Nanoseconds()
	default:
		return false
	}
	return true
}

func (l *leaf) resolveBytes(a annotation) bool {
	switch {
	case a == asString || a == asEnum || a == asJSON:
		l.typ = vector.Of(vector.String)
	case a == asGeometry || a == asGeography:
		l.typ = vector.Of(vector.Geometry)
	case a == asUUID && l.width == 16:
		l.typ = vector.Of(vector.UUID)
	case a == asFloat16 && l.width == 2:
		l.typ, l.convert = vector.Of(vector.Float32), fromFloat16
	case a == asInterval && l.width == 12:
		l.typ, l.convert = vector.Of(vector.Interval), fromInterval
	default:
		return false
	}
	return true
}

// convertedSize is how many bytes of Data each value takes after a conversion.
func (l *leaf) convertedSize() int {
	switch {
	case l.typ.Storage() != vector.Bytes:
		return l.typ.Storage().Width()
	case l.typ.Kind == vector.Decimal:
		return vector.BigDecimalWidth(l.typ)
	}
	return l.width
}
