package vortex

import (
	"slices"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

// parquetVariant is the columns of a Parquet VARIANT group.
type parquetVariant struct {
	typ   *vector.Type
	group array
}

// statedType reads a type from an encoding's metadata. Each has the limit on fields to itself.
func (n node) statedType(spelled message) *dtype {
	n.fields = 0
	return n.allowance.dtype(spelled, 0)
}

func parseParquetVariant(n node) array {
	n.expect(n.dtype.kind == variantKind)
	names, members := []string{"metadata"}, []*dtype{binaryType}
	if n.metadata.count(1) != 0 {
		names, members = append(names, "value"), append(members, binaryType)
	}
	if typed := n.metadata.child(2); typed != nil {
		names, members = append(names, "typed_value"), append(members, n.statedType(typed))
	}
	a := parquetVariant{typ: n.dtype.typ}
	n.dtype = structOf(names, members)
	n.dtype.nullable = true
	a.group = parseStruct(n)
	return a
}

func (a parquetVariant) read(s *reading, dst *vector.Vector, from, to int) {
	group := s.temporary(a.group, from, to)
	defer recycle(group)
	s.costly = true
	sound(variant.UnshredWithin(dst.Reset(a.typ), group, func(bytes int) error {
		s.afford(bytes)
		return nil
	}))
}

// shredded is variants of which some parts have moved to a typed array.
type shredded struct {
	rest, typed array
	typedAs     *vector.Type
}

func parseVariant(n node) array {
	n.expect(n.dtype.kind == variantKind)
	rest := n.child(0, n.dtype, n.rows)
	if typed := n.metadata.child(1); typed != nil {
		d := n.statedType(typed)
		return shredded{rest, n.child(1, d, n.rows), d.typ}
	}
	return rest
}

func (a shredded) read(s *reading, dst *vector.Vector, from, to int) {
	rest, typed := s.temporary(a.rest, from, to), spare().Reset(a.typedAs)
	defer recycle(rest, typed)
	s.readValid(a.typed, typed, rest.Valid, from, to)
	s.flatten(typed)
	s.costly = true
	s.afford(filelimit.FlatSize(rest, 0, rest.Len))
	dst.Reset(rest.Type)
	for row := range rest.Len {
		if typed.IsNull(row) {
			dst.AppendRange(rest, row, row+1)
			continue
		}
		others, err := variant.ReadWhole(rest.Bytes(row))
		sound(err)
		before := len(dst.Data)
		appendVariant(dst, typed.Get(row), &others)
		s.afford(len(dst.Data) - before)
	}
}

// appendVariant appends a typed value as a variant. If it is a struct, others may have more members for it.
func appendVariant(dst *vector.Vector, typed vector.Scalar, others *variant.Value) {
	b := variant.NewBuilder()
	sound(merge(b, typed, others))
	dst.Data = b.AppendTo(dst.Data)
	dst.EndRow()
}

func merge(b *variant.Builder, typed vector.Scalar, others *variant.Value) error {
	switch {
	case typed.Null && others != nil:
		return b.Copy(*others)
	case typed.Null:
	case typed.Type.Kind == vector.Variant:
		value, err := variant.ReadWhole(typed.Bytes)
		if err != nil {
			return err
		}
		return b.Copy(value)
	case typed.Type.Kind == vector.List:
		return b.Container(false, len(typed.Items), func(i int) ([]byte, error) { return nil, merge(b, typed.Items[i], nil) })
	case typed.Type.Kind == vector.Struct:
		return mergeObject(b, typed, others)
	}
	return b.Primitive(typed)
}

func mergeObject(b *variant.Builder, typed vector.Scalar, others *variant.Value) error {
	type member struct {
		name  string
		typed vector.Scalar
		other *variant.Value
	}
	var members []member
	for i, item := range typed.Items {
		if !item.Null {
			members = append(members, member{name: typed.Type.Fields[i].Name, typed: item})
		}
	}
	if typedCount := len(members); others != nil && others.IsObject() {
		for name, value := range others.Items() {
			if at := slices.IndexFunc(members[:typedCount], func(m member) bool { return m.name == string(name) }); at >= 0 {
				members[at].other = &value
			} else {
				members = append(members, member{string(name), vector.Scalar{Null: true}, &value})
			}
		}
	}
	return b.Container(true, len(members), func(i int) ([]byte, error) {
		return []byte(members[i].name), merge(b, members[i].typed, members[i].other)
	})
}
