package iceberg

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"lakeglass/explore/internal/vector"
)

// deepestType keeps a schema from using up the stack.
const deepestType = 100

type schema struct {
	ID          int             `json:"schema-id"`
	Identifiers []int32         `json:"identifier-field-ids"`
	Fields      json.RawMessage `json:"fields"`
}

// column is a field at any depth. A list's one member is its element, and a map's is a struct of key and value.
type column struct {
	ID       int32           `json:"id"`
	Name     string          `json:"name"`
	Required bool            `json:"required"`
	Doc      string          `json:"doc"`
	Type     json.RawMessage `json:"type"`
	Initial  json.RawMessage `json:"initial-default"`
	Write    json.RawMessage `json:"write-default"`

	typ     *vector.Type
	members []*column
	// dropped is the members that only other schemas have.
	dropped []*column
}

type nestedType struct {
	Type    string          `json:"type"`
	Fields  []*column       `json:"fields"`
	Element json.RawMessage `json:"element"`
	Key     json.RawMessage `json:"key"`
	Value   json.RawMessage `json:"value"`
}

// root returns a new struct of the schema's columns.
func (s *schema) root() (*column, error) {
	root := &column{}
	if err := json.Unmarshal(s.Fields, &root.members); err != nil {
		return nil, fmt.Errorf("schema %d is damaged: %w", s.ID, err)
	}
	return root, root.resolveMembers(0)
}

func (c *column) resolveMembers(depth int) error {
	fields, seen := make([]vector.Field, len(c.members)), make(map[string]bool, len(c.members))
	for i, member := range c.members {
		if member == nil || seen[member.Name] {
			return errors.New("its schema is damaged: a field is null, or two have one name")
		}
		if err := member.resolve(depth + 1); err != nil && depth == 0 {
			return fmt.Errorf("column %q: %w", member.Name, err)
		} else if err != nil {
			return err
		}
		fields[i], seen[member.Name] = vector.Field{Name: member.Name, Type: member.typ}, true
	}
	c.typ = vector.StructOf(fields...)
	return nil
}

func (c *column) resolve(depth int) (err error) {
	if depth > deepestType {
		return fmt.Errorf("its type is nested more than %d deep", deepestType)
	}
	var nested nestedType
	if json.Unmarshal(c.Type, &nested) != nil {
		c.typ, err = primitiveType(unquoted(c.Type))
		return err
	}
	switch nested.Type {
	case "struct":
		c.members = nested.Fields
		return c.resolveMembers(depth)
	case "list":
		element := &column{Name: "element", Type: nested.Element}
		err = element.resolve(depth + 1)
		c.members, c.typ = []*column{element}, vector.ListOf(element.typ)
	case "map":
		entry := &column{Name: "entries", members: []*column{{Name: "key", Type: nested.Key}, {Name: "value", Type: nested.Value}}}
		err = entry.resolveMembers(depth)
		c.members, c.typ = []*column{entry}, vector.MapOf(entry.members[0].typ, entry.members[1].typ)
	default:
		c.typ, err = primitiveType(nested.Type)
	}
	return err
}

var plainKinds = map[string]vector.Kind{
	"unknown": vector.Null, "boolean": vector.Boolean, "int": vector.Int32, "long": vector.Int64, "float": vector.Float32,
	"double": vector.Float64, "date": vector.Date, "time": vector.Time, "string": vector.String, "uuid": vector.UUID,
	"fixed": vector.Binary, "binary": vector.Binary, "variant": vector.Variant, "geometry": vector.Geometry, "geography": vector.Geometry,
}

func primitiveType(text string) (*vector.Type, error) {
	spelled := strings.ReplaceAll(strings.ToLower(text), " ", "")
	name := spelled[:strings.IndexAny(spelled+"(", "([")]
	if kind, ok := plainKinds[name]; ok {
		return vector.Of(kind), nil
	}
	switch name {
	case "timestamp", "timestamptz":
		return vector.TimestampOf(vector.Micros, name == "timestamptz"), nil
	case "timestamp_ns", "timestamptz_ns":
		return vector.TimestampOf(vector.Nanos, name == "timestamptz_ns"), nil
	}
	var precision, scale int
	if _, err := fmt.Sscanf(spelled, "decimal(%d,%d)", &precision, &scale); err == nil && 0 <= scale && scale <= precision && 0 < precision && precision <= 38 {
		return vector.DecimalOf(precision, scale), nil
	}
	return nil, fmt.Errorf("the type %.80q is unknown", text)
}
