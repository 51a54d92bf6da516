package arrays

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"lakeglass/explore/internal/vector"
)

// column is a column of the result, or a part of a nested one.
type column struct {
	name     string
	typ      *vector.Type
	children []*column
	// ruledOut marks the units that cannot hold some value of a wide timestamp.
	ruledOut [arrow.Nanosecond + 1]bool
}

func newColumns(fields []vector.Field) []*column {
	columns := make([]*column, len(fields))
	for i, field := range fields {
		columns[i] = &column{name: field.Name, typ: field.Type, children: newColumns(field.Type.Fields)}
	}
	return columns
}

var plainTypes = map[vector.Kind]arrow.DataType{
	vector.Null:     arrow.Null,
	vector.Boolean:  arrow.FixedWidthTypes.Boolean,
	vector.Int8:     arrow.PrimitiveTypes.Int8,
	vector.Int16:    arrow.PrimitiveTypes.Int16,
	vector.Int32:    arrow.PrimitiveTypes.Int32,
	vector.Int64:    arrow.PrimitiveTypes.Int64,
	vector.Uint8:    arrow.PrimitiveTypes.Uint8,
	vector.Uint16:   arrow.PrimitiveTypes.Uint16,
	vector.Uint32:   arrow.PrimitiveTypes.Uint32,
	vector.Uint64:   arrow.PrimitiveTypes.Uint64,
	vector.Float32:  arrow.PrimitiveTypes.Float32,
	vector.Float64:  arrow.PrimitiveTypes.Float64,
	vector.Date:     arrow.FixedWidthTypes.Date32,
	vector.Time:     arrow.FixedWidthTypes.Time64ns,
	vector.Interval: arrow.FixedWidthTypes.MonthDayNanoInterval,
	vector.String:   arrow.BinaryTypes.String,
	vector.Binary:   arrow.BinaryTypes.Binary,
	vector.UUID:     &arrow.FixedSizeBinaryType{ByteWidth: uuidSize},
	vector.Geometry: arrow.BinaryTypes.Binary,
	vector.Variant: arrow.StructOf(
		arrow.Field{Name: "metadata", Type: arrow.BinaryTypes.Binary},
		arrow.Field{Name: "value", Type: arrow.BinaryTypes.Binary},
	),
}

// Extension types are named in field metadata, which is how IPC and the C
// interface carry them, so that nothing has to be registered.
var extensions = map[vector.Kind]arrow.Metadata{
	vector.UUID:     extension("arrow.uuid", ""),
	vector.Variant:  extension("arrow.parquet.variant", ""),
	vector.Geometry: extension("geoarrow.wkb", "{}"),
}

func extension(name, parameters string) arrow.Metadata {
	return arrow.NewMetadata([]string{"ARROW:extension:name", "ARROW:extension:metadata"}, []string{name, parameters})
}

func (c *column) field() (arrow.Field, error) {
	dataType, err := c.dataType()
	return arrow.Field{Name: c.name, Type: dataType, Nullable: true, Metadata: extensions[c.typ.Kind]}, err
}

func (c *column) dataType() (arrow.DataType, error) {
	members := make([]arrow.Field, len(c.children))
	for i, child := range c.children {
		var err error
		if members[i], err = child.field(); err != nil {
			return nil, err
		}
	}
	switch c.typ.Kind {
	case vector.Decimal:
		return decimalType(c.typ)
	case vector.Timestamp:
		return c.timestampType()
	case vector.List:
		return arrow.ListOfField(members[0]), nil
	case vector.Map:
		entry := members[0].Type.(*arrow.StructType)
		key := entry.Field(0)
		key.Nullable = false
		return arrow.MapOfFields(key, entry.Field(1)), nil
	case vector.Struct:
		return arrow.StructOf(members...), nil
	default:
		return plainTypes[c.typ.Kind], nil
	}
}

// decimalType passes over decimal32 and decimal64, which fewer readers know.
func decimalType(t *vector.Type) (arrow.DataType, error) {
	switch {
	case t.Storage() != vector.Bytes:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}, nil
	case t.Precision <= decimal256.MaxPrecision:
		return &arrow.Decimal256Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}, nil
	default:
		return nil, fmt.Errorf("%s is wider than the %d digits that Arrow allows; cast it to STRING", t, decimal256.MaxPrecision)
	}
}
