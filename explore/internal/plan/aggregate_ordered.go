package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

func orderedAggregates() []aggregateFunction {
	end := func(names, doc string, last bool) aggregateFunction {
		f := ofOne(names, doc, func(b *callBinder) {
			b.result.distinct = false
			b.setOrdered(exec.Pick, b.operands[0].Type, nil, b.operands[0], last)
			if b.flag(1) || b.saysNulls("ignore") {
				b.skipNulls(b.operands[0])
			}
		}).taking("(x[, ignore_nulls])", 1, 2)
		f.nulls = true
		return f
	}
	by := func(name, doc string, largest bool) aggregateFunction {
		return ofOne(name, doc, func(b *callBinder) { b.byKey(largest) }).taking("(x, key[, k])", 2, 3)
	}
	collect := func(names, doc string, unique bool) aggregateFunction {
		f := ofOne(names, doc, func(b *callBinder) {
			if b.result.distinct = b.result.distinct || unique; b.result.distinct {
				b.comparable(0)
			}
			b.setOrdered(exec.Collect, vector.ListOf(b.operands[0].Type), nil, b.operands[0], false)
			if !b.saysNulls("respect") {
				b.skipNulls(b.operands[0])
			}
		})
		f.nulls = true
		return f
	}
	joined := ofOne("listagg string_agg", "The values as one string, or as one binary.", (*callBinder).listAgg).
		taking("(x[, separator]) [WITHIN GROUP (ORDER BY key, ...)]", 1, 2)
	mode := ofOne("mode", "The most frequent value, and the least of several. `mode() WITHIN GROUP (ORDER BY x DESC)` takes the greatest.",
		(*callBinder).mode).taking("(x[, deterministic])", 0, 2)
	joined.withinGroup, mode.withinGroup = true, true
	return []aggregateFunction{
		end("first first_value any_value", "The first row's value, even if NULL. With `IGNORE NULLS` or `true`, the first that is not.", false),
		end("last last_value", "The same from the other end.", true),
		by("min_by", "x in the row with the least key, and the last of several such rows. With k, an array of x for the k least keys.", false),
		by("max_by", "The same for the greatest key.", true),
		collect("collect_list array_agg", "The array of the values, which is empty if there are none. `RESPECT NULLS` keeps NULLs.", false),
		collect("collect_set", "`collect_list(DISTINCT x)`, which is sorted.", true),
		joined,
		mode,
	}
}

// setOrdered binds a function of the values in the order of some keys, whose directions are already noted.
// Among ties the order is the input's, or its reverse; under DISTINCT it is that of the values.
func (b *callBinder) setOrdered(function exec.Function, result *vector.Type, keys []*expr.Expr, value *expr.Expr, reverse bool) {
	options := &b.result.options
	if b.result.distinct {
		b.result.distinct, options.Unique = false, true
		b.setTyped(function, b.pack("value", append(keys, value)...), result)
		return
	}
	// A window numbers its own rows.
	place := expr.Literal(vector.Int64Of(0))
	if !b.windowed {
		place = b.ordinal()
	}
	options.Ordinal, options.Order = true, append(options.Order, exec.SortKey{Descending: reverse})
	b.setTyped(function, b.pack("place value", append(keys, place, value)...), result)
}

// skipNulls passes over the rows where e is NULL.
func (b *callBinder) skipNulls(e *expr.Expr) {
	b.result.args[0] = b.ifKnown(b.syntax, b.result.args[0], e)
}

func (b *callBinder) byKey(largest bool) {
	value, key, options := b.operands[0], b.comparable(1), &b.result.options
	options.Order = []exec.SortKey{{Descending: largest}}
	if options.Size = b.whole(2, 1, 0); options.Size > 0 {
		b.setOrdered(exec.Collect, vector.ListOf(value.Type), []*expr.Expr{key}, value, false)
	} else {
		b.result.distinct = false
		b.setOrdered(exec.Pick, value.Type, []*expr.Expr{key}, value, true)
	}
	b.skipNulls(key)
}

func (b *callBinder) listAgg() {
	text := func(i int, t *vector.Type) *expr.Expr {
		at, e := b.syntax.Args[i], b.operands[i]
		if len(e.Type.Fields) > 0 {
			b.fail(at, "%s needs a string, but %s is %s", b.name, b.written(at), e.Type)
		}
		return b.cast(at, e, t)
	}
	value, t := b.operands[0], vector.Of(vector.String)
	if value.Type.Kind == vector.Binary {
		t = value.Type
	}
	if len(b.operands) > 1 {
		b.result.options.Separator = string(b.constant(b.syntax.Args[1], text(1, t)).Bytes)
	}
	keys := b.withinGroup()
	for i, key := range keys {
		b.sortable(b.syntax.WithinGroup[i].Expr, key)
	}
	if b.result.distinct && slices.ContainsFunc(keys, func(key *expr.Expr) bool { return !expr.Equal(key, value) }) {
		b.fail(b.syntax, "with DISTINCT, %s can be ordered only by %s itself", b.name, b.written(b.syntax.Args[0]))
	}
	b.setOrdered(exec.ListAgg, t, keys, text(0, t), false)
	b.skipNulls(value)
}

func (b *callBinder) mode() {
	var value *expr.Expr
	switch {
	case len(b.operands) == 0:
		value = b.sortable(b.soleKey())
	case b.syntax.WithinGroup != nil:
		b.fail(b.syntax, "mode takes its values from an argument or from WITHIN GROUP, not from both")
	default:
		b.flag(1) // the result is deterministic either way
		value = b.comparable(0)
	}
	b.setTyped(exec.Mode, b.pack("value", value), value.Type)
	b.result.options.Unique = true
	b.skipNulls(value)
}
