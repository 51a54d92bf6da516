package scan

import (
	"fmt"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

// converter restates a file's vector in the table's type. It keeps the order
// of values, so bounds may go through it too. Its result is good until the next call.
type converter func(*vector.Vector) (*vector.Vector, error)

// newConverter returns nil if the vectors can be used as they are. Members maps the fields of to.
func newConverter(from, to *vector.Type, mapping *source.Mapping, members []source.MappedField) (converter, error) {
	switch {
	case from.Kind == vector.Struct && to.Kind == vector.Variant:
		var flat, out vector.Vector
		return func(v *vector.Vector) (*vector.Vector, error) {
			return &out, variant.Unshred(out.Reset(to), v.Flatten(&flat))
		}, nil
	case from.Kind == to.Kind && len(to.Fields) > 0:
		return nestedConverter(from, to, mapping, members)
	case from.Equal(to):
		return nil, nil
	case from.Kind == vector.Binary && (to.Kind == vector.UUID || to.Kind == vector.Geometry):
		return relabeller(to), nil
	case !expr.Restates(to, from):
		return nil, fmt.Errorf("it is stored as %s, but the table says %s", from, to)
	}
	cast, err := expr.Cast(expr.Column(0, "", from), to, false)
	if err != nil {
		return nil, err
	}
	program := expr.Compile(cast)
	return func(v *vector.Vector) (*vector.Vector, error) {
		results, err := program.Eval(&vector.Batch{Len: v.Len, Columns: []*vector.Vector{v}})
		if err != nil {
			return nil, err
		}
		return results[0], nil
	}, nil
}

// relabeller is for bytes that a writer stored without saying what they are.
func relabeller(to *vector.Type) converter {
	var flat, out vector.Vector
	return func(v *vector.Vector) (*vector.Vector, error) {
		out = *v.Flatten(&flat)
		out.Type = to
		for row := 0; row < out.Len && to.Kind == vector.UUID; row++ {
			if size := len(out.Bytes(row)); size != 16 && out.Valid.Has(row) {
				return nil, fmt.Errorf("a value has %d bytes, but the table says %s", size, to)
			}
		}
		return &out, nil
	}
}

// fillMember gives a value to each row in which a struct is not NULL.
func fillMember(dst, parent *vector.Vector, value vector.Scalar) *vector.Vector {
	dst.Reset(value.Type)
	for row := range parent.Len {
		if parent.IsNull(row) {
			dst.AppendNulls(1)
		} else {
			dst.Append(value)
		}
	}
	return dst
}

// child is where one field of a nested type comes from. At is -1 if the file lacks it, and it is then initial or else NULL.
type child struct {
	at      int
	initial *vector.Scalar
	convert converter
	scratch vector.Vector
}

func nestedConverter(from, to *vector.Type, mapping *source.Mapping, members []source.MappedField) (converter, error) {
	children, same := make([]child, len(to.Fields)), from.Equal(to)
	for i, field := range to.Fields {
		c := &children[i]
		var below []source.MappedField
		if to.Kind == vector.Struct {
			var wanted source.MappedField
			c.at, wanted = findField(from.Fields, field.Name, mapping, members)
			c.initial, below = wanted.Default, wanted.Members
		} else if len(members) > 0 {
			below = members[0].Members
			if to.Kind == vector.Map {
				below = entryMembers(below)
			}
		}
		if c.at >= 0 {
			var err error
			if c.convert, err = newConverter(from.Fields[c.at].Type, field.Type, mapping, below); err != nil {
				return nil, err
			}
		}
		same = same && c.at == i && c.convert == nil
	}
	if same {
		return nil, nil
	}
	var flat vector.Vector
	out := vector.Vector{Type: to, Children: make([]*vector.Vector, len(children))}
	return func(v *vector.Vector) (_ *vector.Vector, err error) {
		v = v.Flatten(&flat)
		out.Len, out.Valid, out.Offsets = v.Len, v.Valid, v.Offsets
		for i := range children {
			if out.Children[i], err = children[i].from(v, to.Fields[i].Type); err != nil {
				return nil, err
			}
		}
		return &out, nil
	}, nil
}

// entryMembers names the key and value of a map, which every file spells alike.
func entryMembers(mapped []source.MappedField) []source.MappedField {
	entry := []source.MappedField{{Name: "key", Stored: "key"}, {Name: "value", Stored: "value"}}
	for i := range min(len(mapped), len(entry)) {
		entry[i].Members = mapped[i].Members
	}
	return entry
}

func (c *child) from(parent *vector.Vector, t *vector.Type) (*vector.Vector, error) {
	switch {
	case c.at < 0 && c.initial != nil:
		return fillMember(&c.scratch, parent, *c.initial), nil
	case c.at < 0:
		c.scratch.Reset(t).AppendNulls(parent.Len)
		return &c.scratch, nil
	case c.convert == nil:
		return parent.Children[c.at], nil
	}
	converted, err := c.convert(parent.Children[c.at])
	if err != nil {
		return nil, err
	}
	return converted.Flatten(&c.scratch), nil
}
