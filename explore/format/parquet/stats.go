package parquet

import (
	"bytes"
	"math"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// columnOrder is the order that a file says it used for a column's bounds.
type columnOrder uint8

const (
	unstatedOrder columnOrder = iota
	typeOrder
	totalFloatOrder
	int96Order
	unknownOrder
)

func orderOf(member int64) columnOrder {
	if member < int64(typeOrder) || member > int64(int96Order) {
		return unknownOrder
	}
	return columnOrder(member)
}

// bound is a stored minimum or maximum, and what the file says of it.
type bound struct {
	value          []byte // nil if there is none
	exact, inexact bool
}

func (b *bound) flag(exact bool) { b.exact, b.inexact = exact, !exact }

type statistics struct {
	min, max bound
	// The deprecated pair always compares as signed.
	signedMin, signedMax []byte
	nulls, nans          int64
}

func (s *statistics) parse(f fields) {
	for f.next() {
		switch f.id {
		case 1:
			s.signedMax = f.binary()
		case 2:
			s.signedMin = f.binary()
		case 3:
			s.nulls = f.int()
		case 5:
			s.max.value = f.binary()
		case 6:
			s.min.value = f.binary()
		case 7:
			s.max.flag(f.bool())
		case 8:
			s.min.flag(f.bool())
		case 9:
			s.nans = f.int()
		}
	}
}

func (f *file) Stats(group int, path source.Path) expr.Stats {
	n, rows := f.root.find(path), f.groups[group].rows
	stats := expr.Stats{Rows: rows, Nulls: expr.Unknown}
	switch {
	case n.typ.Kind == vector.Null:
		stats.Nulls = rows
	case n.leaf != nil:
		c := f.chunk(group, n.leaf)
		if !c.intact() {
			c.statistics = statistics{nulls: expr.Unknown, nans: expr.Unknown}
		}
		stats = f.interpret(n.leaf, &c.statistics, rows)
	case n.def == 0 && n.typ.Kind != vector.Variant:
		stats.Nulls = 0
	}
	return stats
}

// interpret keeps what can be relied on of the statistics of a column that is not repeated.
func (f *file) interpret(l *leaf, s *statistics, rows int64) expr.Stats {
	stats := expr.Stats{Rows: rows, Nulls: f.nulls(l, s.nulls, rows)}
	if l.typ.IsFloat() {
		stats.NaNs = expr.Unknown
		if s.nans >= 0 && s.nans <= rows-max(stats.Nulls, 0) {
			stats.NaNs = s.nans
		}
	}
	low, high := s.min, s.max
	if low.value == nil || high.value == nil || !f.trustsOrder(l) {
		if !l.signed() || l.unordered {
			return stats
		}
		low, high = bound{value: s.signedMin}, bound{value: s.signedMax}
	}
	least, leastExact, hasLeast := l.decodeBound(low)
	most, mostExact, hasMost := l.decodeBound(high)
	if !hasLeast || !hasMost || vector.Compare(least, most) > 0 || stats.Nulls == rows {
		return stats
	}
	// A zero may stand for either zero.
	if l.typ.IsFloat() && least.Float == 0 {
		least.Float, leastExact = math.Copysign(0, -1), false
	}
	if l.typ.IsFloat() && most.Float == 0 {
		most.Float, mostExact = 0, false
	}
	stats.HasBounds, stats.Min, stats.Max, stats.MinExact, stats.MaxExact = true, least, most, leastExact, mostExact
	return stats
}

// nulls returns a stated count of NULLs if it can be relied on.
func (f *file) nulls(l *leaf, stated, rows int64) int64 {
	switch {
	case l.maxDef == 0:
		return 0
	case stated < 0 || stated > rows,
		l.inOptionalGroup && !f.quirks.countsNullParents,
		l.physical == byteArray && f.quirks.miscountsCodedNulls:
		return expr.Unknown
	}
	return stated
}

// signed reports whether the column's order is that of signed numbers, which every writer gets right.
func (l *leaf) signed() bool {
	return l.physical != int96Type && l.physical < byteArray && !l.typ.IsUnsigned()
}

// trustsOrder reports whether the bounds that follow the column's stated order are in the order of its type.
func (f *file) trustsOrder(l *leaf) bool {
	switch {
	case l.unordered:
		return false
	case l.physical == int96Type:
		return l.order == int96Order
	case l.order == totalFloatOrder:
		return l.typ.IsFloat()
	case l.signed():
		return l.order <= typeOrder
	case l.typ.Kind == vector.Decimal && (f.quirks.misordersDecimals || l.physical == byteArray):
		// Even current writers misorder decimals of varying length (arrow-rs #11073).
		return false
	case l.physical == byteArray && f.quirks.missesCodedBounds:
		return false
	}
	return l.order == typeOrder && !f.quirks.misordersUnsigned
}

func (l *leaf) decodeBound(b bound) (value vector.Scalar, exact, ok bool) {
	if kind := l.typ.Kind; kind == vector.String || kind == vector.Binary {
		return vector.Scalar{Type: l.typ, Bytes: bytes.Clone(b.value)}, b.exact, true
	}
	if len(b.value) != l.width {
		return value, false, false
	}
	stored := vector.Vector{Type: l.typ, Len: 1, Data: bytes.Clone(b.value)}
	if l.convert != nil {
		out := make([]byte, l.convertedSize())
		// If narrowing changed an integer, the writer's order was not the type's.
		if l.convert(l, out, &stored) != nil || l.typ.Storage() == vector.I32 && !bytes.Equal(out, b.value) {
			return value, false, false
		}
		stored.Data, stored.Offsets = out, []int32{0, int32(len(out))}
	}
	value = stored.Get(0)
	return value, !b.inexact, !math.IsNaN(value.Float) && (l.physical != boolean || value.Int <= 1)
}
