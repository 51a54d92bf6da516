package vortex

import (
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// ptype is a machine type.
type ptype uint8

const (
	u8 ptype = iota
	u16
	u32
	u64
	i8
	i16
	i32
	i64
	f16
	f32
	f64
)

var ptypeKinds = [...]vector.Kind{
	vector.Uint8, vector.Uint16, vector.Uint32, vector.Uint64, vector.Int8, vector.Int16, vector.Int32, vector.Int64,
	vector.Float32, vector.Float32, vector.Float64,
}

func toPtype(stated uint64) ptype {
	need(stated <= uint64(f64), "it names an unknown number type")
	return ptype(stated)
}

func (p ptype) size() int     { return [...]int{1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8}[p] }
func (p ptype) signed() bool  { return p >= i8 && p <= i64 }
func (p ptype) integer() bool { return p <= i64 }

// kind numbers the types as the file's schema does.
type kind uint8

const (
	nullKind kind = iota + 1
	boolKind
	primitiveKind
	decimalKind
	utf8Kind
	binaryKind
	structKind
	listKind
	extensionKind
	fixedListKind
	variantKind
	unionKind
	mapKind
)

// dtype is a type in the file, and what it is read as.
type dtype struct {
	kind     kind
	nullable bool
	// typ is that of the vectors that an array of this dtype gives.
	typ   *vector.Type
	ptype ptype
	// fields has a struct's members, a list's element, a map's entry or an extension's storage.
	fields []*dtype
	// size is the length of a fixed-size list, or the zeros that a negative scale adds to a decimal.
	size int
	// projected says that of a struct only the given member is read, as chosen.
	projected bool
	member    int
	chosen    *dtype

	// convert turns an extension's storage into typ. It is nil if the storage is read as typ.
	convert conversion
	// ticks is how many units a timestamp's second has.
	ticks int64
	// unknown names a type that cannot be read.
	unknown string
}

var (
	boolType   = &dtype{kind: boolKind, typ: vector.Of(vector.Boolean)}
	binaryType = &dtype{kind: binaryKind, typ: vector.Of(vector.Binary)}
	int32Type  = vector.Of(vector.Int32)
	int64Type  = vector.Of(vector.Int64)
)

// numbers is a primitive dtype that is read as the given type.
func numbers(p ptype, as *vector.Type) *dtype { return &dtype{kind: primitiveKind, ptype: p, typ: as} }

func (d *dtype) isInteger() bool { return d.kind == primitiveKind && d.ptype.integer() }
func (d *dtype) isFloat() bool   { return d.kind == primitiveKind && !d.ptype.integer() }
func (d *dtype) isBytes() bool   { return d.kind == utf8Kind || d.kind == binaryKind }

// project returns the dtype under which a struct's arrays give only what a path leads to.
func (d *dtype) project(path source.Path) *dtype {
	if len(path) == 0 {
		return d
	}
	member := vector.FieldIndex(d.typ.Fields, path[0])
	if d.kind == extensionKind {
		narrowed := *d
		narrowed.fields = []*dtype{d.fields[0].project(path)}
		narrowed.typ = narrowed.fields[0].typ
		return &narrowed
	}
	return d.only(member, d.fields[member].project(path[1:]))
}

func (d *dtype) only(member int, as *dtype) *dtype {
	narrowed := *d
	narrowed.projected, narrowed.member, narrowed.chosen, narrowed.typ = true, member, as, as.typ
	return &narrowed
}

func structOf(names []string, members []*dtype) *dtype {
	fields := make([]vector.Field, len(members))
	for i, member := range members {
		fields[i] = vector.Field{Name: names[i], Type: member.typ}
	}
	vector.RenameDuplicates(fields)
	return &dtype{kind: structKind, fields: members, typ: vector.StructOf(fields...)}
}

// typeParts is what the two spellings of a dtype, FlatBuffers and Protocol Buffers, have in common.
// Both number a type's properties in the same order.
type typeParts interface {
	// resolve returns the kind and its properties.
	resolve() (kind, typeParts)
	property(slot, size int) uint64
	bytes(slot int) []byte
	inner(slot int) typeParts
	members(yield func(name []byte, member typeParts) bool)
}

func (t table) resolve() (kind, typeParts)     { return kind(t.number(0, 1)), t.child(1) }
func (t table) property(slot, size int) uint64 { return t.number(slot, size) }
func (t table) bytes(slot int) []byte          { return t.items(slot, 1) }
func (t table) inner(slot int) typeParts       { return t.child(slot) }

func (t table) members(yield func([]byte, typeParts) bool) {
	for i := range t.count(1) {
		if !yield(t.text(0, i), t.item(1, i)) {
			return
		}
	}
}

func (m message) resolve() (kind, typeParts) {
	for f := range m.fields {
		return kind(f.tag), f.bytes
	}
	return 0, m
}

func (m message) property(slot, _ int) uint64 { return m.field(slot + 1).number }
func (m message) bytes(slot int) []byte       { return m.child(slot + 1) }
func (m message) inner(slot int) typeParts    { return m.child(slot + 1) }

func (m message) members(yield func([]byte, typeParts) bool) {
	const uneven = "a struct has more or fewer names than members"
	var names [][]byte
	for f := range m.each(1) {
		names = append(names, f.bytes)
	}
	for f := range m.each(2) {
		if need(len(names) > 0, uneven); !yield(names[0], f.bytes) {
			return
		}
		names = names[1:]
	}
	need(len(names) == 0, uneven)
}
