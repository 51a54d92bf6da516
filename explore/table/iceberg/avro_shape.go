package iceberg

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/avro"

	"lakeglass/explore/internal/source"
)

// shape is what it takes to step over the values of an Avro type. The library allocates
// for the counts that a record states, so each record is measured before it is decoded.
type shape struct {
	kind shapeKind
	size int // of a fixed
	// parts are a record's fields, a union's branches, or what each item of an array or map consists of.
	parts []*shape
	// weight is the number of values in one value, with each array taken for one item.
	weight int64
	// repeats says that it is or holds an array or a map.
	repeats bool
}

type shapeKind uint8

const (
	fixedShape shapeKind = iota
	numberShape
	bytesShape
	recordShape
	unionShape
	arrayShape
)

var plainShapes = map[string]*shape{
	"null": {weight: 1}, "boolean": {size: 1, weight: 1}, "float": {size: 4, weight: 1}, "double": {size: 8, weight: 1},
	"int": {kind: numberShape, weight: 1}, "long": {kind: numberShape, weight: 1}, "enum": {kind: numberShape, weight: 1},
	"bytes": {kind: bytesShape, weight: 1}, "string": {kind: bytesShape, weight: 1},
}

// namedShapes has the types of a schema that are complete so far, by their full names.
type namedShapes map[string]*shape

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func (named namedShapes) of(node *avro.SchemaNode, namespace string) (s *shape, err error) {
	switch node.Type {
	case "record", "error":
		s, err = named.record(node)
	case "fixed":
		s = &shape{size: node.Size, weight: 1}
	case "enum":
		s = plainShapes[node.Type]
	case "array":
		return named.holding(&shape{kind: arrayShape, repeats: true}, namespace, *node.Items)
	case "map":
		return named.holding(&shape{kind: arrayShape, repeats: true}, namespace, avro.SchemaNode{Type: "string"}, *node.Values)
	case "union":
		return named.holding(&shape{kind: unionShape}, namespace, node.Branches...)
	default:
		for _, known := range []*shape{plainShapes[node.Type], named[fullName(node.Type, namespace)], named[node.Type]} {
			if known != nil {
				return known, nil
			}
		}
		return nil, fmt.Errorf("damaged: its Avro type %.80q holds itself, or is used before it is defined", node.Type)
	}
	named[fullName(node.Name, node.Namespace)] = s
	return s, err
}

func (named namedShapes) record(node *avro.SchemaNode) (*shape, error) {
	name := fullName(node.Name, node.Namespace)
	s, namespace := &shape{kind: recordShape, weight: 1}, name[:max(strings.LastIndexByte(name, '.'), 0)]
	for _, field := range node.Fields {
		if _, err := named.holding(s, namespace, field.Type); err != nil {
			return nil, err
		}
		// These are decoded into maps, which take many times what a struct does.
		if field.Name == "partition" && s.parts[len(s.parts)-1].repeats {
			return nil, errors.New("damaged: a partition value is a list or a map")
		}
	}
	return s, nil
}

// holding adds parts to s.
func (named namedShapes) holding(s *shape, namespace string, parts ...avro.SchemaNode) (*shape, error) {
	for i := range parts {
		part, err := named.of(&parts[i], namespace)
		if err != nil {
			return nil, err
		}
		s.parts, s.weight, s.repeats = append(s.parts, part), s.weight+part.weight, s.repeats || part.repeats
		if s.weight > mostAvroFields {
			return nil, fmt.Errorf("its Avro schema has %w", source.TooMany("fields", mostAvroFields))
		}
	}
	return s, nil
}

var (
	errBadRecord     = errors.New("damaged: a record does not fit its Avro schema")
	errTooManyValues = fmt.Errorf("a record has %w", source.TooMany("values", mostRecordValues))
)

// stepper goes through Avro data. After an error it has none left.
type stepper struct {
	rest []byte
	// values counts those in arrays. The library copies an array for each of its blocks, so the items before a block count again.
	values int64
	err    error
}

func (s *stepper) fail(err error) {
	if s.rest = nil; s.err == nil {
		s.err = err
	}
}

func (s *stepper) number() int64 {
	n, size := binary.Varint(s.rest)
	if size <= 0 {
		s.fail(errBadRecord)
		return 0
	}
	s.rest = s.rest[size:]
	return n
}

func (s *stepper) take(size int64) (taken []byte) {
	if size < 0 || size > int64(len(s.rest)) {
		s.fail(errBadRecord)
		return nil
	}
	taken, s.rest = s.rest[:size], s.rest[size:]
	return taken
}

// count reads the start of a block of an array or a map. It is 0 after the last.
func (s *stepper) count() int64 {
	n := s.number()
	if n < 0 {
		s.number() // its size in bytes
		n = -n
	}
	if n < 0 || n > mostRecordValues {
		s.fail(errTooManyValues)
		return 0
	}
	return n
}

func (s *stepper) over(value *shape) {
	switch value.kind {
	case fixedShape:
		s.take(int64(value.size))
	case numberShape:
		s.number()
	case bytesShape:
		s.take(s.number())
	case recordShape:
		s.overParts(value)
	case unionShape:
		if branch := s.number(); branch < 0 || branch >= int64(len(value.parts)) {
			s.fail(errBadRecord)
		} else {
			s.over(value.parts[branch])
		}
	case arrayShape:
		var items int64
		for n := s.count(); n > 0; n = s.count() {
			items += n
			if s.values += items * value.weight; s.values > mostRecordValues {
				s.fail(errTooManyValues)
			}
			for ; n > 0 && s.err == nil; n-- {
				s.overParts(value)
			}
		}
	}
}

func (s *stepper) overParts(value *shape) {
	for _, part := range value.parts {
		s.over(part)
	}
}
