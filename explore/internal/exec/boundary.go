package exec

import (
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// boundary tells which rows of a batch come after one row of an order.
type boundary struct {
	order ordering
	row   *vector.Batch
	coded []codedSigns // by key

	signs      []int8
	ties       []int32
	digits     []uint64
	taken      vector.Vector
	upTo, past []int32
}

// codedSigns is how each entry of a dictionary compares to the boundary.
type codedSigns struct {
	dict  *vector.Vector
	signs []int8
	// rows have been compared since. A dictionary is worth going through once they outnumber its entries.
	rows int
}

// newBoundary returns nil for a nil row.
func newBoundary(order ordering, row *vector.Batch) *boundary {
	if row == nil {
		return nil
	}
	return &boundary{order: order, row: row, coded: make([]codedSigns, len(order))}
}

// keyRow copies the sort keys and position of one row.
func (o ordering) keyRow(batch *vector.Batch, row int) *vector.Batch {
	key := vector.NewBatch(batch.Types()[:len(o)])
	key.AppendRange(batch, row, row+1)
	return key
}

// divide splits ascending rows into those up to and including the boundary, and those past it.
func (b *boundary) divide(keys []*vector.Vector, rows []int32) (upTo, past []int32) {
	b.signs = vector.Resized(b.signs, keys[0].Len)
	ties := rows
	for key := 0; key < len(b.order) && len(ties) > 0; key++ {
		b.compare(key, keys[key], ties)
		next := vector.Resized(b.ties, len(ties))[:0]
		for _, row := range ties {
			if b.signs[row] == 0 {
				next = append(next, row)
			}
		}
		ties, b.ties = next, next
	}
	upTo, past = vector.Resized(b.upTo, len(rows))[:0], vector.Resized(b.past, len(rows))[:0]
	for _, row := range rows {
		if b.signs[row] > 0 {
			past = append(past, row)
		} else {
			upTo = append(upTo, row)
		}
	}
	b.upTo, b.past = upTo, past
	return upTo, past
}

func (b *boundary) compare(key int, v *vector.Vector, rows []int32) {
	coded := &b.coded[key]
	if coded.rows += len(rows); v.Form == vector.Flat || coded.dict != v.Dict && coded.rows < v.Dict.Len {
		b.compareRows(b.signs, key, v, rows)
		return
	}
	if coded.dict != v.Dict {
		entries := make([]int32, v.Dict.Len)
		for i := range entries {
			entries[i] = int32(i)
		}
		coded.dict, coded.signs = v.Dict, vector.Resized(coded.signs, v.Dict.Len)
		coded.rows = 0
		b.compareRows(coded.signs, key, v.Dict, entries)
	}
	if v.Form == vector.Constant {
		for _, row := range rows {
			b.signs[row] = coded.signs[0]
		}
		return
	}
	signs, byCode, codes := b.signs, coded.signs, v.Codes
	for _, row := range rows {
		signs[row] = byCode[codes[row]]
	}
}

func (b *boundary) compareRows(signs []int8, key int, v *vector.Vector, rows []int32) {
	direction, bound := b.order[key], b.row.Columns[key]
	if !hasDigit(v.Type) || bound.IsNull(0) {
		for _, row := range rows {
			signs[row] = int8(direction.compare(v, int(row), bound, 0))
		}
		return
	}
	limit := digits(b.digits, bound, false)[0]
	if len(rows) < v.Len || v.Form != vector.Flat {
		b.taken.Reset(v.Type).AppendRows(v, rows)
		v = &b.taken
	}
	b.digits = digits(b.digits, v, false)
	greater, null := int8(1), int8(-1)
	if direction.descending {
		greater = -1
	}
	if direction.nullsLast {
		null = 1
	}
	for i, digit := range b.digits {
		sign := int8(0)
		if digit > limit {
			sign = greater
		} else if digit < limit {
			sign = -greater
		}
		signs[rows[i]] = sign
	}
	if v.MayHaveNulls() {
		for i, row := range rows {
			if !v.Valid.Has(i) {
				signs[row] = null
			}
		}
	}
}

// hint returns a condition on the first sort key that holds for every row of a
// split that is past the given row or, with upTo set, not past it. It is nil if
// there is no useful one.
func (o ordering) hint(key *expr.Expr, row *vector.Batch, s split, upTo bool) *expr.Expr {
	if row == nil || key.Op != expr.OpColumn {
		return nil
	}
	d, byPosition := o[0], o[len(o)-1]
	if upTo {
		d, byPosition = d.reversed(), byPosition.reversed()
	}
	// With a single key, positions settle all of a split's ties the same way.
	position := row.Columns[len(o)-1].Get(0).Int
	tiesLose := len(o) == 2 && (byPosition.descending && s.first() > position || !byPosition.descending && s.end() <= position)

	value := row.Columns[0].Get(0)
	var terms []*expr.Expr
	add := func(name string, args ...*expr.Expr) bool {
		term, err := expr.Call(name, args...)
		terms = append(terms, term)
		return err == nil
	}
	ok := true
	if !value.Null {
		operator := map[bool]string{false: ">", true: "<"}[d.descending]
		if !tiesLose {
			operator += "="
		}
		ok = add(operator, key, expr.Literal(value))
	} else if !d.nullsLast {
		ok = add("isnotnull", key)
	}
	if value.Null && !tiesLose || !value.Null && d.nullsLast {
		ok = ok && add("isnull", key)
	}
	switch {
	case !ok:
		return nil
	case len(terms) == 0:
		return expr.Literal(vector.BooleanOf(false))
	}
	return join("or", terms...)
}
