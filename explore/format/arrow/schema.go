package arrow

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// layout is how a field's values lie in buffers.
type layout uint8

const (
	nullLayout layout = iota
	bitLayout
	fixedLayout
	bytesLayout
	viewLayout
	listLayout
	listViewLayout
	fixedListLayout
	structLayout
	sparseLayout
	denseLayout
	runLayout
	codedLayout
)

// bufferCounts leaves out the data buffers of views, which each batch counts for itself.
var bufferCounts = [...]int{
	bitLayout: 2, fixedLayout: 2, bytesLayout: 3, viewLayout: 2, listLayout: 2, listViewLayout: 3,
	fixedListLayout: 1, structLayout: 1, sparseLayout: 1, denseLayout: 2, codedLayout: 2,
}

// field is a column, or a part of a nested one.
type field struct {
	name   string
	typ    *vector.Type
	layout layout
	// width is the bytes in a fixed value, an offset or a code, or the elements in a fixed list.
	width   int
	convert conversion // nil if fixed values are stored as a vector keeps them
	// unsupported is reported when the column is read, so that the others still open.
	unsupported error
	children    []*field
	typeIDs     []int64 // of a union's children
	// stored is the struct that a variant is put together from.
	stored *vector.Type
	// marksVariant is how Spark says that the struct around this field is a variant.
	marksVariant bool
	// values describes the entries of the dictionary with this id.
	values     *field
	dictionary int64
	place
}

// place counts the nodes, buffers and view columns that come before a field in a batch.
type place struct{ node, buffer, views int }

type schemaReader struct {
	// oldUnions have a validity buffer.
	oldUnions bool
	// room is what the metadata could hold if no two fields or names shared their bytes.
	room    int
	counted int // fields
}

func (s *schemaReader) spend(bytes int) error {
	if s.room -= bytes; s.room < 0 {
		return damaged("its schema has more parts than its bytes can hold")
	}
	return nil
}

func readSchema(schema table, version int64) (*field, error) {
	if schema.integer(0, 2, 0) != 0 {
		return nil, errors.New("big-endian Arrow data is not supported")
	}
	s := schemaReader{oldUnions: version < versionV5, room: 16 * len(schema.Bytes)}
	root := &field{layout: structLayout}
	var err error
	if root.children, err = s.fields(schema.tables(1), new(place), 1); err != nil {
		return nil, err
	}
	root.typ = structOf(root.children)
	return root, nil
}

func (s *schemaReader) fields(tables iter.Seq[table], next *place, depth int) ([]*field, error) {
	var fields []*field
	for t := range tables {
		if depth > source.MaxNesting {
			return nil, source.ErrNestedTooDeep
		}
		if s.counted++; s.counted > source.MaxColumns {
			return nil, source.ErrTooManyColumns
		}
		f, err := s.field(t, next, depth)
		if err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

func (s *schemaReader) field(t table, next *place, depth int) (*field, error) {
	encoding := t.table(4)
	if encoding.Bytes == nil {
		return s.plainField(t, next, depth)
	}
	values, err := s.plainField(t, new(place), depth)
	if err != nil {
		return nil, err
	}
	f := &field{name: values.name, typ: values.typ, layout: codedLayout, values: values, dictionary: encoding.integer(0, 8, 0), place: *next}
	next.node, next.buffer = next.node+1, next.buffer+bufferCounts[codedLayout]
	if f.width = int(encoding.table(1).integer(0, 4, 32) / 8); !slices.Contains([]int{1, 2, 4, 8}, f.width) {
		return nil, damaged("the dictionary codes of column %q have %d bytes", f.name, f.width)
	}
	return f, nil
}

func (s *schemaReader) plainField(t table, next *place, depth int) (f *field, err error) {
	f = &field{name: string(t.text(0)), place: *next}
	id, parameters := typeID(t.integer(2, 1, 0)), t.table(3)
	if err := f.setType(id, parameters); err != nil {
		return nil, fmt.Errorf("column %q: %w", f.name, err)
	}
	if err := s.spend(64 + len(f.name) + 8*len(f.typeIDs)); err != nil {
		return nil, err
	}
	if id == unionType && s.oldUnions {
		f.buffer++
	}
	next.node, next.buffer = f.node+1, f.buffer+bufferCounts[f.layout]
	if f.layout == viewLayout {
		next.views++
	}
	if f.children, err = s.fields(t.tables(5), next, depth+1); err != nil {
		return nil, err
	}
	if !f.nest(id) {
		return nil, damaged("column %q has children that do not suit its type", f.name)
	}
	for pair := range t.tables(6) {
		key, value := pair.text(0), pair.text(1)
		if err := s.spend(64); err != nil {
			return nil, err
		}
		if string(key) == "ARROW:extension:name" {
			f.extend(string(value[:min(len(value), longestExtension)]))
		}
		f.marksVariant = f.marksVariant || f.name == "metadata" && string(key) == "variant" && string(value) == "true"
	}
	if len(f.children) == 2 && f.children[0].name == "value" && f.children[1].marksVariant {
		f.extend("arrow.parquet.variant")
	}
	return f, nil
}

// nest gives a field the type that its children make, and reports whether they suit it.
func (f *field) nest(id typeID) bool {
	switch f.layout {
	case listLayout, listViewLayout, fixedListLayout:
		if len(f.children) != 1 {
			return false
		}
		element := f.children[0].typ
		if f.typ = vector.ListOf(element); id == mapType {
			if element.Kind != vector.Struct || len(element.Fields) != 2 {
				return false
			}
			f.typ = vector.MapOf(element.Fields[0].Type, element.Fields[1].Type)
		}
	case sparseLayout, denseLayout:
		f.typ = structOf(f.children)
		for stated := len(f.typeIDs) > 0; !stated && len(f.typeIDs) < len(f.children); {
			f.typeIDs = append(f.typeIDs, int64(len(f.typeIDs)))
		}
		return len(f.typeIDs) == len(f.children)
	case structLayout:
		f.typ = structOf(f.children)
	case runLayout:
		if len(f.children) != 2 || f.children[0].layout != fixedLayout || !f.children[0].typ.IsInteger() {
			return false
		}
		f.typ = f.children[1].typ
	default:
		return len(f.children) == 0
	}
	return true
}

// longestExtension is longer than any name that extend knows.
const longestExtension = 32

// extend applies the extension types that the engine has a type for. Any other is read as it is stored.
func (f *field) extend(name string) {
	switch {
	case name == "arrow.uuid" && f.typ.Kind == vector.Binary && f.layout == fixedLayout && f.width == 16:
		f.typ = vector.Of(vector.UUID)
	case name == "arrow.bool8" && f.typ.Kind == vector.Int8 && f.layout == fixedLayout:
		f.typ, f.convert = vector.Of(vector.Boolean), fromBool8
	case (name == "geoarrow.wkb" || name == "ogc.wkb") && f.typ.Kind == vector.Binary:
		f.typ = vector.Of(vector.Geometry)
	case (name == "arrow.parquet.variant" || name == "parquet.variant") && f.layout == structLayout && f.stored == nil:
		f.typ, f.stored = vector.Of(vector.Variant), f.typ
	}
}

func structOf(children []*field) *vector.Type {
	members := make([]vector.Field, len(children))
	for i, child := range children {
		members[i] = vector.Field{Name: child.name, Type: child.typ}
	}
	vector.RenameDuplicates(members)
	return vector.StructOf(members...)
}

// only returns a struct less the members that are off a path, as far as those are stored apart.
func (f *field) only(path []string) *field {
	if len(path) == 0 || f.layout != structLayout {
		return f
	}
	pruned, member := *f, f.children[vector.FieldIndex(f.typ.Fields, path[0])].only(path[1:])
	pruned.children, pruned.typ = []*field{member}, vector.StructOf(vector.Field{Name: path[0], Type: member.typ})
	return &pruned
}
