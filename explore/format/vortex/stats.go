package vortex

import (
	"math"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// The slots of a column's statistics in the footer. Each bound is followed by whether it is exact.
const (
	minSlot   = 0
	maxSlot   = 2
	nullsSlot = 8
	nansSlot  = 10
)

// leaf returns what a projected dtype leads to, and whether a struct on the way can be NULL.
// A member's own statistics know nothing of those NULLs.
func (d *dtype) leaf() (_ *dtype, underNulls bool) {
	for d.projected {
		d, underNulls = d.chosen, underNulls || d.nullable
	}
	return d, underNulls
}

// hasBounds reports whether Vortex orders the type as the engine does.
func (d *dtype) hasBounds() bool {
	return d.unknown == "" && len(d.typ.Fields) == 0 && d.typ.Kind != vector.Null && d.typ.Orderable()
}

// statsOfType is what a type alone says.
func statsOfType(d *dtype, rows int) expr.Stats {
	stats := expr.NoStats(int64(rows))
	if !d.nullable {
		stats.Nulls = 0
	}
	if !d.typ.IsFloat() {
		stats.NaNs = 0
	}
	return stats
}

// setBounds drops NaN, which older writers and some options let into the bounds.
func setBounds(stats *expr.Stats, low, high vector.Scalar) {
	if !low.Null && !high.Null && !math.IsNaN(low.Float) && !math.IsNaN(high.Float) {
		stats.HasBounds, stats.Min, stats.Max = true, low, high
	}
}

func setCount(count *int64, stated uint64, rows int64) {
	if stated <= uint64(rows) {
		*count = int64(stated)
	}
}

// hideRows keeps what statistics still say if any of their rows may turn out NULL.
func hideRows(stats *expr.Stats) {
	stats.Nulls, stats.MinExact, stats.MaxExact = expr.Unknown, false, false
	if stats.NaNs > 0 {
		stats.NaNs = expr.Unknown
	}
}

func (f *file) Stats(_ int, path source.Path) expr.Stats {
	d, underNulls := f.dtypeOf(path).leaf()
	stats := statsOfType(d, f.rows)
	if len(path) == 1 && d.unknown == "" {
		stated := stats
		if optional(func() { readStats(&stated, d, f.statistics, vector.FieldIndex(f.schema, path[0]), len(f.schema)) }) {
			stats = stated
		}
		// Releases from before the zoned layout could take what lay under a NULL for a bound.
		if stats.Nulls != 0 && !slices.Contains(f.layoutIDs, "vortex.zoned") {
			stats.MinExact, stats.MaxExact = false, false
		}
	}
	if underNulls {
		hideRows(&stats)
	}
	return stats
}

func readStats(stats *expr.Stats, d *dtype, all table, column, columns int) {
	if all.count(0) != columns {
		return
	}
	t := all.item(0, column)
	if t.field(nullsSlot) != 0 {
		setCount(&stats.Nulls, t.number(nullsSlot, 8), stats.Rows)
	}
	if t.field(nansSlot) != 0 && d.typ.IsFloat() {
		setCount(&stats.NaNs, t.number(nansSlot, 8), stats.Rows)
	}
	// A run of 0xff bytes has no short upper bound, and the footer's maximum can then leave it out.
	if !d.hasBounds() || d.typ.Kind == vector.Binary || t.field(minSlot) == 0 || t.field(maxSlot) == 0 {
		return
	}
	setBounds(stats, scalarOf(d, t.items(minSlot, 1)).Get(0), scalarOf(d, t.items(maxSlot, 1)).Get(0))
	// Older writers called strings exact that they had cut. Vortex orders the two zeros, which SQL holds equal.
	exact := func(bound vector.Scalar, slot int) bool {
		return stats.HasBounds && t.flag(slot+1) && d.typ.Kind != vector.String && (!d.typ.IsFloat() || bound.Float != 0)
	}
	stats.MinExact, stats.MaxExact = exact(stats.Min, minSlot), exact(stats.Max, maxSlot)
}
