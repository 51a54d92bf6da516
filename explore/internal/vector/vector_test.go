package vector

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"lakeglass/explore/internal/wire"
)

var testTypes = []*Type{
	Of(Boolean), Of(Int32), Of(Int64), Of(Uint64), Of(Float32), Of(Float64), Of(String), DecimalOf(30, 2), DecimalOf(60, 0),
	ListOf(ListOf(Of(String))), MapOf(Of(String), Of(Int32)), StructOf(Field{Name: "a", Type: Of(Int64)}, Field{Name: "b", Type: ListOf(Of(Boolean))}),
}

func randomScalar(random *rand.Rand, t *Type) Scalar {
	n := random.Int64N(7) - 3
	s := Scalar{Type: t, Null: random.IntN(5) == 0, Int: n, Float: float64(n) / 2, Wide: Int128From(n)}
	switch {
	case t.Kind == Boolean:
		s.Int &= 1
	case t.Kind == Decimal && t.Storage() == Bytes:
		s.Bytes = AppendBigDecimal(nil, t, big.NewInt(n))
	case t.Storage() == Bytes:
		s.Bytes = []byte("abcdef")[:n+3]
	case t.Storage() == Lists:
		for range n {
			s.Items = append(s.Items, randomScalar(random, t.Element()))
		}
	case t.Storage() == Structs:
		for _, field := range t.Fields {
			s.Items = append(s.Items, randomScalar(random, field.Type))
		}
	}
	return s
}

func expectRows(t *testing.T, what string, v *Vector, want []Scalar) {
	t.Helper()
	if v.Len != len(want) {
		t.Fatalf("%s of %s has %d rows, want %d", what, v.Type, v.Len, len(want))
	}
	for row, value := range want {
		if Compare(v.Get(row), value) != 0 {
			t.Fatalf("%s of %s: row %d is %v, want %v", what, v.Type, row, v.Get(row), value)
		}
	}
}

func TestCopiesKeepEveryRow(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, kind := range testTypes {
		flat, values := New(kind), make([]Scalar, 150)
		coded, codedValues := &Vector{Type: kind, Len: 300, Form: Dictionary, Dict: flat}, []Scalar(nil)
		var repeated []Scalar
		for i := range values {
			values[i] = randomScalar(random, kind)
			flat.Append(values[i])
			repeated = append(repeated, values[0])
		}
		for range coded.Len {
			code := random.IntN(len(values))
			coded.Codes, codedValues = append(coded.Codes, int32(code)), append(codedValues, values[code])
		}
		built, want := New(kind), []Scalar(nil)
		sources := map[*Vector][]Scalar{flat: values, coded: codedValues, NewConstant(values[0], len(repeated)): repeated}
		for src, rows := range sources {
			expectRows(t, "clone", src.Clone(), rows)
			expectRows(t, "take", src.Take(new(Vector), []int32{9, 2, 9}), []Scalar{rows[9], rows[2], rows[9]})
			var w wire.Writer
			src.Encode(&w)
			expectRows(t, "message", DecodeVector(&wire.Reader{Data: w.Data}), rows)
			for _, span := range [][2]int{{0, 70}, {3, 3}, {63, 131}} {
				built.AppendRange(src, span[0], span[1])
				built.AppendRows(src, []int32{5, 100})
				want = append(append(want, rows[span[0]:span[1]]...), rows[5], rows[100])
			}
			for i := range 100 {
				if got, want := CompareRows(src, i, flat, 149-i), Compare(rows[i], values[149-i]); (got < 0) != (want < 0) || (got > 0) != (want > 0) {
					t.Fatalf("%s: rows compare as %d, their values as %d", kind, got, want)
				}
			}
		}
		expectRows(t, "appends", built, want)
	}
}

func TestWideIntegersAgreeWithBigInt(t *testing.T) {
	random, wide := rand.New(rand.NewPCG(7, 8)), DecimalOf(39, 0)
	for range 2000 {
		a, b := Int128{random.Uint64(), int64(random.Uint64()) >> (34 + random.IntN(30))}, Int128From(int64(int32(random.Uint32())))
		d := 1 + random.Int64N(1<<40)
		quotient, remainder := a.FloorDiv(d)
		wantQuotient, wantRemainder := new(big.Int).DivMod(a.Big(), big.NewInt(d), new(big.Int))
		back, _ := Int128FromBig(a.Big())
		x, _ := DecimalFromBig(wide, a.Big())
		y, _ := DecimalFromBig(wide, b.Big())
		if a.Sub(b).Big().Cmp(new(big.Int).Sub(a.Big(), b.Big())) != 0 || a.Mul(b).Big().Cmp(new(big.Int).Mul(a.Big(), b.Big())) != 0 ||
			quotient.Big().Cmp(wantQuotient) != 0 || remainder != wantRemainder.Int64() || back != a ||
			a.Compare(b) != a.Big().Cmp(b.Big()) || Compare(x, y) != a.Compare(b) || x.Big().Cmp(a.Big()) != 0 {
			t.Fatalf("wrong for %v, %v and %d", a.Big(), b.Big(), d)
		}
	}
}
