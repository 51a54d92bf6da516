package formattest

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// encodedTests holds what a decoder says without decoding against the values.
func (c columnCheck) encodedTests(random *rand.Rand) {
	total := int64(len(c.all))
	for round := range 8 {
		test := c.randomTest(random)
		rows := source.RowRange{Start: random.Int64N(total), End: total}
		if round > 0 {
			rows.Start &^= 1023
		}
		rows.End = min(total, rows.Start+1+random.Int64N(5000))
		d, err := c.Decoder(context.Background(), c.Reader, c.chunk, c.path, []source.RowRange{rows})
		must(c.T, err)
		if encoded, ok := d.(source.EncodedDecoder); ok && test != nil {
			c.marks(encoded, rows, test, random)
		}
		d.Close()
	}
}

func (c columnCheck) randomTest(random *rand.Rand) *expr.Test {
	a, b := c.all[random.IntN(len(c.all))], c.all[random.IntN(len(c.all))]
	if a.Type.Kind == vector.String || a.Type.Kind == vector.Binary {
		near := append(slices.Clone(b.Bytes[:max(len(b.Bytes)-1, 0)]), '?')
		return &expr.Test{Texts: [][]byte{a.Bytes, near}}
	}
	if storage := a.Type.Storage(); storage != vector.I32 && storage != vector.I64 {
		return nil
	}
	bounds := []int64{math.MinInt64, a.Int, a.Int, a.Int + 1, b.Int - 1, b.Int, b.Int, math.MaxInt64}
	return &expr.Test{Low: bounds[random.IntN(5)], High: bounds[1+random.IntN(7)]}
}

func (c columnCheck) marks(d source.EncodedDecoder, rows source.RowRange, test *expr.Test, random *rand.Rand) {
	marks := make(vector.Bitmap, (rows.End-rows.Start+63)/64)
	for i := range marks {
		marks[i] = random.Uint64()
	}
	marked, err := d.Mark(context.Background(), rows, test, marks)
	if must(c.T, err); !marked {
		return
	}
	for i, value := range c.all[rows.Start:rows.End] {
		passes := value.Int >= test.Low && value.Int <= test.High
		if test.Texts != nil {
			passes = slices.ContainsFunc(test.Texts, func(text []byte) bool { return bytes.Equal(text, value.Bytes) })
		}
		if marks.Has(i) != (passes && !value.Null) {
			c.Fatalf("%v: row %d, %s, is marked %v by %+v", c.path, rows.Start+int64(i), Show(value), marks.Has(i), test)
		}
	}
}
