package variant

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"lakeglass/explore/internal/vector"
)

// shredding is one group of value and typed_value, bound to its vectors.
type shredding struct {
	group        *vector.Vector
	value, typed *vector.Vector // nil if the file leaves the column out

	primitive byte            // the variant type of a typed_value that is not nested
	element   *shredding      // typed_value is a list
	fields    []shreddedField // typed_value is a struct; in the order of their names
}

type shreddedField struct {
	name []byte
	slot int // in dictionary.ids
	*shredding
}

func member(group *vector.Vector, name string) *vector.Vector {
	if at := vector.FieldIndex(group.Type.Fields, name); at >= 0 {
		return group.Children[at]
	}
	return nil
}

func present(v *vector.Vector, row int) bool {
	return v != nil && v.Valid.Has(row) && v.Type.Kind != vector.Null
}

// bind checks a group's shape against VariantShredding.md and notes the names of its fields.
func bind(group *vector.Vector, names *dictionary) (_ *shredding, err error) {
	s := &shredding{group: group}
	if group.Type.Kind == vector.Struct {
		s.value, s.typed = member(group, "value"), member(group, "typed_value")
	}
	switch {
	case s.value == nil && s.typed == nil:
		return nil, fmt.Errorf("invalid variant: %s has neither value nor typed_value", group.Type)
	case s.value != nil && s.value.Type.Storage() != vector.Bytes:
		return nil, fmt.Errorf("invalid variant: its value is %s, not binary", s.value.Type)
	case s.typed == nil:
	case s.typed.Type.Kind == vector.List:
		s.element, err = bind(s.typed.Children[0], names)
	case s.typed.Type.Kind == vector.Struct:
		s.fields, err = bindFields(s.typed, names)
	default:
		s.primitive, err = primitiveType(s.typed.Type)
	}
	return s, err
}

func bindFields(object *vector.Vector, names *dictionary) ([]shreddedField, error) {
	fields := make([]shreddedField, len(object.Children))
	for i, field := range object.Type.Fields {
		s, err := bind(object.Children[i], names)
		if err != nil {
			return nil, err
		}
		fields[i] = shreddedField{[]byte(field.Name), names.slot(field.Name), s}
	}
	slices.SortFunc(fields, func(a, b shreddedField) int { return bytes.Compare(a.name, b.name) })
	for i := 1; i < len(fields); i++ {
		if bytes.Equal(fields[i].name, fields[i-1].name) {
			return nil, fmt.Errorf("invalid variant: field %q is shredded twice", fields[i].name)
		}
	}
	return fields, nil
}

var plainPrimitives = [vector.Struct]byte{
	vector.Boolean: typeTrue, vector.Int8: typeInt8, vector.Int16: typeInt16, vector.Int32: typeInt32,
	vector.Int64: typeInt64, vector.Float32: typeFloat, vector.Float64: typeDouble, vector.Date: typeDate,
	vector.Time: typeTime, vector.String: typeString, vector.Binary: typeBinary, vector.UUID: typeUUID,
}

// primitiveType follows the table "Shredded Value Types".
func primitiveType(t *vector.Type) (byte, error) {
	isDecimal, isTimestamp := t.Kind == vector.Decimal, t.Kind == vector.Timestamp
	switch {
	case t.Kind == vector.Null || plainPrimitives[t.Kind] != typeNull:
		return plainPrimitives[t.Kind], nil
	case isDecimal && t.Precision <= 9:
		return typeDecimal4, nil
	case isDecimal && t.Precision <= 18:
		return typeDecimal8, nil
	case isDecimal && t.Precision <= 38:
		return typeDecimal16, nil
	case isTimestamp && t.Unit == vector.Micros && t.UTC:
		return typeInstantMicros, nil
	case isTimestamp && t.Unit == vector.Micros:
		return typeLocalMicros, nil
	case isTimestamp && t.Unit == vector.Nanos && t.UTC:
		return typeInstantNanos, nil
	case isTimestamp && t.Unit == vector.Nanos:
		return typeLocalNanos, nil
	}
	return 0, fmt.Errorf("invalid variant: a value cannot be shredded as %s", t)
}

// appendPrimitive encodes a row of a typed_value that is not nested.
func (s *shredding) appendPrimitive(dst []byte, row int) ([]byte, error) {
	v, header := s.typed, s.primitive<<2
	switch s.primitive {
	case typeTrue:
		if v.Data[row] == 0 {
			header = typeFalse << 2
		}
		return append(dst, header), nil
	case typeString, typeBinary:
		data := v.Bytes(row)
		if s.primitive == typeString && len(data) < 64 {
			return append(append(dst, byte(len(data))<<2|basicShortString), data...), nil
		}
		return append(appendUnsigned(append(dst, header), len(data), 4), data...), nil
	case typeUUID:
		if len(v.Bytes(row)) != 16 {
			return dst, errors.New("invalid variant: a shredded UUID does not have 16 bytes")
		}
		return append(append(dst, header), v.Bytes(row)...), nil
	case typeTime:
		nanos := vector.View[int64](v.Data)[row]
		if nanos%1000 != 0 {
			return dst, errors.New("invalid variant: a shredded time is finer than microseconds")
		}
		return appendUnsigned(append(dst, header), int(nanos/1000), 8), nil
	}
	// The rest are little-endian in both places, and no wider in the variant.
	dst = append(dst, header)
	size := fixedSizes[s.primitive]
	if v.Type.Kind == vector.Decimal {
		dst, size = append(dst, byte(v.Type.Scale)), size-1
	}
	return append(dst, v.Data[row*v.Type.Storage().Width():][:size]...), nil
}
