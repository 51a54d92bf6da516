package expr

import (
	"slices"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// Filter finds the rows for which a condition is true. One goroutine uses it,
// and its result is good until its next call.
type Filter struct {
	tests []*test // the conjuncts; each sees only the rows that passed those before
	rows  []int32
}

// test is one conjunct, or several that make one range.
type test struct {
	expr    *Expr
	columns []int
	canFail bool
	span    *valueRange // set if the test is a range on a bare column
	program *Program    // compiled when first needed

	dict  *vector.Vector
	tally tally
	table []uint8 // 1 for each entry of dict that passes; empty until worked out

	batch   vector.Batch // what the program sees, when that is not the caller's batch
	taken   []vector.Vector
	flat    vector.Vector
	passing []int32
}

// CompileFilter prepares a boolean expression for selecting rows.
func CompileFilter(e *Expr) *Filter {
	f := &Filter{rows: []int32{}}
	for _, conjunct := range Conjuncts(coerce(e, booleanType)) {
		next := &test{expr: conjunct, columns: Columns(conjunct), canFail: CanFail(conjunct), span: rangeOf(conjunct)}
		if !slices.ContainsFunc(f.tests, next.fuseInto) {
			f.tests = append(f.tests, next)
		}
	}
	return f
}

func (t *test) fuseInto(earlier *test) bool {
	if t.span == nil || earlier.span == nil || t.columns[0] != earlier.columns[0] || !earlier.span.intersect(t.span) {
		return false
	}
	earlier.expr = junction("and", earlier.expr, t.expr)
	return true
}

// Select returns, ascending and never nil, those of the rows for which the
// condition is true. Nil stands for all rows. No other row raises an error.
func (f *Filter) Select(batch *vector.Batch, rows []int32) ([]int32, error) {
	f.rows = vector.Resized(f.rows, batch.Len)
	for _, t := range f.tests {
		if batch.Len == 0 || rows != nil && len(rows) == 0 {
			return f.rows[:0], nil
		}
		var err error
		if rows, err = t.run(f.rows, batch, rows); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// run writes the passing rows to dst, which may be rows itself.
func (t *test) run(dst []int32, batch *vector.Batch, rows []int32) ([]int32, error) {
	count := batch.Len
	if rows != nil {
		count = len(rows)
	}
	if len(t.columns) == 1 {
		v := batch.Columns[t.columns[0]]
		switch {
		case v.Form == vector.Dictionary && t.hasTable(v.Dict, count):
			return kernel.SelectCodes(dst, v.Codes[:batch.Len], rows, t.table), nil
		case v.Form == vector.Flat && t.span != nil:
			return kernel.KeepValid(t.span.selectRows(dst, v, rows), v.Valid), nil
		}
	}
	// Copying most of the rows costs more than computing the rest too.
	if rows == nil || !t.canFail && count > batch.Len/2 {
		return t.evaluate(dst, batch, rows)
	}
	t.prepare(count)
	for i, column := range t.columns {
		t.batch.Columns[column] = batch.Columns[column].Take(&t.taken[i], rows)
	}
	t.passing = vector.Resized(t.passing, count)
	passing, err := t.evaluate(t.passing, &t.batch, nil)
	for i, at := range passing {
		dst[i] = rows[at]
	}
	return dst[:len(passing)], err
}

func (t *test) prepare(rows int) {
	if t.batch.Len = rows; t.taken == nil && len(t.columns) > 0 {
		t.batch.Columns = make([]*vector.Vector, slices.Max(t.columns)+1)
		t.taken = make([]vector.Vector, len(t.columns))
	}
}

func (t *test) evaluate(dst []int32, batch *vector.Batch, rows []int32) ([]int32, error) {
	if t.program == nil {
		t.program = Compile(t.expr)
	}
	results, err := t.program.Eval(batch)
	if err != nil {
		return nil, err
	}
	truths := results[0]
	if truths.Form == vector.Constant && !hasTruth(truths, 0, 1) {
		return dst[:0], nil
	}
	truths = truths.Flatten(&t.flat)
	return kernel.KeepValid(kernel.SelectMarked(dst, truths.Data[:batch.Len], rows), truths.Valid), nil
}

// hasTable tests every entry of a dictionary, once that pays.
func (t *test) hasTable(dict *vector.Vector, rows int) bool {
	if t.dict != dict {
		t.dict, t.tally, t.table = dict, tally{}, t.table[:0]
	}
	if t.tally.due(dict.Len, rows) {
		t.prepare(dict.Len)
		t.batch.Columns[t.columns[0]] = dict
		t.passing = vector.Resized(t.passing, dict.Len)
		// An entry that fails may be unused, so then the rows decide.
		if passing, err := t.run(t.passing, &t.batch, nil); err == nil {
			t.table = vector.Resized(t.table, dict.Len)
			clear(t.table)
			for _, entry := range passing {
				t.table[entry] = 1
			}
		}
	}
	return len(t.table) > 0
}
