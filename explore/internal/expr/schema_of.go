package expr

import (
	"slices"
	"strings"

	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

// inference finds one type for the elements of an array, and spells types as Spark's schemas do.
type inference struct {
	mixed        *vector.Type // for values that have nothing in common
	object, void string
}

func (n inference) merge(a, b *vector.Type) *vector.Type {
	switch {
	case a.Kind == vector.Null:
		return b
	case b.Kind == vector.Null || a.Equal(b):
		return a
	case a.IsNumeric() && b.IsNumeric():
		if t, _ := Widen(a, b); isExact(a) && isExact(b) && t.Precision <= maxDigits {
			return t
		}
		return doubleType
	case a.Kind == vector.List && b.Kind == vector.List:
		return vector.ListOf(n.merge(a.Element(), b.Element()))
	case a.Kind == vector.Struct && b.Kind == vector.Struct:
		return n.structOf(slices.Concat(a.Fields, b.Fields))
	}
	return n.mixed
}

// structOf sorts fields, and merges those of one name.
func (n inference) structOf(fields []vector.Field) *vector.Type {
	slices.SortStableFunc(fields, func(a, b vector.Field) int { return strings.Compare(a.Name, b.Name) })
	var merged []vector.Field
	for _, field := range fields {
		if last := len(merged) - 1; last >= 0 && merged[last].Name == field.Name {
			merged[last].Type = n.merge(merged[last].Type, field.Type)
		} else {
			merged = append(merged, field)
		}
	}
	return vector.StructOf(merged...)
}

func (n inference) container(isObject bool, items []vector.Field) *vector.Type {
	if isObject {
		return n.structOf(items)
	}
	element := voidType
	for _, item := range items {
		element = n.merge(element, item.Type)
	}
	return vector.ListOf(element)
}

func (n inference) append(dst []byte, t *vector.Type) []byte {
	switch t.Kind {
	case vector.Null:
		return append(dst, n.void...)
	case vector.List:
		return append(n.append(append(dst, "ARRAY<"...), t.Element()), '>')
	case vector.Struct:
		dst = append(dst, n.object+"<"...)
		for i, field := range t.Fields {
			name := field.Name
			if name == "" || isDigit(name[0]) || slices.ContainsFunc([]byte(name), func(b byte) bool { return b != '_' && !isAlphanumeric(b) }) {
				name = sqltext.QuoteName(name)
			}
			if i > 0 {
				dst = append(dst, ", "...)
			}
			dst = n.append(append(dst, name+": "...), field.Type)
		}
		return append(dst, '>')
	}
	return append(dst, strings.ToUpper(t.String())...)
}

func bindSchemaOfJSON(*Expr) evaluator {
	var parser jsonParser
	n := inference{stringType, "STRUCT", "STRING"}
	return eachTextOrError(func(dst []byte, c *call, row int) ([]byte, error) {
		v, err := parser.parse(c.bytes(0, row))
		if err != nil {
			return dst, err
		}
		return n.append(dst, n.ofJSON(v)), nil
	})
}

func (n inference) ofJSON(v jsonValue) *vector.Type {
	switch v.kind {
	case jsonFraction:
		return doubleType
	case jsonArray, jsonObject:
		items := make([]vector.Field, len(v.items))
		for i, item := range v.items {
			items[i] = vector.Field{Name: string(item.key), Type: n.ofJSON(item)}
		}
		return n.container(v.kind == jsonObject, items)
	}
	return v.primitive().Type
}

func schemaOfVariant(dst []byte, c *call, row int) ([]byte, error) {
	v, err := variant.ReadWhole(c.bytes(0, row))
	if err != nil {
		return dst, err
	}
	n := inference{variantType, "OBJECT", "VOID"}
	return n.append(dst, n.ofVariant(v)), nil
}

func (n inference) ofVariant(v variant.Value) *vector.Type {
	if v.IsObject() || v.IsArray() {
		var items []vector.Field
		for name, item := range v.Items() {
			items = append(items, vector.Field{Name: string(name), Type: n.ofVariant(item)})
		}
		return n.container(v.IsObject(), items)
	}
	s, _ := primitiveOf(v)
	return s.Type
}
