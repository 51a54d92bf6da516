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

// The keys of a column's metadata that mean something to a reader.
var columnKeys = []string{
	"comment", "CURRENT_DEFAULT", "delta.generationExpression", "delta.invariants", "delta.typeChanges",
	"delta.columnMapping.id", "delta.columnMapping.physicalName",
	"delta.identity.start", "delta.identity.step", "delta.identity.allowExplicitInsert",
}

// schemaParser goes through the text once. The members of an object may come in any order.
type schemaParser struct {
	*scanner
	mapped  bool
	columns int
	// exceeded is the limit at which it stopped.
	exceeded error
}

// parseSchema returns the struct of the table's columns.
func parseSchema(text string, mapped bool) (*column, error) {
	if text == "" {
		return nil, errors.New("it is missing")
	}
	p, root := &schemaParser{scanner: newScanner(text), mapped: mapped}, &column{}
	if err := p.parseType(root, 0); cmp.Or(p.err, err) != nil {
		return nil, cmp.Or(p.exceeded, p.err, err)
	}
	if root.typ.Kind != vector.Struct {
		return nil, errors.New("it is not a struct")
	}
	return root, nil
}

// parseMember reads the type of a column at a depth, which is 1 for those of the table.
func (p *schemaParser) parseMember(c *column, depth int) error {
	switch p.columns++; {
	case p.columns > source.MaxColumns:
		p.exceeded = source.ErrTooManyColumns
	case depth > source.MaxNesting:
		p.exceeded = source.ErrNestedTooDeep
	default:
		return p.parseType(c, depth)
	}
	p.fail(p.exceeded)
	return p.exceeded
}

var errNoType = errors.New("it has no type")

func (p *schemaParser) parseType(c *column, depth int) (err error) {
	if p.peek() != '{' {
		c.typ, err = primitive(p.loose())
		return err
	}
	var kind string
	parts := map[string]*column{}
	for key := range p.members() {
		switch key {
		case "type":
			kind = p.loose()
		case "fields":
			parts[key] = &column{}
			err = cmp.Or(err, p.parseFields(parts[key], depth))
		case "sqlType":
			parts[key] = &column{}
			err = cmp.Or(err, p.parseType(parts[key], depth))
		case "elementType", "keyType", "valueType":
			name := strings.TrimSuffix(key, "Type")
			parts[key] = &column{name: name, stored: name}
			err = cmp.Or(err, p.parseMember(parts[key], depth+1))
		}
	}
	if err != nil {
		return err
	}
	return c.assemble(kind, parts)
}

func (c *column) assemble(kind string, parts map[string]*column) error {
	fields, plain, element, key, value := parts["fields"], parts["sqlType"], parts["elementType"], parts["keyType"], parts["valueType"]
	switch {
	case kind == "struct" && fields != nil:
		c.members, c.typ = fields.members, fields.typ
	case kind == "udt" && plain != nil:
		c.members, c.typ = plain.members, plain.typ
	case kind == "array" && element != nil:
		c.members, c.typ = []*column{element}, vector.ListOf(element.typ)
	case kind == "map" && key != nil && value != nil:
		c.typ = vector.MapOf(key.typ, value.typ)
		c.members = []*column{{name: "entry", stored: "entry", typ: c.typ.Element(), members: []*column{key, value}}}
	default:
		return fmt.Errorf("the type %q is not supported, or lacks a part", kind)
	}
	return nil
}

func (p *schemaParser) parseFields(c *column, depth int) (first error) {
	var fields []vector.Field
	seen := map[string]bool{}
	for range p.items() {
		if first != nil {
			continue
		}
		member, err := p.parseField(depth + 1)
		if err == nil && seen[member.name] {
			err = errors.New("it appears twice")
		}
		if err != nil {
			first = fmt.Errorf("column %q: %w", member.name, err)
		}
		seen[member.name] = true
		c.members, fields = append(c.members, member), append(fields, vector.Field{Name: member.name, Type: member.typ})
	}
	c.typ = vector.StructOf(fields...)
	return first
}

func (p *schemaParser) parseField(depth int) (*column, error) {
	c, err := &column{}, errNoType
	for key := range p.members() {
		switch key {
		case "name":
			c.name = p.string()
		case "type":
			err = p.parseMember(c, depth)
		case "nullable":
			c.notNull = p.raw() == "false"
		case "metadata":
			if p.peek() == '{' {
				c.metadata = p.stringMap(columnKeys...)
			}
		}
	}
	if c.stored = c.name; p.mapped {
		id, _ := strconv.ParseInt(c.metadata["delta.columnMapping.id"], 10, 32)
		c.stored, c.id = cmp.Or(c.metadata["delta.columnMapping.physicalName"], c.name), int32(id)
	}
	return c, cmp.Or(err, c.checkTypeChanges())
}

func (c *column) checkTypeChanges() error {
	s := newScanner(c.metadata["delta.typeChanges"])
	for range s.items() {
		change := s.stringMap("fromType", "toType")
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
