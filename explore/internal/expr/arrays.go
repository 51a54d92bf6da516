package expr

import (
	"errors"
	"slices"
	"strconv"

	"lakeglass/explore/internal/vector"
)

func arrayFunctions() []function {
	s, n := stringType, bigintType
	edit := func(signature, doc string, resolve resolver, f func(args []vector.Scalar) []vector.Scalar) function {
		return define(signature, doc, resolve, stateless(eachArray(f)))
	}
	extreme := func(name, doc string, better comparison) function {
		return define(name+"(array)", doc, ordered(onArray((*vector.Type).Element)), stateless(eachScalar(arrayExtreme(better))))
	}
	return []function{
		synonym("array_size(array)", "size"),
		define("get(array, index)", "`array[index]`, but NULL outside the array.", onArray((*vector.Type).Element, n), bindElement),
		define("array_position(array, x)", "The place of the first x, from 1; 0 if absent.", ordered(withElement(n)), stateless(eachInt(arrayPosition))),
		extreme("array_min", "The smallest element that is not NULL.", less),
		extreme("array_max", "The largest element that is not NULL.", greater),
		define("array_join(array, separator[, null_text])", "The elements as one string. NULLs are left out, or written as null_text.",
			resolveJoin, stateless(eachText(arrayJoin))),
		define("slice(array, start, length)", "Part of an array. start counts from 1, or from -1 at the end.", onArray(itself, n), stateless(eachList(slice))).failing(),
		define("array_append(array, x)", "With x, even if NULL, at the end.", withElement(nil), stateless(inserter(-1))),
		define("array_prepend(array, x)", "With x at the start.", withElement(nil), stateless(inserter(1))),
		define("array_insert(array, position, x)", "With x at a position, from 1 or from -1 at the end. NULLs fill a gap.", withElement(nil), stateless(inserter(0))).failing(),
		edit("array_remove(array, x)", "Without the elements that equal x.", ordered(withElement(nil)), func(args []vector.Scalar) []vector.Scalar {
			return slices.DeleteFunc(args[0].Items, func(item vector.Scalar) bool { return vector.Compare(item, args[1]) == 0 })
		}),
		edit("array_compact(array)", "Without its NULLs.", onArray(itself), func(args []vector.Scalar) []vector.Scalar { return slices.DeleteFunc(args[0].Items, isNull) }),
		edit("sort_array(array[, ascending])", "In order, with NULLs first; or the reverse of that.",
			withDefaults(ordered(onArray(itself, booleanType)), 2, boolean(true)), func(args []vector.Scalar) []vector.Scalar {
				slices.SortStableFunc(args[0].Items, func(a, b vector.Scalar) int { return vector.Compare(a, b) * int(2*args[1].Int-1) })
				return args[0].Items
			}),
		edit("array_distinct(array)", "The first of each value.", ordered(onArray(itself)), func(args []vector.Scalar) []vector.Scalar { return distinct(args[0].Items) }),
		edit("array_union(a, b)", "The distinct elements of either.", ordered(onArrays(nil)), func(args []vector.Scalar) []vector.Scalar {
			return distinct(append(args[0].Items, args[1].Items...))
		}),
		edit("array_intersect(a, b)", "The distinct elements of both.", ordered(onArrays(nil)), func(args []vector.Scalar) []vector.Scalar { return among(args, true) }),
		edit("array_except(a, b)", "The distinct elements of a that b lacks.", ordered(onArrays(nil)), func(args []vector.Scalar) []vector.Scalar { return among(args, false) }),
		define("arrays_overlap(a, b)", "Whether they share an element; NULL if they do not, neither is empty and one holds a NULL.",
			ordered(onArrays(booleanType)), stateless(eachScalar(overlap))),
		define("arrays_zip(a, ...)", "Structs of the elements at each place, as many as the longest array has.", resolveZip, stateless(eachScalar(zipArrays))),
		define("flatten(arrays)", "An array of arrays as one; NULL if one of them is.", resolveFlatten, stateless(eachList(flatten))),
		define("array_repeat(x, n)", "An array of x, n times.", resolveRepeat, stateless(arrayRepeat)).failing(),
		define("sequence(start, stop[, step])", "Integers, dates or timestamps up to stop, inclusive. The step is by default 1, or a day, towards stop.",
			resolveSequence, stateless(eachList(sequence))).failing(),
		define("str_to_map(s[, between_pairs, in_pair])", "A map from text that regular expressions split, by default `,` and `:`.",
			withDefaults(typed(vector.MapOf(s, s), s), 3, word(","), word(":")), bindTextToMap).failing(),
	}
}

func isNull(s vector.Scalar) bool        { return s.Null }
func itself(t *vector.Type) *vector.Type { return t }

// eachArray takes a function that may reorder its arguments' items.
func eachArray(f func(args []vector.Scalar) []vector.Scalar) evaluator {
	return eachScalar(func(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
		return vector.Scalar{Items: f(args)}, nil
	})
}

func arrayPosition(c *call, row int) int64 {
	v, from, to := c.elements(row)
	for at := from; at < to; at++ {
		if vector.CompareRows(v, at, c.args[1], row) == 0 {
			return int64(at-from) + 1
		}
	}
	return 0
}

func arrayExtreme(better comparison) func([]vector.Scalar, *vector.Type) (vector.Scalar, error) {
	return func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
		best := vector.NullOf(t)
		for _, item := range args[0].Items {
			if !item.Null && (best.Null || better.accepts(vector.Compare(item, best))) {
				best = item
			}
		}
		return best, nil
	}
}

func resolveJoin(name string, args []*Expr) (*Expr, error) {
	array, ok := asArray(args[0])
	if !ok || !castsImplicitly(array.Type.Element(), stringType) {
		return nil, mismatch(name, args...)
	}
	args[0] = coerce(array, vector.ListOf(stringType))
	return typed(stringType, args[0].Type, stringType)(name, args)
}

func arrayJoin(dst []byte, c *call, row int) []byte {
	var separator []byte
	v, from, to := c.elements(row)
	for at := from; at < to && len(dst) <= maxText; at++ {
		if v.Valid.Has(at) {
			dst, separator = append(append(dst, separator...), v.Bytes(at)...), c.bytes(1, row)
		} else if len(c.args) == 3 {
			dst, separator = append(append(dst, separator...), c.bytes(2, row)...), c.bytes(1, row)
		}
	}
	return dst
}

var errNegativeLength = errors.New("the length must not be negative")

func slice(dst *vector.Vector, c *call, row int) error {
	v, from, to := c.elements(row)
	start, length, size := c.int(1, row), c.int(2, row), int64(to-from)
	switch {
	case start == 0:
		return errIndexZero
	case length < 0:
		return errNegativeLength
	case start < 0:
		start += size
	default:
		start--
	}
	if start >= 0 && start < size {
		dst.AppendRange(v, from+int(start), from+int(start+min(length, size-start)))
	}
	return nil
}

// inserter puts the last argument at a position, or at the one that the second argument gives if that is 0.
func inserter(fixedPosition int64) evaluator {
	insert := func(dst *vector.Vector, c *call, row int) error {
		position := fixedPosition
		if position == 0 {
			position = c.int(1, row)
		}
		if position == 0 {
			return errIndexZero
		}
		if absInt(position) > maxElements {
			return errTooMany
		}
		v, from, to := c.elements(row)
		before := int(position) - 1
		if position < 0 {
			before = to - from + int(position) + 1
		}
		cut := min(from+max(before, 0), to)
		dst.AppendRange(v, from, cut)
		appendGap(dst, before-(to-from))
		dst.AppendRange(c.args[len(c.args)-1], row, row+1)
		appendGap(dst, -before)
		dst.AppendRange(v, cut, to)
		return nil
	}
	return func(c *call) *vector.Vector {
		for i := range len(c.args) - 1 {
			c.requireValid(c.validity(i))
		}
		return c.listRows(insert)
	}
}

// appendGap goes by steps, since a NULL takes as much room as a struct has members.
func appendGap(dst *vector.Vector, nulls int) {
	const step = 1024
	for ; nulls > 0 && !overfull(dst); nulls -= step {
		dst.AppendNulls(min(nulls, step))
	}
}

// distinct sorts places rather than compare all pairs.
func distinct(items []vector.Scalar) []vector.Scalar {
	places := make([]int, len(items))
	for i := range places {
		places[i] = i
	}
	order := func(a, b int) int { return vector.Compare(items[a], items[b]) }
	slices.SortStableFunc(places, order)
	places = slices.CompactFunc(places, func(a, b int) bool { return order(a, b) == 0 })
	slices.Sort(places)
	kept := make([]vector.Scalar, len(places))
	for i, at := range places {
		kept[i] = items[at]
	}
	return kept
}

// among returns the distinct elements of the first array that the second has, or those that it lacks.
func among(arrays []vector.Scalar, wanted bool) []vector.Scalar {
	others := arrays[1].Items
	slices.SortFunc(others, vector.Compare)
	return slices.DeleteFunc(distinct(arrays[0].Items), func(item vector.Scalar) bool {
		_, found := slices.BinarySearchFunc(others, item, vector.Compare)
		return found != wanted
	})
}

func overlap(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
	a, b := args[0].Items, args[1].Items
	if len(slices.DeleteFunc(among(args, true), isNull)) > 0 {
		return vector.BooleanOf(true), nil
	}
	return vector.Scalar{Null: len(a) > 0 && len(b) > 0 && (slices.ContainsFunc(a, isNull) || slices.ContainsFunc(b, isNull))}, nil
}

func resolveZip(name string, args []*Expr) (*Expr, error) {
	if err := expectArrays(name, args); err != nil {
		return nil, err
	}
	fields := make([]vector.Field, len(args))
	for i, arg := range args {
		fields[i] = vector.Field{Name: strconv.Itoa(i), Type: arg.Type.Element()}
	}
	return apply(name, vector.ListOf(vector.StructOf(fields...)), args...), nil
}

func zipArrays(arrays []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
	// The shorter arrays count as long as the longest, which NULLs make them.
	if slices.ContainsFunc(arrays, func(array vector.Scalar) bool { return len(array.Items)*len(arrays) > 2*maxScalarItems }) {
		return vector.Scalar{}, errTooManyItems
	}
	return vector.Scalar{Items: zip(arrays)}, nil
}

func zip(arrays []vector.Scalar) (rows []vector.Scalar) {
	for i, array := range arrays {
		for len(rows) < len(array.Items) {
			rows = append(rows, vector.Scalar{Items: slices.Repeat([]vector.Scalar{{Null: true}}, len(arrays))})
		}
		for at, item := range array.Items {
			rows[at].Items[i] = item
		}
	}
	return rows
}

func resolveFlatten(name string, args []*Expr) (*Expr, error) {
	if t := args[0].Type; t.Kind != vector.List || t.Element().Kind != vector.List {
		return nil, mismatch(name, args...)
	}
	return apply(name, args[0].Type.Element(), args...), nil
}

func flatten(dst *vector.Vector, c *call, row int) error {
	arrays, from, to := c.elements(row)
	for at := from; at < to; at++ {
		if !arrays.Valid.Has(at) {
			c.setNull(row)
			return nil
		}
	}
	dst.AppendRange(arrays.Children[0], int(arrays.Offsets[from]), int(arrays.Offsets[to]))
	return nil
}

func resolveRepeat(name string, args []*Expr) (*Expr, error) {
	return typed(vector.ListOf(args[0].Type), args[0].Type, bigintType)(name, args)
}

func arrayRepeat(c *call) *vector.Vector {
	c.requireValid(c.validity(1))
	return c.listRows(func(dst *vector.Vector, c *call, row int) error {
		count := c.int(1, row)
		if count > int64(maxElements-dst.Len) {
			return errTooMany
		}
		for ; count > 0 && !overfull(dst); count-- {
			dst.AppendRange(c.args[0], row, row+1)
		}
		return nil
	})
}
