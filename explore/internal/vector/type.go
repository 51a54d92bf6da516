// Package vector holds the engine's types and column vectors.
package vector

import (
	"slices"
	"strconv"
	"strings"
)

// Kind is a logical type without its parameters.
type Kind uint8

const (
	Null Kind = iota // the type of a bare NULL; stored as Bits8, every row NULL
	Boolean
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Decimal   // the unscaled integer
	Date      // days since 1970-01-01
	Time      // nanoseconds since midnight
	Timestamp // Units since 1970-01-01T00:00:00
	Interval  // see MakeInterval
	String
	Binary
	UUID     // 16 bytes, big-endian
	Geometry // WKB
	Variant  // the metadata bytes, followed at once by the value bytes
	List     // Fields holds the element
	Map      // stored as a list; Fields holds one struct of key and value
	Struct
)

// Unit is the tick of a timestamp.
type Unit uint8

const (
	Millis Unit = iota
	Micros
	Nanos
	WideNanos // nanoseconds in 128 bits, which INT96 needs
)

// Nanoseconds is the length of one tick.
func (u Unit) Nanoseconds() int64 { return [...]int64{1e6, 1e3, 1, 1}[u] }

// Storage is how a type's values lie in memory. Kernels switch on it.
type Storage uint8

const (
	Bits8   Storage = iota // Null, Boolean: one byte, 0 or 1
	I32                    // Int8 to Int32, Uint8, Uint16, Date
	I64                    // Int64, Uint32, Time, Timestamp, Decimal to 18 digits
	U64                    // Uint64
	F32                    // Float32
	F64                    // Float64
	I128                   // Decimal to 38 digits, WideNanos, Interval
	Bytes                  // Offsets into Data; also Decimal past 38 digits (see BigDecimal)
	Lists                  // Offsets into Children[0]
	Structs                // Children, each as long as the struct
)

// Width is the size of one value, or 0 where it varies.
func (s Storage) Width() int { return [...]int{1, 4, 8, 8, 4, 8, 16, 0, 0, 0}[s] }

// Type is immutable once built. Every type admits NULL.
type Type struct {
	Kind             Kind
	Precision, Scale int  // Decimal
	Unit             Unit // Timestamp
	UTC              bool // Timestamp: an instant rather than a wall-clock reading
	Fields           []Field
}

// Field is a named column or struct member.
type Field struct {
	Name string
	Type *Type
	// ID is the field id in a file's schema, or 0. It is no part of a type.
	ID int32
}

var plainTypes = func() (types [Struct + 1]Type) {
	for kind := range types {
		types[kind].Kind = Kind(kind)
	}
	return types
}()

// Of returns the type of a kind that has no parameters.
func Of(kind Kind) *Type { return &plainTypes[kind] }

func DecimalOf(precision, scale int) *Type {
	return &Type{Kind: Decimal, Precision: precision, Scale: scale}
}

func TimestampOf(unit Unit, utc bool) *Type { return &Type{Kind: Timestamp, Unit: unit, UTC: utc} }
func ListOf(element *Type) *Type {
	return &Type{Kind: List, Fields: []Field{{Name: "element", Type: element}}}
}
func StructOf(fields ...Field) *Type { return &Type{Kind: Struct, Fields: fields} }

func MapOf(key, value *Type) *Type {
	return &Type{Kind: Map, Fields: []Field{{Name: "entries", Type: StructOf(Field{Name: "key", Type: key}, Field{Name: "value", Type: value})}}}
}

// Element is a list's element type, or a map's struct of key and value.
func (t *Type) Element() *Type { return t.Fields[0].Type }

// FieldIndex finds a field by its exact name, or returns -1.
func FieldIndex(fields []Field, name string) int {
	for i := range fields {
		if fields[i].Name == name {
			return i
		}
	}
	return -1
}

func (t *Type) Storage() Storage {
	switch t.Kind {
	case Null, Boolean:
		return Bits8
	case Int8, Int16, Int32, Uint8, Uint16, Date:
		return I32
	case Int64, Uint32, Time:
		return I64
	case Uint64:
		return U64
	case Float32:
		return F32
	case Float64:
		return F64
	case Interval:
		return I128
	case Timestamp:
		if t.Unit == WideNanos {
			return I128
		}
		return I64
	case Decimal:
		if t.Precision <= 18 {
			return I64
		}
		if t.Precision <= 38 {
			return I128
		}
	case List, Map:
		return Lists
	case Struct:
		return Structs
	}
	return Bytes
}

func (t *Type) IsInteger() bool  { return t.Kind >= Int8 && t.Kind <= Uint64 }
func (t *Type) IsUnsigned() bool { return t.Kind >= Uint8 && t.Kind <= Uint64 }
func (t *Type) IsFloat() bool    { return t.Kind == Float32 || t.Kind == Float64 }
func (t *Type) IsNumeric() bool  { return t.Kind >= Int8 && t.Kind <= Decimal }

// Orderable reports whether SQL can sort by the type.
func (t *Type) Orderable() bool {
	return t.Kind != Interval && t.Kind != Geometry && t.Kind != Variant && t.Kind != Map &&
		!slices.ContainsFunc(t.Fields, func(f Field) bool { return !f.Type.Orderable() })
}

func (t *Type) Equal(other *Type) bool {
	return t == other || t.Kind == other.Kind && t.Precision == other.Precision && t.Scale == other.Scale &&
		t.Unit == other.Unit && t.UTC == other.UTC && EqualFields(t.Fields, other.Fields)
}

func EqualFields(a, b []Field) bool {
	return slices.EqualFunc(a, b, func(x, y Field) bool { return x.Name == y.Name && x.Type.Equal(y.Type) })
}

var kindNames = [...]string{
	Null: "void", Boolean: "boolean", Int8: "tinyint", Int16: "smallint", Int32: "int", Int64: "bigint",
	Uint8: "utinyint", Uint16: "usmallint", Uint32: "uint", Uint64: "ubigint", Float32: "float", Float64: "double",
	Date: "date", Time: "time", Interval: "interval", String: "string", Binary: "binary", UUID: "uuid",
	Geometry: "geometry", Variant: "variant",
}

// String spells the type as SQL does.
func (t *Type) String() string {
	switch t.Kind {
	case Decimal:
		return "decimal(" + strconv.Itoa(t.Precision) + "," + strconv.Itoa(t.Scale) + ")"
	case Timestamp:
		name := "timestamp_ntz"
		if t.UTC {
			name = "timestamp"
		}
		return name + [...]string{"(3)", "", "(9)", "(9)"}[t.Unit]
	case List:
		return "array<" + t.Element().String() + ">"
	case Map:
		entry := t.Element().Fields
		return "map<" + entry[0].Type.String() + "," + entry[1].Type.String() + ">"
	case Struct:
		members := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			members[i] = f.Name + ":" + f.Type.String()
		}
		return "struct<" + strings.Join(members, ",") + ">"
	}
	return kindNames[t.Kind]
}
