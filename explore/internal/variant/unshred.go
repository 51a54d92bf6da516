package variant

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"lakeglass/explore/internal/vector"
)

// Unshred appends one variant to dst for each row of group, the flat struct
// vector of a Parquet VARIANT group as it is stored, shredded or not.
//
// A row that could be read in two ways is an error, as is a typed_value of a
// type that VariantShredding.md does not list. The types are checked even if group is empty.
func Unshred(dst, group *vector.Vector) error {
	return UnshredWithin(dst, group, func(int) error { return nil })
}

// UnshredWithin is Unshred that reports its output as it grows, since each row can repeat the names of the shredded fields.
func UnshredWithin(dst, group *vector.Vector, spend func(bytes int) error) error {
	b := builder{names: dictionary{slots: map[string]int{}}}
	root, err := bind(group, &b.names)
	if err != nil {
		return err
	}
	metadata := member(group, "metadata")
	if metadata == nil || metadata.Type.Storage() != vector.Bytes {
		return errors.New("invalid variant: it has no binary metadata column")
	}
	for row := range group.Len {
		if !group.Valid.Has(row) {
			dst.AppendNulls(1)
			continue
		}
		if !metadata.Valid.Has(row) {
			return errors.New("invalid variant: its metadata is NULL")
		}
		if err := b.names.load(metadata.Bytes(row)); err != nil {
			return err
		}
		b.out = b.out[:0]
		if err := b.value(root, row); err != nil {
			return err
		}
		before := len(dst.Data)
		dst.Data = append(b.names.appendTo(dst.Data), b.out...)
		if err := spend(len(dst.Data) - before); err != nil {
			return err
		}
		dst.EndRow()
	}
	return nil
}

// builder encodes one value at a time into out.
type builder struct {
	names dictionary
	out   []byte
	// entries is a stack of the members of the containers being built.
	entries []entry
	header  []byte
}

type entry struct {
	name       []byte
	id, offset int
}

func (s *shredding) missing(row int) bool {
	return !s.group.Valid.Has(row) || !present(s.value, row) && !present(s.typed, row)
}

func (b *builder) value(s *shredding, row int) (err error) {
	switch {
	case s.missing(row):
		// Where a value is required, a missing one reads as the variant null.
		b.out = append(b.out, typeNull)
	case !present(s.typed, row):
		var value []byte
		value, err = firstValue(s.value.Bytes(row))
		b.out = append(b.out, value...)
	case s.typed.Type.Kind == vector.Struct:
		err = b.object(s, row)
	case present(s.value, row):
		err = errors.New("invalid variant: value and typed_value are both set")
	case s.element != nil:
		err = b.array(s, row)
	default:
		b.out, err = s.appendPrimitive(b.out, row)
	}
	return err
}

func (b *builder) array(s *shredding, row int) error {
	start, first := len(b.out), len(b.entries)
	for i := s.typed.Offsets[row]; i < s.typed.Offsets[row+1]; i++ {
		b.entries = append(b.entries, entry{offset: len(b.out) - start})
		if err := b.value(s.element, int(i)); err != nil {
			return err
		}
	}
	b.close(basicArray, start, first)
	return nil
}

func (b *builder) object(s *shredding, row int) error {
	start, first := len(b.out), len(b.entries)
	for i := range s.fields {
		field := &s.fields[i]
		if field.missing(row) {
			continue
		}
		b.entries = append(b.entries, entry{field.name, b.names.id(field), len(b.out) - start})
		if err := b.value(field.shredding, row); err != nil {
			return err
		}
	}
	if present(s.value, row) {
		if err := b.unshreddedFields(s, s.value.Bytes(row), start); err != nil {
			return err
		}
		slices.SortFunc(b.entries[first:], func(x, y entry) int { return bytes.Compare(x.name, y.name) })
	}
	b.close(basicObject, start, first)
	return nil
}

// unshreddedFields adds the rest of a partly shredded object to the one that begins at start.
func (b *builder) unshreddedFields(s *shredding, value []byte, start int) error {
	if len(value) == 0 || value[0]&3 != basicObject {
		return errors.New("invalid variant: a value that is not an object has shredded fields")
	}
	rest, err := readContainer(value)
	if err != nil {
		return err
	}
	for i := range rest.count {
		id := rest.ids.at(i)
		name, err := b.names.name(id)
		if err != nil {
			return err
		}
		if _, err := rest.item(i); err != nil {
			return err
		}
		if s.hasField(name) {
			return fmt.Errorf("invalid variant: field %q is both shredded and in value", name)
		}
		b.entries = append(b.entries, entry{name, id, len(b.out) - start + rest.offsets.at(i)})
	}
	b.out = append(b.out, rest.values...)
	return nil
}

func (s *shredding) hasField(name []byte) bool {
	_, found := slices.BinarySearchFunc(s.fields, name, func(f shreddedField, name []byte) int { return bytes.Compare(f.name, name) })
	return found
}

// close puts a header before the values in out[start:], whose entries are entries[first:].
func (b *builder) close(basic, start, first int) {
	entries, size := b.entries[first:], len(b.out)-start
	offsetWidth, idWidth, large := widthOf(size), 0, 0
	if len(entries) > 0xff {
		large = 1
	}
	flags := large << 2
	if basic == basicObject {
		idWidth = widthOf(max(b.names.count+len(b.names.added)-1, 0))
		flags = large<<4 | (idWidth-1)<<2
	}
	header := append(b.header[:0], byte((flags|(offsetWidth-1))<<2|basic))
	header = appendUnsigned(header, len(entries), 1+3*large)
	for i := range entries {
		header = appendUnsigned(header, entries[i].id, idWidth)
	}
	for i := range entries {
		header = appendUnsigned(header, entries[i].offset, offsetWidth)
	}
	b.header = appendUnsigned(header, size, offsetWidth)
	b.out, b.entries = slices.Insert(b.out, start, b.header...), b.entries[:first]
}
