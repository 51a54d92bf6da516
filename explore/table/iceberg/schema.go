package iceberg

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

type schema struct {
	ID          int             `json:"schema-id"`
	Identifiers []int32         `json:"identifier-field-ids"`
	Fields      json.RawMessage `json:"fields"`
}

// column is a field at any depth. A list's one member is its element, and a map's is a struct of key and value.
type column struct {
	ID        int32
	Name, Doc string
	Required  bool
	// Initial and Write are the defaults, as JSON has them.
	Initial, Write any

	typ     *vector.Type
	members []*column
	// dropped is the members that only other schemas have.
	dropped []*column
}

type jsonObject = map[string]any

// root returns a new struct of the schema's columns.
func (s *schema) root() (*column, error) {
	// Decoded level by level, a deep type would be copied once for each.
	var fields []any
	decoder := json.NewDecoder(bytes.NewReader(s.Fields))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		return nil, fmt.Errorf("schema %d is damaged: %w", s.ID, err)
	}
	root := &column{}
	return root, new(resolver).members(root, fields, 0)
}

// resolver gives the columns of one schema their types.
type resolver struct{ columns int }

var errBadField = errors.New("its schema is damaged: a field lacks its id or its name, or two have one name")

func (r *resolver) members(c *column, stated []any, depth int) error {
	var fields []vector.Field
	seen := map[string]bool{}
	for _, item := range stated {
		field, _ := item.(jsonObject)
		name, named := field["name"].(string)
		id, err := strconv.ParseInt(spell(field["id"]), 10, 32)
		if !named || err != nil || seen[name] {
			return errBadField
		}
		member := &column{
			ID: int32(id), Name: name, Doc: spell(field["doc"]), Required: field["required"] == true,
			Initial: field["initial-default"], Write: field["write-default"],
		}
		if err := r.resolve(member, field["type"], depth+1); err != nil && depth == 0 && r.columns <= source.MaxColumns {
			return fmt.Errorf("column %q: %w", name, err)
		} else if err != nil {
			return err
		}
		c.members, fields, seen[name] = append(c.members, member), append(fields, vector.Field{Name: name, Type: member.typ}), true
	}
	c.typ = vector.StructOf(fields...)
	return nil
}

func (r *resolver) resolve(c *column, stated any, depth int) (err error) {
	if r.columns++; r.columns > source.MaxColumns {
		return source.ErrTooManyColumns
	} else if depth > source.MaxNesting {
		return source.ErrNestedTooDeep
	}
	nested, isNested := stated.(jsonObject)
	if isNested {
		stated = nested["type"]
	}
	switch name := spell(stated); {
	case isNested && name == "struct":
		fields, _ := nested["fields"].([]any)
		return r.members(c, fields, depth)
	case isNested && name == "list":
		element := &column{Name: "element"}
		err = r.resolve(element, nested["element"], depth+1)
		c.members, c.typ = []*column{element}, vector.ListOf(element.typ)
	case isNested && name == "map":
		key, value := &column{Name: "key"}, &column{Name: "value"}
		err = cmp.Or(r.resolve(key, nested["key"], depth+1), r.resolve(value, nested["value"], depth+1))
		c.typ = vector.MapOf(key.typ, value.typ)
		c.members = []*column{{Name: "entries", typ: c.typ.Element(), members: []*column{key, value}}}
	default:
		c.typ, err = primitiveType(name)
	}
	return err
}

// spell gives a JSON string, number or boolean as text, and anything else as "".
func spell(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case json.Number:
		return v.String()
	case bool:
		return strconv.FormatBool(v)
	}
	return ""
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
