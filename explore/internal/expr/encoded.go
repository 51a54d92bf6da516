package expr

import "lakeglass/explore/internal/vector"

// Test is a condition on one column that is plain enough for a file format to
// evaluate: a string is one of Texts or, if that is nil, a stored integer lies from Low to High.
type Test struct {
	Low, High int64
	Texts     [][]byte
}

// Beyond this, a set over decoded strings is quicker than trying each.
const mostTestedTexts = 8

// TestOf returns the test that says the same as a condition on a bare column, or nil.
func TestOf(e *Expr) *Test {
	if e.is("and") {
		var all *Test
		for _, arg := range e.Args {
			next := TestOf(arg)
			if next == nil || all != nil && !all.Narrow(next) {
				return nil
			}
			if all == nil {
				all = next
			}
		}
		if len(Columns(e)) != 1 {
			return nil
		}
		return all
	}
	if r := rangeOf(e); r != nil && !r.except && (r.storage == vector.I32 || r.storage == vector.I64) {
		return &Test{Low: r.lo, High: r.hi}
	}
	_, values, _ := EqualityValues(e)
	if len(values) == 0 || len(values) > mostTestedTexts {
		return nil
	}
	test := &Test{}
	for _, value := range values {
		if value.Null || value.Type == nil || value.Type.Kind != vector.String && value.Type.Kind != vector.Binary {
			return nil
		}
		test.Texts = append(test.Texts, value.Bytes)
	}
	return test
}

// IsOneInteger reports whether there is a test, and a single integer passes it.
func (t *Test) IsOneInteger() bool { return t != nil && t.Texts == nil && t.Low == t.High }

// Narrow makes t also require another test of its column, and reports whether it could.
func (t *Test) Narrow(other *Test) bool {
	if t.Texts != nil || other.Texts != nil {
		return false
	}
	t.Low, t.High = max(t.Low, other.Low), min(t.High, other.High)
	return true
}
