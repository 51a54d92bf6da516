package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// binding says where a file keeps one of the table's columns.
type binding struct {
	// constant is set for a partition value, or for a column that the file lacks.
	constant *vector.Scalar
	// path is set if the file stores the column, and convert if it does so in another type.
	path    source.Path
	convert converter
	// series gives the values of the rows that store none.
	series *series
	note   *vector.Vector
}

// series is a value for each row of a file: first, plus step for each row before it.
type series struct{ first, step int64 }

func (s series) at(row int64) int64 { return s.first + s.step*row }

// plain reports whether the file's indexes describe the column.
func (b *binding) plain() bool { return b.path != nil && b.series == nil }

// stated returns a column's binding if the table alone settles it, and nil if that takes the footer.
func (f *File) stated(column int) *binding {
	c, data := f.columns[column], f.data
	name := c.Path[0]
	if !c.Hidden {
		for i := range data.Constants {
			if constant := &data.Constants[i]; constant.Column == name {
				return &binding{constant: &constant.Value}
			}
		}
		return nil
	}
	if at := slices.IndexFunc(data.Notes, func(note source.Note) bool { return note.Column == name }); at >= 0 {
		return noteBinding(data.Notes[at])
	}
	switch {
	case name == FilePath:
		return &binding{constant: new(vector.StringOf(data.Object.Name))}
	case name == RowIndex:
		return &binding{series: &series{step: 1}}
	case name == source.ChangeType, data.Lineage != nil && (name == RowID || name == RowVersion):
		return nil
	}
	return &binding{constant: new(vector.NullOf(c.Type))}
}

func noteBinding(note source.Note) *binding {
	switch {
	case note.Values == nil:
		return &binding{series: &series{note.First, 1}}
	case note.Values.Form == vector.Constant:
		return &binding{constant: new(note.Values.Get(0))}
	}
	return &binding{note: note.Values}
}

func (f *File) bind(ctx context.Context, column int) (*binding, error) {
	if b := f.bindings[column]; b != nil {
		return b, nil
	}
	b := f.stated(column)
	if b == nil {
		err := f.LoadFooter(ctx)
		if err != nil {
			return nil, err
		}
		if b, err = f.stored(f.columns[column]); err != nil {
			return nil, f.fail(fmt.Errorf("column %q: %w", strings.Join(f.columns[column].Path, "."), err))
		}
	}
	if f.bindings == nil {
		f.bindings = map[int]*binding{}
	}
	f.bindings[column] = b
	return b, nil
}

func (f *File) stored(column Column) (*binding, error) {
	schema, mapping := f.footer.Schema(), f.data.Mapping
	if mapping == nil {
		return findColumn(schema, column, nil, nil)
	}
	if column.Hidden {
		return f.storedHidden(column)
	}
	if mapping.ByID && !mapping.Aliased && !slices.ContainsFunc(schema, func(field vector.Field) bool { return field.ID != 0 }) {
		return nil, errors.New("the table finds its columns by field id, but this file has none")
	}
	return findColumn(schema, column, mapping, mapping.Columns)
}

func (f *File) storedHidden(column Column) (*binding, error) {
	var fallback *series
	switch column.Path[0] {
	case RowID:
		column.Path, fallback = source.Path{f.data.Mapping.RowID}, &series{f.data.Lineage.FirstRowID, 1}
	case RowVersion:
		column.Path, fallback = source.Path{f.data.Mapping.RowVersion}, &series{f.data.Lineage.Version, 0}
	}
	mapping, mapped := f.data.Mapping, f.data.Mapping.Columns
	if fallback == nil || mappedField(column.Path[0], mapped) == nil {
		mapping, mapped = nil, nil
	}
	b, err := findColumn(f.footer.Schema(), column, mapping, mapped)
	switch {
	case err != nil || fallback == nil:
	case b.path == nil && fallback.step == 0:
		b.constant = new(vector.Int64Of(fallback.first))
	default:
		b.constant, b.series = nil, fallback
	}
	return b, err
}

func findColumn(fields []vector.Field, column Column, mapping *source.Mapping, members []source.MappedField) (_ *binding, err error) {
	b := &binding{}
	var stored *vector.Type
	for depth, name := range column.Path {
		if stored != nil && stored.Kind != vector.Struct {
			return nil, fmt.Errorf("%s is stored as %s, but the table says that it is a struct", b.path[len(b.path)-1], stored)
		}
		at, wanted := findField(fields, name, mapping, members)
		if at < 0 && wanted.Default != nil {
			return defaultBinding(b.path, memberAt(*wanted.Default, column.Path[depth+1:], column.Type)), nil
		} else if at < 0 || fields[at].Type.Kind == vector.Null {
			return &binding{constant: new(vector.NullOf(column.Type))}, nil
		}
		stored, b.path = fields[at].Type, append(b.path, fields[at].Name)
		fields, members = stored.Fields, wanted.Members
	}
	b.convert, err = newConverter(stored, column.Type, mapping, members)
	return b, err
}

// defaultBinding gives a value to every row, or to those in which the struct at the parent path is not NULL.
func defaultBinding(parent source.Path, value vector.Scalar) *binding {
	if parent == nil || value.Null {
		return &binding{constant: &value}
	}
	var out vector.Vector
	return &binding{path: parent, convert: func(v *vector.Vector) (*vector.Vector, error) { return fillMember(&out, v, value), nil }}
}

// memberAt goes down through structs to a value of type t.
func memberAt(value vector.Scalar, path source.Path, t *vector.Type) vector.Scalar {
	for _, name := range path {
		at := vector.FieldIndex(value.Type.Fields, name)
		if value.Null || at < 0 {
			return vector.NullOf(t)
		}
		value = value.Items[at]
	}
	return value
}

func mappedField(name string, mapped []source.MappedField) *source.MappedField {
	for i := range mapped {
		if mapped[i].Name == name {
			return &mapped[i]
		}
	}
	return nil
}

// findField returns the place among a file's fields of a table's column or struct member, or -1, and its mapping.
func findField(fields []vector.Field, name string, mapping *source.Mapping, mapped []source.MappedField) (int, source.MappedField) {
	wanted := source.MappedField{Stored: name}
	if mapped != nil {
		found := mappedField(name, mapped)
		if found == nil {
			return -1, wanted
		}
		wanted = *found
	}
	if wanted.ID != 0 && mapping.ByID {
		at := slices.IndexFunc(fields, func(field vector.Field) bool { return field.ID == wanted.ID })
		if at < 0 {
			at = slices.IndexFunc(fields, func(field vector.Field) bool { return field.ID == 0 && slices.Contains(wanted.Aliases, field.Name) })
		}
		return at, wanted
	}
	at := vector.FieldIndex(fields, wanted.Stored)
	if at < 0 && mapping != nil {
		at = slices.IndexFunc(fields, func(field vector.Field) bool { return strings.EqualFold(field.Name, wanted.Stored) })
	}
	return at, wanted
}
