package filewrite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"lakeglass/explore/internal/vector"
)

// orderedGroup keeps its members in their order, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (g *orderedGroup) add(name string, node parquet.Node) {
	g.Group[name] = node
	g.fields = append(g.fields, parquet.Group{name: node}.Fields()...)
}

func parquetSchema(fields []vector.Field) (*parquet.Schema, error) {
	root := orderedGroup{Group: parquet.Group{}}
	for _, field := range fields {
		node, err := parquetNode(field.Type)
		if err != nil {
			return nil, vector.ColumnError(field.Name, err)
		}
		root.add(field.Name, parquet.Optional(node))
	}
	return parquet.NewSchema("schema", root), nil
}

func parquetNode(t *vector.Type) (parquet.Node, error) {
	if t.Kind == vector.Struct && len(t.Fields) == 0 {
		return nil, errors.New("a struct has no members, which Parquet does not allow; cast it to STRING")
	}
	members := t.Fields
	if t.Kind == vector.Map {
		members = t.Element().Fields
	}
	group, nodes := orderedGroup{Group: parquet.Group{}}, []parquet.Node(nil)
	for _, member := range members {
		node, err := parquetNode(member.Type)
		if err != nil {
			return nil, err
		}
		if group.Group[member.Name] != nil {
			return nil, fmt.Errorf("a struct has two members named %q, which Parquet does not allow; rename one", member.Name)
		}
		nodes = append(nodes, node)
		group.add(member.Name, parquet.Optional(node))
	}
	switch t.Kind {
	case vector.Struct:
		return group, nil
	case vector.List:
		return parquet.List(parquet.Optional(nodes[0])), nil
	case vector.Map:
		return parquet.Map(nodes[0], parquet.Optional(nodes[1])), nil
	case vector.Variant:
		return parquet.Variant(), nil
	}
	if slices.Contains(plainEncoded, t.Kind) {
		return parquet.Encoded(parquetLeaf(t), &parquet.Plain), nil
	}
	return parquet.Encoded(parquetLeaf(t), &parquet.RLEDictionary), nil
}

// Floats are here because parquet-go lets a NaN spoil the bounds of a dictionary page.
var plainEncoded = []vector.Kind{vector.Null, vector.Boolean, vector.Float32, vector.Float64, vector.Interval, vector.UUID, vector.Geometry}

var plainLeaves = map[vector.Kind]parquet.Node{
	vector.Null:     parquet.Leaf(alwaysNull{parquet.Int32Type}),
	vector.Boolean:  parquet.Leaf(parquet.BooleanType),
	vector.Int8:     parquet.Int(8),
	vector.Int16:    parquet.Int(16),
	vector.Int32:    parquet.Int(32),
	vector.Int64:    parquet.Int(64),
	vector.Uint8:    parquet.Uint(8),
	vector.Uint16:   parquet.Uint(16),
	vector.Uint32:   parquet.Uint(32),
	vector.Uint64:   parquet.Uint(64),
	vector.Float32:  parquet.Leaf(parquet.FloatType),
	vector.Float64:  parquet.Leaf(parquet.DoubleType),
	vector.Date:     parquet.Date(),
	vector.Time:     parquet.TimeAdjusted(parquet.Nanosecond, false),
	vector.Interval: parquet.IntervalNode(),
	vector.String:   parquet.String(),
	vector.Binary:   parquet.Leaf(parquet.ByteArrayType),
	vector.UUID:     parquet.UUID(),
	vector.Geometry: parquet.Geometry(""),
}

func parquetLeaf(t *vector.Type) parquet.Node {
	switch {
	case t.Kind == vector.Timestamp:
		return parquet.TimestampAdjusted([]parquet.TimeUnit{parquet.Millisecond, parquet.Microsecond, parquet.Nanosecond}[t.Unit], t.UTC)
	case t.Kind != vector.Decimal:
		return plainLeaves[t.Kind]
	case t.Precision <= int32Digits:
		return parquet.Decimal(t.Scale, t.Precision, parquet.Int32Type)
	case t.Storage() == vector.I64:
		return parquet.Decimal(t.Scale, t.Precision, parquet.Int64Type)
	}
	return parquet.Decimal(t.Scale, t.Precision, parquet.FixedLenByteArrayType(decimalWidth(t)))
}

const int32Digits = 9

// decimalWidth is the fewest bytes that hold the digits and a sign.
func decimalWidth(t *vector.Type) int { return vector.Pow10(t.Precision).BitLen()/8 + 1 }

// alwaysNull is the logical type UNKNOWN, on a physical type that parquet-go can write.
type alwaysNull struct{ parquet.Type }

func (alwaysNull) LogicalType() *format.LogicalType { return parquet.NullType.LogicalType() }
