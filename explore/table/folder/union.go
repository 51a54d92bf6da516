package folder

import (
	"fmt"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// union gathers the columns of all files, in the order in which they first appear.
type union struct {
	columns []*column
	byName  map[string]*column
	// width counts the columns and their nested fields.
	width int
}

func widthOf(t *vector.Type) int {
	width := 1
	if t.Kind == vector.Map {
		t = t.Element()
	}
	for _, field := range t.Fields {
		width += widthOf(field.Type)
	}
	return width
}

func tooWide(file string) error {
	return fmt.Errorf("%s: with this file the table has %w; open the files as separate tables", file, source.ErrTooManyColumns)
}

type column struct {
	vector.Field
	// seen has the first file of each distinct type, to name both sides of a conflict.
	seen []sighting
}

type sighting struct {
	t    *vector.Type
	file string
	text bool // the file is, so that any of its values can be given as a string
}

func (u *union) clone() *union {
	cloned := &union{byName: map[string]*column{}, width: u.width}
	for _, c := range u.columns {
		copied := &column{c.Field, slices.Clone(c.seen)}
		cloned.byName[c.Name], cloned.columns = copied, append(cloned.columns, copied)
	}
	return cloned
}

func (u *union) add(m *member, schema []vector.Field) error {
	if u.byName == nil {
		u.byName = map[string]*column{}
	}
	for _, field := range schema {
		if slices.ContainsFunc(m.partitions, func(p partition) bool { return p.key == field.Name }) {
			continue
		}
		c := u.byName[field.Name]
		if c == nil {
			c = &column{Field: field}
			u.byName[field.Name], u.columns, u.width = c, append(u.columns, c), u.width+widthOf(c.Type)
		}
		before := c.Type
		if err := c.admit(sighting{field.Type, m.Object.Name, m.text() != nil}); err != nil {
			return err
		} else if c.Type != before {
			u.width += widthOf(c.Type) - widthOf(before)
		}
		if u.width > source.MaxColumns {
			return tooWide(m.Object.Name)
		}
	}
	return nil
}

func (c *column) admit(next sighting) error {
	if slices.ContainsFunc(c.seen, func(s sighting) bool { return s.t.Equal(next.t) }) {
		return nil
	}
	if len(c.seen) > 0 {
		wide, ok := expr.Widen(c.Type, next.t)
		if !ok && next.text && c.seen[0].text {
			wide = vector.Of(vector.String)
		} else if !ok {
			return c.clash(next)
		}
		c.Type = wide
	}
	c.seen = append(c.seen, next)
	return nil
}

func (c *column) clash(next sighting) error {
	at := slices.IndexFunc(c.seen, func(s sighting) bool { _, ok := expr.Widen(s.t, next.t); return !ok })
	return conflict(c.Name, c.seen[max(at, 0)], next)
}

func conflict(name string, a, b sighting) error {
	return fmt.Errorf("column %q is %s in %s but %s in %s, and no type holds both exactly; open the files as separate tables",
		name, a.t, a.file, b.t, b.file)
}

// schema puts the partition columns last. Where some files store such a column
// instead of having it in their path, the keys take the type that holds both.
func (u *union) schema(keys partitionKeys) ([]vector.Field, error) {
	var fields []vector.Field
	for _, c := range u.columns {
		key := keys.find(c.Name)
		if key == nil {
			fields = append(fields, c.Field)
			continue
		}
		wide, ok := expr.Widen(key.Type, c.Type)
		if c.Type.Kind == vector.String {
			wide, ok = c.Type, true
		}
		if !ok || !key.parseAs(wide) {
			return nil, conflict(c.Name, sighting{t: key.Type, file: "the path of " + key.firstFile}, c.seen[0])
		}
	}
	width := u.width
	for _, key := range keys {
		if u.byName[key.Name] == nil {
			if width++; width > source.MaxColumns {
				return nil, tooWide(key.firstFile)
			}
		}
		fields = append(fields, key.Field)
	}
	return fields, nil
}
