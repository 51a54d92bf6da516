package iceberg

import (
	"encoding/json"
	"fmt"
	"slices"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// The reserved fields in which a file keeps the lineage of rows that came from other files.
var lineageFields = []source.MappedField{{Name: "\x00_row_id", ID: 2147483540}, {Name: "\x00_last_updated_sequence_number", ID: 2147483539}}

// view is a table's files as one schema shows them.
type view struct {
	schema  *schema
	root    *column
	mapping *source.Mapping
	// byID has the columns and struct members outside any list or map, dropped ones too.
	byID map[int32]located
	// aliases is nil unless the table has a name mapping, and so may have files that other writers made.
	aliases map[int32][]string
	// misnumbered says that the name mapping has other ids than the schema, as early Impala's has for nested types.
	misnumbered bool
}

type located struct {
	*column
	path source.Path
}

type mappedName struct {
	ID     *int32       `json:"field-id"`
	Names  []string     `json:"names"`
	Fields []mappedName `json:"fields"`
}

func (m *metadata) newView(s *schema) (*view, error) {
	root, err := s.root()
	if err != nil {
		return nil, err
	}
	v := &view{schema: s, root: root, byID: map[int32]located{}}
	v.locate(root.members, nil)
	// An equality delete still applies once its column is dropped.
	for _, other := range slices.Backward(m.Schemas) {
		if other == s || m.Format == 1 {
			continue
		}
		if old, err := other.root(); err == nil {
			v.keepDropped(located{column: root}, old)
		}
	}
	if text, ok := m.Properties["schema.name-mapping.default"]; ok {
		var names []mappedName
		if err := json.Unmarshal([]byte(text), &names); err != nil {
			return nil, fmt.Errorf("its name mapping is damaged: %w", err)
		}
		v.aliases = map[int32][]string{}
		v.addAliases(names, false)
	}
	columns, err := v.mapped(root, new(defaults))
	v.mapping = &source.Mapping{
		Columns: append(columns, lineageFields...), ByID: true, Aliased: v.aliases != nil,
		RowID: lineageFields[0].Name, RowVersion: lineageFields[1].Name,
	}
	return v, err
}

func (v *view) locate(members []*column, parent source.Path) {
	for _, member := range members {
		path := append(slices.Clip(parent), member.Name)
		if v.byID[member.ID] = (located{member, path}); member.typ.Kind == vector.Struct {
			v.locate(member.members, path)
		}
	}
}

func (v *view) keepDropped(parent located, old *column) {
	for _, member := range old.members {
		own, has := v.byID[member.ID]
		if !has {
			member.Name = fmt.Sprintf("%s (dropped field %d)", member.Name, member.ID)
			parent.dropped = append(parent.dropped, member)
			v.locate([]*column{member}, parent.path)
		} else if own.typ.Kind == vector.Struct && member.typ.Kind == vector.Struct {
			v.keepDropped(own, member)
		}
	}
}

func (v *view) addAliases(names []mappedName, nested bool) {
	for _, name := range names {
		if name.ID != nil {
			v.aliases[*name.ID] = name.Names
			v.misnumbered = v.misnumbered || nested && len(v.byID[*name.ID].path) == 1
		}
		v.addAliases(name.Fields, true)
	}
}

func (v *view) mapped(c *column, d *defaults) (fields []source.MappedField, err error) {
	for _, member := range slices.Concat(c.members, c.dropped) {
		field := source.MappedField{Name: member.Name, Stored: member.Name, ID: member.ID, Aliases: v.aliases[member.ID]}
		if v.misnumbered {
			field.Aliases = []string{member.Name}
		}
		if field.Members, err = v.mapped(member, d); err != nil {
			return nil, err
		}
		initial, err := d.valueOf(member, member.Initial)
		if err != nil {
			return nil, fmt.Errorf("the default of %q: %w", member.Name, err)
		}
		if !initial.Null {
			field.Default = &initial
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// find returns nil for a path that leads nowhere.
func (v *view) find(path source.Path) *column {
	c := v.root
	for i := 0; i < len(path) && c != nil; i++ {
		c = first(c.members, func(member *column) bool { return member.Name == path[i] })
	}
	return c
}

// key returns the places of the identifier fields, or nil unless all are top-level columns.
func (v *view) key() (key []int) {
	for _, id := range v.schema.Identifiers {
		at := slices.IndexFunc(v.root.members, func(c *column) bool { return c.ID == id })
		if at < 0 {
			return nil
		}
		key = append(key, at)
	}
	return key
}
