package scan

import (
	"context"
	"sort"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Condition is one conjunct of a filter, ready for use on many chunks by one goroutine.
type Condition struct {
	expr    *expr.Expr
	columns []int
	filter  *expr.Filter
	// test is set if a format could evaluate the condition itself.
	test *expr.Test
}

func NewConditions(conjuncts ...*expr.Expr) []*Condition {
	conditions := make([]*Condition, len(conjuncts))
	for i, e := range conjuncts {
		conditions[i] = &Condition{expr: e, columns: expr.Columns(e), test: expr.TestOf(e)}
	}
	return conditions
}

func (c *Condition) selectRows(batch *vector.Batch, rows []int32) ([]int32, error) {
	if c.filter == nil {
		c.filter = expr.CompileFilter(c.expr)
	}
	return c.filter.Select(batch, rows)
}

// judgeValues judges by a list of all the values that can occur. An error is
// left for the scan to meet, since the row that causes it may not exist.
func (c *Condition) judgeValues(values *vector.Batch) expr.Verdict {
	passed, err := c.selectRows(values, nil)
	switch {
	case err == nil && len(passed) == 0:
		return expr.Never
	case err == nil && len(passed) == values.Len:
		return expr.Always
	}
	return expr.Maybe
}

// Residual returns the conditions that partition values and the statistics of
// a chunk, or of the WholeFile, leave open, or that no row can pass.
func (f *File) Residual(ctx context.Context, chunk int, conditions []*Condition) (open []*Condition, never bool, err error) {
	if !f.env.Shortcuts {
		return conditions, false, nil
	}
	// What the table states goes first: it can spare the footer.
	open, never, err = sift(conditions, func(c *Condition) (expr.Verdict, error) { return f.judge(ctx, WholeFile, c) })
	if len(open) == 0 || chunk == WholeFile {
		return open, never, err
	}
	if _, err := f.ChunkRows(ctx); err != nil {
		return nil, false, err
	}
	return sift(open, func(c *Condition) (expr.Verdict, error) { return f.judge(ctx, chunk, c) })
}

func sift(conditions []*Condition, judge func(*Condition) (expr.Verdict, error)) (open []*Condition, never bool, err error) {
	for _, c := range conditions {
		verdict, err := judge(c)
		if err != nil || verdict == expr.Never {
			return nil, err == nil, err
		}
		if verdict == expr.Maybe {
			open = append(open, c)
		}
	}
	return open, false, nil
}

func (f *File) judge(ctx context.Context, chunk int, c *Condition) (expr.Verdict, error) {
	constants, err := f.Constants(ctx, chunk, c.columns)
	if err != nil {
		return expr.Maybe, err
	}
	if constants != nil {
		return c.judgeValues(constants), nil
	}
	verdict := expr.Judge(c.expr, func(column int) expr.Stats {
		stats, failure := f.Stats(ctx, chunk, column)
		if failure != nil {
			err = failure
			return expr.NoStats(f.rows(chunk))
		}
		return stats
	})
	return verdict, err
}

// storedColumn returns the binding of a condition's only column, if it has one and the file stores it.
func (f *File) storedColumn(ctx context.Context, c *Condition) (*binding, error) {
	if len(c.columns) != 1 {
		return nil, nil
	}
	b, err := f.bind(ctx, c.columns[0])
	if err != nil || !b.plain() {
		return nil, err
	}
	return b, nil
}

// probe judges by a chunk's Bloom filter and dictionary, which cost a read each.
func (f *File) probe(ctx context.Context, chunk int, c *Condition) (expr.Verdict, error) {
	b, err := f.storedColumn(ctx, c)
	if b == nil || expr.IsRange(c.expr) {
		return expr.Maybe, err
	}
	if _, values, ok := expr.EqualityValues(c.expr); ok && b.convert == nil {
		possible, err := f.footer.MayContain(ctx, f.reader, chunk, b.path, values)
		if err != nil || !possible {
			return expr.Never, f.fail(err)
		}
	}
	dictionary, err := f.footer.Dictionary(ctx, f.reader, chunk, b.path)
	if dictionary == nil || err != nil {
		return expr.Maybe, f.fail(err)
	}
	if b.convert != nil {
		if dictionary, err = b.convert(dictionary); err != nil {
			return expr.Maybe, f.fail(err)
		}
	}
	values := &vector.Batch{Len: dictionary.Len, Columns: make([]*vector.Vector, c.columns[0]+1)}
	values.Columns[c.columns[0]] = dictionary
	return c.judgeValues(values), nil
}

// narrow cuts rows down to the zones in which every condition can hold.
func (f *File) narrow(ctx context.Context, chunk int, conditions []*Condition, rows []source.RowRange) ([]source.RowRange, error) {
	for _, c := range conditions {
		if len(rows) == 0 {
			break
		}
		var stored []int
		for _, column := range c.columns {
			b, err := f.bind(ctx, column)
			if err != nil {
				return nil, err
			}
			if b.plain() {
				stored = append(stored, column)
			}
		}
		for _, column := range stored {
			possible, err := f.possibleZones(ctx, chunk, c, column, source.RowRange{Start: rows[0].Start, End: rows[len(rows)-1].End})
			if err != nil {
				return nil, err
			}
			if rows = intersect(rows, possible); len(rows) == 0 {
				break
			}
		}
	}
	return rows, nil
}

// possibleZones judges a condition, over some rows, by the zones of one column and the chunk statistics of its others.
func (f *File) possibleZones(ctx context.Context, chunk int, c *Condition, column int, rows source.RowRange) ([]source.RowRange, error) {
	b := f.bindings[column]
	zones, err := f.footer.Zones(ctx, f.reader, chunk, b.path)
	if len(zones) == 0 || err != nil {
		return []source.RowRange{{End: f.rows(chunk)}}, f.fail(err)
	}
	stats := map[int]expr.Stats{}
	for _, other := range c.columns {
		if stats[other], err = f.Stats(ctx, chunk, other); err != nil {
			return nil, err
		}
	}
	var possible []source.RowRange
	first := sort.Search(len(zones), func(i int) bool { return zones[i].End > rows.Start })
	for _, zone := range zones[first:] {
		if zone.Start >= rows.End {
			break
		}
		stats[column] = b.convertStats(zone.Stats)
		if expr.Judge(c.expr, func(column int) expr.Stats { return stats[column] }) != expr.Never {
			possible = AppendRange(possible, zone.RowRange)
		}
	}
	return possible, nil
}

// AppendRange adds a range that starts no earlier than the last one, joining them if they touch.
func AppendRange(ranges []source.RowRange, next source.RowRange) []source.RowRange {
	if last := len(ranges) - 1; last >= 0 && ranges[last].End >= next.Start {
		ranges[last].End = max(ranges[last].End, next.End)
		return ranges
	}
	if next.Start >= next.End {
		return ranges
	}
	return append(ranges, next)
}

func intersect(a, b []source.RowRange) []source.RowRange {
	var both []source.RowRange
	for len(a) > 0 && len(b) > 0 {
		if start, end := max(a[0].Start, b[0].Start), min(a[0].End, b[0].End); start < end {
			both = AppendRange(both, source.RowRange{Start: start, End: end})
		}
		if a[0].End < b[0].End {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return both
}
