package expr

import (
	"errors"
	"fmt"
	"slices"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

func nestedFunctions() []function {
	indexes := func(e *Expr) bool { return e.Args[0].Type.Kind == vector.List }
	return []function{
		{name: "member", operator: true, signature: "x.name", doc: "A member of a struct, or of each struct in an array.", bind: bindMember},
		{name: "subscript", operator: true, signature: "x[key]", min: 2, max: 2, resolve: resolveElement, bind: bindElement, fails: indexes,
			doc: "An array's element, counting from 0 (an error past the end), or a map's value (NULL if absent)."},
		{name: "element_at", signature: "element_at(x, key)", min: 2, max: 2, resolve: resolveElement, bind: bindElement, fails: indexes,
			doc: "`x[key]`, but arrays count from 1, or from -1 at the end."},
		{name: "try_element_at", signature: "try_element_at(x, key)", min: 2, max: 2, resolve: resolveElement, bind: bindElement, fails: indexes,
			doc: "`element_at`, but NULL past the end."},
		{name: "size", signature: "size(x)", doc: "The number of elements of an array or map.", min: 1, max: 1,
			resolve: resolveSize, bind: stateless(eachInt(size))},
		{name: "cardinality", signature: "cardinality(x)", doc: "`size`", min: 1, max: 1, resolve: alias("size")},
		{name: "array", signature: "array(a, ...)", doc: "An array of the values.", max: many, resolve: resolveArray, bind: stateless(copying(1, makeArray))},
		{name: "array_contains", signature: "array_contains(array, x)", doc: "Whether an element equals x; NULL if none does and one is NULL.", min: 2, max: 2,
			resolve: resolveContains, bind: stateless(eachMark(arrayContains))},
		{name: "map_keys", signature: "map_keys(map)", doc: "The array of a map's keys.", min: 1, max: 1, resolve: resolveMapPart, bind: bindMember},
		{name: "map_values", signature: "map_values(map)", doc: "The array of a map's values.", min: 1, max: 1, resolve: resolveMapPart, bind: bindMember},
		{name: "map", signature: "map(key, value, ...)", doc: "A map of the pairs. Keys are distinct and not NULL.", max: many,
			resolve: resolveMap, bind: stateless(copying(1, makeMap)), fails: always},
		{name: "named_struct", signature: "named_struct(name, value, ...)", doc: "A struct of the named values.", min: 2, max: many,
			resolve: resolveStruct, bind: stateless(copying(2, makeStruct))},
		{name: "to_json", signature: "to_json(x)", doc: "Any value as JSON.", min: 1, max: 1, bind: stateless(eachText(formatter(text.AppendJSON))), fails: always,
			resolve: func(name string, args []*Expr) (*Expr, error) { return apply(name, stringType, args...), nil }},
	}
}

// Member returns a member of a struct, or the array of that member of an array of structs.
func Member(e *Expr, index int) *Expr { return project("member", e, index) }

func project(name string, e *Expr, index int) *Expr {
	return fold(&Expr{Op: OpCall, Type: memberType(e.Type, index), Name: name, Args: []*Expr{e}, member: index})
}

func memberType(t *vector.Type, index int) *vector.Type {
	if t.Kind == vector.Struct {
		return t.Fields[index].Type
	}
	return vector.ListOf(memberType(t.Element(), index))
}

// AsMember reports whether e is a member of a struct.
func (e *Expr) AsMember() (parent *Expr, index int, ok bool) {
	if !e.is("member") || e.Args[0].Type.Kind != vector.Struct {
		return nil, 0, false
	}
	return e.Args[0], e.member, true
}

func bindMember(e *Expr) evaluator {
	var views memberView
	return func(c *call) *vector.Vector {
		whole := c.args[0]
		if whole.Form != vector.Flat {
			whole = &c.out
			whole.Reset(c.args[0].Type).AppendRange(c.args[0], 0, c.rows)
		}
		return views.of(whole, e.Type, e.member)
	}
}

// memberView shows a member without copying it, through any depth of arrays.
type memberView struct {
	view     vector.Vector
	valid    vector.Bitmap
	inner    *memberView
	children [1]*vector.Vector
}

func (m *memberView) of(v *vector.Vector, t *vector.Type, index int) *vector.Vector {
	if v.Type.Kind != vector.Struct {
		if m.inner == nil {
			m.inner = new(memberView)
		}
		m.children[0] = m.inner.of(v.Children[0], t.Element(), index)
		m.view = vector.Vector{Type: t, Len: v.Len, Valid: v.Valid, Offsets: v.Offsets, Children: m.children[:]}
		return &m.view
	}
	child := v.Children[index]
	if len(v.Valid) == 0 {
		return child
	}
	m.valid = append(m.valid[:0], v.Valid...)
	for i := range min(len(child.Valid), len(m.valid)) {
		m.valid[i] &= child.Valid[i]
	}
	m.view = *child
	m.view.Valid = m.valid
	return &m.view
}

func resolveMapPart(name string, args []*Expr) (*Expr, error) {
	switch {
	case args[0].Type.Kind != vector.Map:
		return nil, mismatch(name, args...)
	case name == "map_keys":
		return project(name, args[0], 0), nil
	}
	return project(name, args[0], 1), nil
}

// elements returns the vector that holds a row's elements, and their range in it.
func (c *call) elements(row int) (v *vector.Vector, from, to int) {
	list, at := c.args[0].Locate(row)
	return list.Children[0], int(list.Offsets[at]), int(list.Offsets[at+1])
}

func resolveSize(name string, args []*Expr) (*Expr, error) {
	switch {
	case args[0].Type.Kind == vector.Null:
		return null(intType), nil
	case args[0].Type.Storage() != vector.Lists:
		return nil, mismatch(name, args...)
	}
	return apply(name, intType, args...), nil
}

func size(c *call, row int) int64 {
	_, from, to := c.elements(row)
	return int64(to - from)
}

// searchType returns the type in which x is compared with values of type held.
func searchType(held *vector.Type, x *Expr) (*vector.Type, bool) {
	if x.isValue() && x.Type.Kind == vector.String && canCast(x.Type, held) {
		return held, held.Orderable()
	}
	t, ok := comparisonType(held, x.Type)
	return t, ok && t.Orderable()
}

func resolveElement(name string, args []*Expr) (*Expr, error) {
	switch t := args[0].Type; {
	case t.Kind == vector.List && isWhole(args[1].Type):
		return apply(name, t.Element(), args[0], coerce(args[1], bigintType)), nil
	case t.Kind == vector.Map:
		entry := t.Element().Fields
		if key, ok := searchType(entry[0].Type, args[1]); ok {
			if !key.Equal(entry[0].Type) {
				args[0] = coerce(args[0], vector.MapOf(key, entry[1].Type))
			}
			return apply(name, entry[1].Type, args[0], coerce(args[1], key)), nil
		}
	}
	if name == "subscript" {
		return nil, fmt.Errorf("cannot index %s with %s", args[0].Type, args[1].Type)
	}
	return nil, mismatch(name, args...)
}

var errNoElement = errors.New("the index is outside the array; try_element_at gives NULL instead")

func bindElement(e *Expr) evaluator {
	find := func(c *call, row int) (*vector.Vector, int) {
		v, from, to := c.elements(row)
		index := c.int(1, row)
		switch {
		case e.Name == "subscript" || e.Name == "get":
		case index == 0:
			c.fail(row, errIndexZero)
			return nil, 0
		case index > 0:
			index--
		default:
			index += int64(to - from)
		}
		if index >= 0 && index < int64(to-from) {
			return v, from + int(index)
		}
		if e.Name != "try_element_at" && e.Name != "get" {
			c.fail(row, errNoElement)
		}
		return nil, 0
	}
	if e.Args[0].Type.Kind == vector.Map {
		find = findKey
	}
	return func(c *call) *vector.Vector {
		c.strict()
		out := c.out.Reset(e.Type)
		for row := range c.rows {
			if len(out.Data) > maxText || len(out.Children) > 0 && overfull(out) {
				return c.giveUp(out)
			}
			if c.valid.Has(row) {
				if v, at := find(c, row); v != nil {
					out.AppendRange(v, at, at+1)
					continue
				}
			}
			out.AppendNulls(1)
		}
		return out
	}
}

// findKey takes the last of repeated keys, as Parquet specifies.
func findKey(c *call, row int) (*vector.Vector, int) {
	entries, from, to := c.elements(row)
	for at := to - 1; at >= from; at-- {
		if vector.CompareRows(entries.Children[0], at, c.args[1], row) == 0 {
			return entries.Children[1], at
		}
	}
	return nil, 0
}

func resolveContains(name string, args []*Expr) (*Expr, error) {
	if list := args[0].Type; list.Kind == vector.List {
		if t, ok := searchType(list.Element(), args[1]); ok {
			return apply(name, booleanType, coerce(args[0], vector.ListOf(t)), coerce(args[1], t)), nil
		}
	}
	return nil, mismatch(name, args...)
}

func arrayContains(c *call, row int) bool {
	v, from, to := c.elements(row)
	unknown := false
	for at := from; at < to; at++ {
		if vector.CompareRows(v, at, c.args[1], row) == 0 {
			return true
		}
		unknown = unknown || !v.Valid.Has(at)
	}
	if unknown {
		c.setNull(row)
	}
	return false
}

func resolveArray(name string, args []*Expr) (*Expr, error) {
	t, err := unify(name, args)
	if err != nil {
		return nil, err
	}
	return apply(name, vector.ListOf(t), args...), nil
}

func makeArray(c *call) *vector.Vector {
	out := c.out.Reset(c.expr.Type)
	for row := range c.rows {
		for _, arg := range c.args {
			out.Children[0].AppendRange(arg, row, row+1)
		}
		out.EndRow()
	}
	return out
}

func resolveMap(name string, args []*Expr) (*Expr, error) {
	if len(args)%2 != 0 {
		return nil, errors.New("map takes pairs of a key and a value")
	}
	var types [2]*vector.Type
	for side := range types {
		var column []*Expr
		for i := side; i < len(args); i += 2 {
			column = append(column, args[i])
		}
		var err error
		if types[side], err = unify(name, column); err != nil {
			return nil, err
		}
		for i, e := range column {
			args[2*i+side] = e
		}
	}
	return apply(name, vector.MapOf(types[0], types[1]), args...), nil
}

var errMapKey = errors.New("a map's keys must be distinct and not NULL")

func makeMap(c *call) *vector.Vector {
	return c.scalarRows(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
		var entries []vector.Scalar
		for pair := range slices.Chunk(args, 2) {
			entries = append(entries, vector.Scalar{Items: pair})
		}
		return mapOf(entries)
	})
}

func resolveStruct(name string, args []*Expr) (*Expr, error) {
	var fields []vector.Field
	for pair := range slices.Chunk(args, 2) {
		if len(pair) < 2 || !pair[0].isValue() || pair[0].Type.Kind != vector.String {
			return nil, errors.New("named_struct takes pairs of a constant name and a value")
		}
		fields = append(fields, vector.Field{Name: string(pair[0].Value.Bytes), Type: pair[1].Type})
	}
	return apply(name, vector.StructOf(fields...), args...), nil
}

func makeStruct(c *call) *vector.Vector {
	out := c.out.Reset(c.expr.Type)
	for i, child := range out.Children {
		child.AppendRange(c.args[2*i+1], 0, c.rows)
	}
	out.Len = c.rows
	return out
}
