package parquet

import "lakeglass/explore/internal/vector"

type physical int

const (
	group physical = iota - 1 // not a leaf
	boolean
	int32Type
	int64Type
	int96Type
	floatType
	doubleType
	byteArray
	fixedByteArray
)

var physicalNames = []string{"BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"}

func (p physical) String() string { return nameOf(physicalNames, int(p)) }

const (
	required = iota
	optional
	repeated
)

// annotation is a member of the LogicalType union.
type annotation int64

const (
	asString    annotation = 1
	asMap       annotation = 2
	asList      annotation = 3
	asEnum      annotation = 4
	asDecimal   annotation = 5
	asDate      annotation = 6
	asTime      annotation = 7
	asTimestamp annotation = 8
	asInterval  annotation = -1 // only ever a converted type
	asInteger   annotation = 10
	asNull      annotation = 11
	asJSON      annotation = 12
	asUUID      annotation = 14
	asFloat16   annotation = 15
	asVariant   annotation = 16
	asGeometry  annotation = 17
	asGeography annotation = 18
)

// logical is an annotation with its parameters.
type logical struct {
	annotation       annotation
	precision, scale int
	bits             int
	unsigned, utc    bool
	unit             vector.Unit
}

// convertedTypes spells the members of the older ConvertedType enum as logical types.
var convertedTypes = [...]logical{
	0:  {annotation: asString},
	1:  {annotation: asMap},
	2:  {annotation: asMap}, // MAP_KEY_VALUE, which some writers put in MAP's place
	3:  {annotation: asList},
	4:  {annotation: asEnum},
	5:  {annotation: asDecimal},
	6:  {annotation: asDate},
	7:  {annotation: asTime, unit: vector.Millis},
	8:  {annotation: asTime, unit: vector.Micros},
	9:  {annotation: asTimestamp, unit: vector.Millis, utc: true},
	10: {annotation: asTimestamp, unit: vector.Micros, utc: true},
	11: {annotation: asInteger, bits: 8, unsigned: true},
	12: {annotation: asInteger, bits: 16, unsigned: true},
	13: {annotation: asInteger, bits: 32, unsigned: true},
	14: {annotation: asInteger, bits: 64, unsigned: true},
	15: {annotation: asInteger, bits: 8},
	16: {annotation: asInteger, bits: 16},
	17: {annotation: asInteger, bits: 32},
	18: {annotation: asInteger, bits: 64},
	19: {annotation: asJSON},
	21: {annotation: asInterval},
}

// element is one entry of the footer's flattened schema.
type element struct {
	fieldID    int32
	name       string
	physical   physical
	length     int
	repetition int
	children   int
	logical
	// foreign is set for an annotation that this reader does not know.
	foreign bool
}

func (e *element) parse(t *thrift) {
	e.physical = group
	var converted logical
	var precision, scale int
	for f := t.fields(); f.next(); {
		switch f.id {
		case 1:
			e.physical = physical(f.int32())
		case 2:
			e.length = f.int32()
		case 3:
			e.repetition = f.int32()
		case 4:
			e.name = string(f.binary())
		case 5:
			e.children = f.int32()
		case 6:
			if number := f.int32(); number >= 0 && number < len(convertedTypes) {
				converted = convertedTypes[number]
			}
		case 7:
			scale = f.int32()
		case 8:
			precision = f.int32()
		case 9:
			e.fieldID = int32(f.int32())
		case 10:
			for union := f.fields(); union.next(); {
				e.parseLogical(annotation(union.id), union.fields())
			}
		}
	}
	if e.annotation == 0 {
		e.logical = converted
		e.precision, e.scale = precision, scale
	}
	if e.children > 0 {
		e.physical = group
	}
}

func (e *element) parseLogical(a annotation, f fields) {
	e.annotation = a
	for f.next() {
		timed := a == asTime || a == asTimestamp
		switch {
		case a == asDecimal && f.id == 1:
			e.scale = f.int32()
		case a == asDecimal && f.id == 2:
			e.precision = f.int32()
		case a == asInteger && f.id == 1:
			e.bits = f.int32()
		case a == asInteger && f.id == 2:
			e.unsigned = !f.bool()
		case timed && f.id == 1:
			e.utc = f.bool()
		case timed && f.id == 2:
			if unit := f.fields().member(); unit >= 1 && unit <= 3 {
				e.unit = [...]vector.Unit{vector.Millis, vector.Micros, vector.Nanos}[unit-1]
			} else {
				e.annotation = 0
			}
		}
	}
	if e.annotation <= 0 || e.annotation == 9 || e.annotation > asGeography {
		e.annotation, e.foreign = 0, true
	}
}
