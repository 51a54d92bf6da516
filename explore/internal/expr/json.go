package expr

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"lakeglass/explore/internal/vector"
)

func jsonFunctions() []function {
	s := stringType
	return []function{
		define("get_json_object(json, path)", "The text at a path such as `$.a[0]['b c']`, where `[*]` is every element. NULL if it is absent, or either is malformed.",
			typed(s, s), bindGetJSON),
		define("from_json(json, schema)", "A value of a type such as `'array<int>'`, or a struct such as `'a int, b string'`. What does not fit is NULL.",
			resolveFromJSON, bindFromJSON),
		define("json_array_length(json)", "The length of an array; NULL for anything else.", typed(intType, s),
			onJSON(jsonArray, func(v jsonValue) vector.Scalar { return vector.Scalar{Int: int64(len(v.items))} })),
		define("json_object_keys(json)", "The keys of an object; NULL for anything else.", typed(vector.ListOf(s), s),
			onJSON(jsonObject, func(v jsonValue) (keys vector.Scalar) {
				for _, item := range v.items {
					keys.Items = append(keys.Items, vector.Scalar{Bytes: item.key})
				}
				return keys
			})),
		define("schema_of_json(json)", "The type of a value, as `from_json` takes it.", typed(s, s), bindSchemaOfJSON).failing(),
	}
}

func onJSON(kind jsonKind, f func(jsonValue) vector.Scalar) func(*Expr) evaluator {
	return func(*Expr) evaluator {
		var parser jsonParser
		return eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
			v, err := parser.parse(args[0].Bytes)
			if err == nil && v.kind == kind {
				return f(v), nil
			}
			return vector.NullOf(t), onlyLimit(err)
		})
	}
}

// pathStep is a key, an index, or every element.
type pathStep struct {
	key   []byte // nil unless it is a key
	index int    // -1 for [*]
}

func (s pathStep) isEvery() bool { return s.index < 0 }

func compilePath(path string) ([]pathStep, error) {
	var steps []pathStep
	r := reader{rest: []byte(path)}
	for r.failed = !r.take('$'); !r.failed && len(r.rest) > 0; {
		var step pathStep
		switch {
		case r.take('.'):
			end := bytes.IndexAny(r.rest, ".[")
			if end < 0 {
				end = len(r.rest)
			}
			step.key, r.rest, r.failed = r.rest[:end], r.rest[end:], end == 0
			steps = append(steps, step)
			continue
		case !r.take('[') || len(r.rest) == 0:
			r.failed = true
		case r.take('*'):
			step.index = -1
		case r.rest[0] == '\'' || r.rest[0] == '"':
			step.key, r.rest, _ = bytes.Cut(r.rest[1:], r.rest[:1])
		default:
			step.index = int(r.number(1, 10, math.MaxInt32))
		}
		steps, r.failed = append(steps, step), r.failed || !r.take(']')
	}
	if r.failed {
		return nil, fmt.Errorf("%q is not a path; write one such as '$.a[0].b'", path)
	}
	return steps, nil
}

func bindGetJSON(*Expr) evaluator {
	var parser jsonParser
	paths := lastCompiled[[]pathStep]{compile: compilePath}
	return eachText(func(dst []byte, c *call, row int) []byte {
		steps, pathErr := paths.of(c.bytes(1, row))
		v, err := parser.parse(c.bytes(0, row))
		var found []jsonValue
		ok := false
		if err = cmp.Or(pathErr, err); err == nil {
			found, ok = v.find(steps, outermost, nil)
		}
		switch {
		case isLimit(err):
			c.fail(row, err)
			return dst
		case !ok:
			c.setNull(row)
			return dst
		case slices.ContainsFunc(steps, pathStep.isEvery):
			return found[0].append(dst)
		}
		return found[0].appendText(dst)
	})
}

// gathering says what [*] makes of its matches.
type gathering uint8

const (
	outermost gathering = iota // an array, unless there is just one
	inner                      // always an array
	flattened                  // under [*][*]: arrays give their elements
)

// find appends what a path leads to, and reports whether anything matched.
func (v jsonValue) find(steps []pathStep, style gathering, dst []jsonValue) (_ []jsonValue, found bool) {
	all := func(rest []pathStep, style gathering, dst []jsonValue) (_ []jsonValue, matches int) {
		for _, item := range v.items {
			var ok bool
			if dst, ok = item.find(rest, style, dst); ok {
				matches++
			}
		}
		return dst, matches
	}
	if len(steps) == 0 {
		if style == flattened && v.kind == jsonArray {
			dst, matches := all(nil, style, dst)
			return dst, matches > 0
		}
		return append(dst, v), true
	}
	step, rest := steps[0], steps[1:]
	everyNext := len(rest) > 0 && rest[0].isEvery()
	switch {
	case step.key != nil:
		for i := 0; i < len(v.items) && v.kind == jsonObject && !found; i++ {
			if item := v.items[i]; item.kind != jsonNull && bytes.Equal(item.key, step.key) {
				dst, found = item.find(rest, style, dst)
			}
		}
		return dst, found
	case v.kind != jsonArray || step.index >= len(v.items):
		return dst, false
	case !step.isEvery() && everyNext:
		return v.items[step.index].find(rest, inner, dst)
	case !step.isEvery():
		return v.items[step.index].find(rest, style, dst)
	case everyNext:
		items, matches := all(rest[1:], flattened, nil)
		return append(dst, jsonValue{kind: jsonArray, items: items}), matches > 0
	}
	items, matches := all(rest, max(style, inner), nil)
	if style == inner || matches > 1 {
		return append(dst, jsonValue{kind: jsonArray, items: items}), matches > 0
	}
	if matches == 1 && len(items) > 1 { // empty arrays beside the match
		items = []jsonValue{{kind: jsonArray, items: items}}
	}
	return append(dst, items[:min(matches, len(items))]...), matches > 0
}

// resolveFromJSON takes the type from a NULL, which the planner makes of the schema's text.
func resolveFromJSON(name string, args []*Expr) (*Expr, error) {
	t := args[1].Type
	if !args[1].isNull() || len(t.Fields) == 0 && t.Kind != vector.Variant {
		return nil, errors.New("the schema of from_json must be a constant string that names a struct, an array, a map or variant")
	}
	if !hasStringKeys(t) {
		return nil, fmt.Errorf("JSON cannot be read as %s: a map's keys must be strings", t)
	}
	return typed(t, stringType)(name, args[:1])
}

func hasStringKeys(t *vector.Type) bool {
	return (t.Kind != vector.Map || t.Element().Fields[0].Type.Kind == vector.String) &&
		!slices.ContainsFunc(t.Fields, func(f vector.Field) bool { return !hasStringKeys(f.Type) })
}

func bindFromJSON(*Expr) evaluator {
	var parser jsonParser
	return eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
		v, err := parser.parse(args[0].Bytes)
		switch {
		case len(trimBlanks(args[0].Bytes)) == 0 || isLimit(err) || err != nil && t.Kind != vector.Struct:
			return vector.NullOf(t), onlyLimit(err)
		case t.Kind == vector.Struct && (err != nil || v.kind != jsonObject):
			v = jsonValue{kind: jsonObject}
		case t.Kind == vector.List && t.Element().Kind == vector.Struct && v.kind == jsonObject:
			v = jsonValue{kind: jsonArray, items: []jsonValue{v}}
		}
		s, _ := v.as(t)
		return s, nil
	})
}

// as gives NULL and false for a value that does not fit. That spoils an array or a map, but only one member of a struct.
func (v jsonValue) as(t *vector.Type) (s vector.Scalar, ok bool) {
	var err error
	isNumber := v.kind == jsonInteger || v.kind == jsonFraction
	switch {
	case t.Kind == vector.Variant:
		s.Bytes, err = variantOfJSON(nil, v)
	case v.kind == jsonNull:
		return vector.NullOf(t), true
	case t.Kind == vector.String:
		s.Bytes = v.appendText(nil)
	case t.Kind == vector.Struct && v.kind == jsonObject:
		s.Items = slices.Repeat([]vector.Scalar{{Null: true}}, len(t.Fields))
		for _, item := range v.items {
			if at := vector.FieldIndex(t.Fields, string(item.key)); at >= 0 {
				s.Items[at], _ = item.as(t.Fields[at].Type)
			}
		}
	case t.Kind == vector.List && v.kind == jsonArray, t.Kind == vector.Map && v.kind == jsonObject:
		return v.asCollection(t)
	case t.Kind == vector.Binary && v.kind == jsonString:
		s.Bytes, err = fromBase64(nil, v.text, true)
	case t.Kind == vector.Timestamp && v.kind == jsonInteger && t.UTC:
		seconds, _, _ := parseNumber(v.text)
		s, err = castNumber(seconds, 0, t)
	case t.IsFloat() && v.kind == jsonString:
		s, err = parse(v.text, t)
		if isFinite(s.Float) {
			err = errSyntax
		}
	case t.Kind == vector.Decimal && v.kind == jsonString:
		s, err = parse(bytes.ReplaceAll(v.text, []byte(","), nil), t)
	case t.IsNumeric() && isNumber, t.Kind == vector.Boolean && v.kind == jsonBoolean, t.Kind > vector.Decimal && v.kind == jsonString:
		s, err = parse(v.text, t)
	default:
		err = errSyntax
	}
	s.Type, s.Null = t, err != nil
	return s, err == nil
}

func (v jsonValue) asCollection(t *vector.Type) (s vector.Scalar, ok bool) {
	element := t.Element()
	if t.Kind == vector.Map {
		element = element.Fields[1].Type
	}
	for _, item := range v.items {
		value, ok := item.as(element)
		if !ok {
			return vector.NullOf(t), false
		}
		if t.Kind == vector.Map {
			value = vector.Scalar{Items: []vector.Scalar{{Bytes: item.key}, value}}
		}
		s.Items = append(s.Items, value)
	}
	return s, true
}
