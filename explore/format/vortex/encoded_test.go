package vortex

import (
	"fmt"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

func decoderOf(t *testing.T, f formattest.Opened, column string, rows source.RowRange) *decoder {
	d, err := f.Decoder(t.Context(), f.Reader, 0, source.Path{column}, []source.RowRange{rows})
	check(t, err)
	t.Cleanup(d.Close)
	return d.(*decoder)
}

// innermost passes the segments and NULLs that a decoder has open.
func innermost(a array) array {
	switch outer := a.(type) {
	case *chunked:
		return innermost(outer.opened)
	case masked:
		return innermost(outer.values)
	}
	return a
}

// The contract suite shows that marks are right. This shows that they are made.
func TestFiltersRunOnEncodings(t *testing.T) {
	marked := map[string]bool{}
	for name, test := range map[string]*expr.Test{"integers": {Low: 5, High: 70}, "text": {Texts: [][]byte{[]byte("lake")}}, "strings": {Texts: [][]byte{nil}}} {
		f := openAs(t, New(), fixture(t, name))
		rows := source.RowRange{End: f.Rows(0)}
		for _, field := range f.Schema() {
			d := decoderOf(t, f, field.Name, rows)
			ok, err := d.Mark(t.Context(), rows, test, make(vector.Bitmap, (rows.End+63)/64))
			if check(t, err); ok {
				packed, isPacked := innermost(d.array).(*bitPacked)
				marked[fmt.Sprintf("%T %v", innermost(d.array), isPacked && packed.base != 0)] = true
			}
		}
	}
	if !marked["*vortex.bitPacked true"] || !marked["*vortex.bitPacked false"] || !marked["*vortex.fsst false"] {
		t.Errorf("only these were tested as they are: %v", marked)
	}
}

func TestRunsDictionariesAndConstantsStayCoded(t *testing.T) {
	f := openAs(t, New(), fixture(t, "ordered"))
	for _, c := range []struct {
		column string
		start  int64
		form   vector.Form
	}{{"name", 0, vector.Dictionary}, {"late", 200_000, vector.Dictionary}} {
		rows := source.RowRange{Start: c.start, End: c.start + 8192}
		v, err := decoderOf(t, f, c.column, rows).Read(t.Context(), rows, nil)
		if check(t, err); v.Form != c.form {
			t.Errorf("%s has form %d", c.column, v.Form)
		}
	}
	forms := map[string]bool{}
	f = openAs(t, New(), fixture(t, "integers"))
	for _, field := range f.Schema() {
		rows := source.RowRange{End: f.Rows(0)}
		d := decoderOf(t, f, field.Name, rows)
		v, err := d.Read(t.Context(), rows, nil)
		check(t, err)
		if v.Form != vector.Flat {
			forms[fmt.Sprintf("%T", innermost(d.array))] = true
		}
	}
	if !forms["*vortex.runEnd"] || !forms["vortex.constant"] {
		t.Errorf("only these stay coded: %v", forms)
	}
}

func TestAFewRowsDecodeLittle(t *testing.T) {
	f := openAs(t, New(), fixture(t, "ordered"))
	for _, field := range f.Schema() {
		rows := source.RowRange{Start: 300_000, End: 308_192}
		d := decoderOf(t, f, field.Name, rows)
		v, err := d.Read(t.Context(), rows, []int32{7, 8, 5000})
		// What is decoded is counted, with dictionaries and the ends of runs. One block alone would be 32 KiB or more.
		if check(t, err); v.Len != 3 || d.spent > 8<<10 {
			t.Errorf("%s: %d bytes were decoded for %d rows", field.Name, d.spent, v.Len)
		}
	}
}
