package vortex

import (
	"strconv"

	"lakeglass/explore/internal/vector"
)

const mostPrecision = 76

// dtype reads a type that lies so many structs, lists and maps deep. The columns of a file are 1 deep.
func (a *allowance) dtype(spelled typeParts, depth int) *dtype {
	a.enter(0)
	defer a.leave()
	field := func(spelled typeParts) *dtype {
		a.field(depth + 1)
		return a.dtype(spelled, depth+1)
	}
	k, t := spelled.resolve()
	d := &dtype{kind: k}
	nullableSlot := 0
	switch k {
	case nullKind:
		d.typ, d.nullable = vector.Of(vector.Null), true
		return d
	case boolKind:
		d.typ = boolType.typ
	case primitiveKind:
		d.ptype, nullableSlot = toPtype(t.property(0, 1)), 1
		d.typ = vector.Of(ptypeKinds[d.ptype])
	case decimalKind:
		precision, scale := int(uint8(t.property(0, 1))), int(int8(t.property(1, 1)))
		need(precision >= 1 && precision <= mostPrecision, "a decimal has an impossible precision")
		// SQL has no negative scale, so the zeros are written out.
		d.size, nullableSlot = max(-scale, 0), 2
		d.typ = vector.DecimalOf(max(precision+d.size, scale), max(scale, 0))
	case utf8Kind:
		d.typ = vector.Of(vector.String)
	case binaryKind:
		d.typ = binaryType.typ
	case variantKind:
		d.typ = vector.Of(vector.Variant)
	case structKind:
		var names []string
		for name, member := range t.members {
			a.spend(len(name))
			names, d.fields = append(names, string(name)), append(d.fields, field(member))
		}
		d, nullableSlot = structOf(names, d.fields), 2
	case listKind, fixedListKind:
		d.fields, nullableSlot = []*dtype{field(t.inner(0))}, 1
		if d.typ = vector.ListOf(d.fields[0].typ); k == fixedListKind {
			d.size, nullableSlot = int(uint32(t.property(1, 4))), 2
		}
	case mapKind:
		entry := structOf([]string{"key", "value"}, []*dtype{field(t.inner(0)), field(t.inner(1))})
		d.fields, d.typ, nullableSlot = []*dtype{entry}, vector.MapOf(entry.fields[0].typ, entry.fields[1].typ), 3
	case extensionKind:
		return extensionOf(t.bytes(0), a.dtype(t.inner(1), depth), t.bytes(2))
	case unionKind:
		return unknownType("union")
	default:
		need(k != 0, "a column has no type")
		return unknownType("number " + strconv.Itoa(int(k)))
	}
	d.nullable = t.property(nullableSlot, 1) != 0
	return d
}

// unknownType keeps a place in the schema for a column that fails when it is read.
func unknownType(name string) *dtype {
	return &dtype{typ: binaryType.typ, nullable: true, unknown: name}
}
