package vortex

import (
	"strconv"

	"lakeglass/explore/internal/vector"
)

const (
	deepest        = 100
	mostPrecision  = 76
	smallestObject = 2
)

// allowance bounds a walk over nested metadata, whose parts may point at one another.
type allowance struct{ parts, depth int }

func allowanceFor(data []byte) *allowance { return &allowance{parts: len(data)/smallestObject + 1} }

func (a *allowance) enter() {
	a.parts, a.depth = a.parts-1, a.depth+1
	need(a.parts >= 0, "its metadata has more parts than bytes for them")
	if a.depth > deepest {
		must(contentError("it is nested more than " + strconv.Itoa(deepest) + " levels deep"))
	}
}

func (a *allowance) leave() { a.depth-- }

func (a *allowance) dtype(spelled typeParts) *dtype {
	a.enter()
	defer a.leave()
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
		names, types := t.members()
		for _, member := range types {
			d.fields = append(d.fields, a.dtype(member))
		}
		d, nullableSlot = structOf(names, d.fields), 2
	case listKind, fixedListKind:
		d.fields, nullableSlot = []*dtype{a.dtype(t.inner(0))}, 1
		if d.typ = vector.ListOf(d.fields[0].typ); k == fixedListKind {
			d.size, nullableSlot = int(uint32(t.property(1, 4))), 2
		}
	case mapKind:
		entry := structOf([]string{"key", "value"}, []*dtype{a.dtype(t.inner(0)), a.dtype(t.inner(1))})
		d.fields, d.typ, nullableSlot = []*dtype{entry}, vector.MapOf(entry.fields[0].typ, entry.fields[1].typ), 3
	case extensionKind:
		return extensionOf(string(t.bytes(0)), a.dtype(t.inner(1)), t.bytes(2))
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
