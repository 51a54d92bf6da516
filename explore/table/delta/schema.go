package delta

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// column is a field of the table's schema, or a list's element, or a map's entry, key or value.
type column struct {
	name string
	// stored is the name in data files, statistics and partition values.
	stored   string
	id       int32
	typ      *vector.Type
	members  []*column // follows typ.Fields
	notNull  bool
	metadata map[string]string
}

var primitives = map[string]*vector.Type{
	"string": vector.Of(vector.String), "binary": vector.Of(vector.Binary), "boolean": vector.Of(vector.Boolean),
	"byte": vector.Of(vector.Int8), "short": vector.Of(vector.Int16), "integer": vector.Of(vector.Int32), "long": vector.Of(vector.Int64),
	"float": vector.Of(vector.Float32), "double": vector.Of(vector.Float64), "decimal": vector.DecimalOf(10, 0),
	"date": vector.Of(vector.Date), "timestamp": vector.TimestampOf(vector.Micros, true), "timestamp_ntz": vector.TimestampOf(vector.Micros, false),
	"variant": vector.Of(vector.Variant), "void": vector.Of(vector.Null), "null": vector.Of(vector.Null),
}

func primitive(name string) (*vector.Type, error) {
	if t := primitives[name]; t != nil {
		return t, nil
	}
	switch base, arguments, _ := strings.Cut(strings.TrimSuffix(name, ")"), "("); base {
	case "char", "varchar":
		return primitives["string"], nil
	case "decimal":
		first, second, _ := strings.Cut(strings.ReplaceAll(arguments, " ", ""), ",")
		precision, _ := strconv.Atoi(first)
		if scale, err := strconv.Atoi(second); err == nil && 0 <= scale && max(scale, 1) <= precision && precision <= 38 {
			return vector.DecimalOf(precision, scale), nil
		}
	}
	return nil, fmt.Errorf("the type %q is not supported", name)
}

// parseSchema returns the struct of the table's columns.
func parseSchema(text string, mapped bool) (*column, error) {
	root := &column{}
	if text == "" {
		return nil, errors.New("it is missing")
	}
	if err := root.parseType(text, mapped); err != nil {
		return nil, err
	}
	if root.typ.Kind != vector.Struct {
		return nil, errors.New("it is not a struct")
	}
	return root, nil
}

// parts splits an object into its members' spellings, which may come in any order.
func parts(text string) (map[string]string, error) {
	s, values := newScanner(text), map[string]string{}
	for key := range s.members() {
		values[key] = s.raw()
	}
	return values, s.err
}

func (c *column) parseType(text string, mapped bool) (err error) {
	if s := newScanner(text); s.peek() != '{' {
		c.typ, err = primitive(s.loose())
		return err
	}
	part, err := parts(text)
	if err != nil {
		return err
	}
	switch kind := newScanner(part["type"]).loose(); kind {
	case "struct":
		return c.parseFields(part["fields"], mapped)
	case "udt":
		return c.parseType(part["sqlType"], mapped)
	case "array":
		element := &column{name: "element", stored: "element"}
		err = element.parseType(part["elementType"], mapped)
		c.members, c.typ = []*column{element}, vector.ListOf(element.typ)
	case "map":
		key, value := &column{name: "key", stored: "key"}, &column{name: "value", stored: "value"}
		err = cmp.Or(key.parseType(part["keyType"], mapped), value.parseType(part["valueType"], mapped))
		c.typ = vector.MapOf(key.typ, value.typ)
		c.members = []*column{{name: "entry", stored: "entry", typ: c.typ.Element(), members: []*column{key, value}}}
	default:
		err = fmt.Errorf("the type %q is not supported", kind)
	}
	return err
}

func (c *column) parseFields(text string, mapped bool) error {
	var fields []vector.Field
	s, seen := newScanner(text), map[string]bool{}
	for range s.items() {
		member, err := parseField(s.raw(), mapped)
		if err == nil && seen[member.name] {
			err = errors.New("it appears twice")
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", member.name, err)
		}
		seen[member.name] = true
		c.members, fields = append(c.members, member), append(fields, vector.Field{Name: member.name, Type: member.typ})
	}
	c.typ = vector.StructOf(fields...)
	return s.err
}

func parseField(text string, mapped bool) (*column, error) {
	part, err := parts(text)
	c := &column{name: newScanner(part["name"]).string(), notNull: part["nullable"] == "false", metadata: newScanner(part["metadata"]).stringMap()}
	if c.stored = c.name; mapped {
		id, _ := strconv.ParseInt(c.metadata["delta.columnMapping.id"], 10, 32)
		c.stored, c.id = cmp.Or(c.metadata["delta.columnMapping.physicalName"], c.name), int32(id)
	}
	return c, cmp.Or(err, c.parseType(part["type"], mapped), c.checkTypeChanges())
}

func (c *column) checkTypeChanges() error {
	s := newScanner(c.metadata["delta.typeChanges"])
	for range s.items() {
		change := s.stringMap()
		from, fromErr := primitive(change["fromType"])
		to, toErr := primitive(change["toType"])
		if fromErr != nil || toErr != nil || !widens(from, to) {
			return fmt.Errorf("its change of type from %s to %s is not one that the protocol allows", change["fromType"], change["toType"])
		}
	}
	return nil
}

// widens reports whether the protocol lets a table of one flat type read files of another.
func widens(from, to *vector.Type) bool {
	switch {
	case from.Kind == vector.Null || from.Equal(to):
		return true
	case to.IsInteger():
		return from.IsInteger() && from.Kind < to.Kind
	case to.Kind == vector.Float64:
		return from.Kind == vector.Float32 || from.IsInteger() && from.Kind != vector.Int64
	case to.Kind == vector.Timestamp:
		return from.Kind == vector.Date && !to.UTC
	case to.Kind != vector.Decimal:
		return false
	case from.IsInteger():
		// The protocol asks for 10 or 20 digits, but its preview took any decimal that holds the integer.
		return to.Precision-to.Scale >= [...]int{3, 5, 10, 19}[from.Kind-vector.Int8]
	}
	return from.Kind == vector.Decimal && to.Scale >= from.Scale && to.Precision-to.Scale >= from.Precision-from.Scale
}

// member prefers the exact name, and otherwise ignores case as Delta does. It may return nil.
func (c *column) member(name string) *column {
	return c.memberBy(name, func(m *column) string { return m.name })
}

func (c *column) storedMember(stored string) *column {
	return c.memberBy(stored, func(m *column) string { return m.stored })
}

func (c *column) memberBy(wanted string, nameOf func(*column) string) *column {
	at := slices.IndexFunc(c.members, func(m *column) bool { return nameOf(m) == wanted })
	if at < 0 {
		at = slices.IndexFunc(c.members, func(m *column) bool { return strings.EqualFold(nameOf(m), wanted) })
	}
	if at < 0 {
		return nil
	}
	return c.members[at]
}

func (c *column) mappedMembers() []source.MappedField {
	var fields []source.MappedField
	for _, m := range c.members {
		fields = append(fields, source.MappedField{Name: m.name, Stored: m.stored, ID: m.id, Members: m.mappedMembers()})
	}
	return fields
}
