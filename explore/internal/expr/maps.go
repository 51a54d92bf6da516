package expr

import (
	"cmp"
	"errors"
	"slices"

	"lakeglass/explore/internal/vector"
)

func mapFunctions() []function {
	return []function{
		composed("map_contains_key(map, key)", "Whether the map has the key.", func(k *composer, args []*Expr) *Expr {
			return k.call("array_contains", k.call("map_keys", args[0]), args[1])
		}),
		define("map_entries(map)", "The array of structs of `key` and `value`.", resolveEntries, stateless(relabel)),
		define("map_from_entries(array)", "A map from structs of two members; NULL if one of them is.", resolveFromEntries, stateless(eachScalar(fromEntries))).failing(),
		define("map_from_arrays(keys, values)", "A map from two arrays of one length.", resolveFromArrays, stateless(eachScalar(fromArrays))).failing(),
		define("map_concat([map, ...])", "The entries of all the maps, which must not share a key.", resolveMapConcat, stateless(eachScalar(concatMaps))).failing(),
		define("map_zip(a, b)", "", resolveMapZip, stateless(eachArray(zipMaps))).hidden(),
	}
}

// mapOf checks the keys of the entries.
func mapOf(entries []vector.Scalar) (vector.Scalar, error) {
	keys := make([]vector.Scalar, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Items[0]
	}
	slices.SortFunc(keys, vector.Compare)
	for i, key := range keys {
		if key.Null || i > 0 && vector.Compare(keys[i-1], key) == 0 {
			return vector.Scalar{}, errMapKey
		}
	}
	return vector.Scalar{Items: entries}, nil
}

func resolveEntries(name string, args []*Expr) (*Expr, error) {
	if args[0].Type.Kind != vector.Map {
		return nil, mismatch(name, args...)
	}
	return apply(name, vector.ListOf(args[0].Type.Element()), args...), nil
}

// relabel copies values into a type that is stored in the same way.
func relabel(c *call) *vector.Vector {
	c.out.Reset(c.expr.Type).AppendRange(c.args[0], 0, c.rows)
	return &c.out
}

func resolveFromEntries(name string, args []*Expr) (*Expr, error) {
	t := args[0].Type
	if t.Kind != vector.List || t.Element().Kind != vector.Struct || len(t.Element().Fields) != 2 {
		return nil, mismatch(name, args...)
	}
	return apply(name, vector.MapOf(t.Element().Fields[0].Type, t.Element().Fields[1].Type), args...), nil
}

func fromEntries(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
	if slices.ContainsFunc(args[0].Items, isNull) {
		return vector.NullOf(t), nil
	}
	return mapOf(args[0].Items)
}

func resolveFromArrays(name string, args []*Expr) (*Expr, error) {
	if err := expectArrays(name, args); err != nil {
		return nil, err
	}
	return apply(name, vector.MapOf(args[0].Type.Element(), args[1].Type.Element()), args...), nil
}

var errLengths = errors.New("there must be as many keys as values")

func fromArrays(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
	if len(args[0].Items) != len(args[1].Items) {
		return vector.Scalar{}, errLengths
	}
	return mapOf(zip(args))
}

func resolveMapConcat(name string, args []*Expr) (*Expr, error) {
	if len(args) == 0 {
		return Literal(vector.Scalar{Type: vector.MapOf(stringType, stringType)}), nil
	}
	t, err := unify(name, args)
	if err != nil {
		return nil, err
	}
	if t.Kind != vector.Map {
		return nil, mismatch(name, args...)
	}
	return apply(name, t, args...), nil
}

func concatMaps(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
	var entries []vector.Scalar
	for _, arg := range args {
		entries = append(entries, arg.Items...)
	}
	return mapOf(entries)
}

// resolveMapZip gives an array of the keys of either map, each with its value in both.
func resolveMapZip(name string, args []*Expr) (*Expr, error) {
	if args[0].Type.Kind != vector.Map || args[1].Type.Kind != vector.Map {
		return nil, mismatch("map_zip_with", args...)
	}
	a, b := args[0].Type.Element().Fields, args[1].Type.Element().Fields
	key, ok := CommonType(a[0].Type, b[0].Type)
	if !ok || !key.Orderable() {
		return nil, mismatch("map_zip_with", args...)
	}
	t := vector.ListOf(vector.StructOf(vector.Field{Name: "key", Type: key}, vector.Field{Name: "a", Type: a[1].Type}, vector.Field{Name: "b", Type: b[1].Type}))
	return apply(name, t, coerce(args[0], vector.MapOf(key, a[1].Type)), coerce(args[1], vector.MapOf(key, b[1].Type))), nil
}

func zipMaps(maps []vector.Scalar) (rows []vector.Scalar) {
	var keys []vector.Scalar
	for _, m := range maps {
		for _, entry := range m.Items {
			keys = append(keys, entry.Items[0])
		}
		slices.SortStableFunc(m.Items, func(a, b vector.Scalar) int { return vector.Compare(a.Items[0], b.Items[0]) })
	}
	for _, key := range distinct(keys) {
		row := []vector.Scalar{key, {Null: true}, {Null: true}}
		for i, m := range maps {
			if at, found := slices.BinarySearchFunc(m.Items, key, func(entry, key vector.Scalar) int { return vector.Compare(entry.Items[0], key) }); found {
				row[1+i] = m.Items[at].Items[1]
			}
		}
		rows = append(rows, vector.Scalar{Items: row})
	}
	return rows
}

func bindTextToMap(*Expr) evaluator {
	outer, inner := lastCompiled[javaRegexp]{compile: compileRegexp}, lastCompiled[javaRegexp]{compile: compileRegexp}
	return eachScalar(func(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
		betweenPairs, outerErr := outer.of(args[1].Bytes)
		inPair, innerErr := inner.of(args[2].Bytes)
		if err := cmp.Or(outerErr, innerErr); err != nil {
			return vector.Scalar{}, err
		}
		var entries []vector.Scalar
		outerErr = betweenPairs.split(args[0].Bytes, -1, func(pair []byte) {
			var parts []vector.Scalar
			innerErr = cmp.Or(innerErr, inPair.split(pair, 2, func(part []byte) { parts = append(parts, vector.Scalar{Type: stringType, Bytes: part}) }))
			entries = append(entries, vector.Scalar{Items: append(parts, vector.NullOf(stringType), vector.NullOf(stringType))[:2]})
		})
		if err := cmp.Or(outerErr, innerErr); err != nil {
			return vector.Scalar{}, err
		}
		return mapOf(entries)
	})
}
