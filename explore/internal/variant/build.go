package variant

import (
	"bytes"
	"fmt"
	"slices"

	"lakeglass/explore/internal/vector"
)

// Builder encodes one variant.
type Builder struct {
	builder
	ids     map[string]int
	scratch vector.Vector
}

func NewBuilder() *Builder {
	b := &Builder{ids: map[string]int{}}
	b.names.encoded = []byte{1, 0, 0} // no names
	b.names.metadata, _ = readMetadata(b.names.encoded)
	return b
}

// Primitive adds NULL, or a value of a type that can be shredded.
func (b *Builder) Primitive(s vector.Scalar) (err error) {
	if s.Null {
		b.out = append(b.out, typeNull)
		return nil
	}
	column := shredding{typed: b.scratch.Reset(s.Type)}
	if column.primitive, err = primitiveType(s.Type); err == nil {
		column.typed.Append(s)
		b.out, err = column.appendPrimitive(b.out, 0)
	}
	return err
}

// Container adds an object or an array. item adds one value, and returns its name in an object.
func (b *Builder) Container(isObject bool, count int, item func(i int) ([]byte, error)) error {
	start, first := len(b.out), len(b.entries)
	for i := range count {
		offset := len(b.out) - start
		name, err := item(i)
		if err != nil {
			return err
		}
		id, known := b.ids[string(name)]
		if isObject && !known {
			id = len(b.ids)
			b.ids[string(name)], b.names.added = id, append(b.names.added, name)
		}
		b.entries = append(b.entries, entry{name, id, offset})
	}
	if !isObject {
		b.close(basicArray, start, first)
		return nil
	}
	members := b.entries[first:]
	slices.SortFunc(members, func(x, y entry) int { return bytes.Compare(x.name, y.name) })
	for i := 1; i < len(members); i++ {
		if members[i].id == members[i-1].id {
			return fmt.Errorf("a variant cannot hold the key %q twice", members[i].name)
		}
	}
	b.close(basicObject, start, first)
	return nil
}

// Copy adds a value that came from ReadWhole.
func (b *Builder) Copy(v Value) error {
	if !v.IsObject() && !v.IsArray() {
		b.out = append(b.out, v.data...)
		return nil
	}
	var names [][]byte
	var items []Value
	for name, item := range v.Items() {
		names, items = append(names, name), append(items, item)
	}
	return b.Container(v.IsObject(), len(items), func(i int) ([]byte, error) { return names[i], b.Copy(items[i]) })
}

// AppendTo appends the finished variant.
func (b *Builder) AppendTo(dst []byte) []byte { return append(b.names.appendTo(dst), b.out...) }
