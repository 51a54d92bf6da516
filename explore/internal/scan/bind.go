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
	if mapping.ByID && !slices.ContainsFunc(schema, func(field vector.Field) bool { return field.ID != 0 }) {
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
	b, err := findColumn(f.footer.Schema(), column, nil, nil)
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
	for _, name := range column.Path {
		if stored != nil && stored.Kind != vector.Struct {
			return nil, fmt.Errorf("%s is stored as %s, but the table says that it is a struct", b.path[len(b.path)-1], stored)
		}
		var at int
		if at, members = findField(fields, name, mapping, members); at < 0 || fields[at].Type.Kind == vector.Null {
			return &binding{constant: new(vector.NullOf(column.Type))}, nil
		}
		stored, b.path = fields[at].Type, append(b.path, fields[at].Name)
		fields = stored.Fields
	}
	b.convert, err = newConverter(stored, column.Type, mapping, members)
	return b, err
}

// findField returns the place among a file's fields of a table's column or
// struct member, or -1, and the mapping of what lies below it.
func findField(fields []vector.Field, name string, mapping *source.Mapping, mapped []source.MappedField) (int, []source.MappedField) {
	wanted := source.MappedField{Stored: name}
	if mapped != nil {
		at := slices.IndexFunc(mapped, func(field source.MappedField) bool { return field.Name == name })
		if at < 0 {
			return -1, nil
		}
		wanted = mapped[at]
	}
	if wanted.ID != 0 && mapping.ByID {
		return slices.IndexFunc(fields, func(field vector.Field) bool { return field.ID == wanted.ID }), wanted.Members
	}
	at := vector.FieldIndex(fields, wanted.Stored)
	if at < 0 && mapping != nil {
		at = slices.IndexFunc(fields, func(field vector.Field) bool { return strings.EqualFold(field.Name, wanted.Stored) })
	}
	return at, wanted.Members
}
