package transform

import (
	"encoding/hex"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

var (
	micros = vector.TimestampOf(vector.Micros, true)
	nanos  = vector.TimestampOf(vector.Nanos, false)
	moment = time.Date(2017, 11, 16, 22, 31, 8, 0, time.UTC)
)

func number(kind vector.Kind, v int64) vector.Scalar {
	return vector.Scalar{Type: vector.Of(kind), Int: v}
}

func fromHex(kind vector.Kind, digits string) vector.Scalar {
	data, _ := hex.DecodeString(digits)
	return vector.Scalar{Type: vector.Of(kind), Bytes: data}
}

func named(t *testing.T, name string) Transform {
	t.Helper()
	parsed, ok := Parse(name)
	if !ok {
		t.Fatalf("%q is refused", name)
	}
	return parsed
}

// The values are those of the specification's appendix B.
func TestHash(t *testing.T) {
	for _, c := range []struct {
		value vector.Scalar
		want  int32
	}{
		{number(vector.Int32, 34), 2017239379},
		{number(vector.Int64, 34), 2017239379},
		{vector.Scalar{Type: vector.DecimalOf(4, 2), Int: 1420}, -500754589},
		{vector.Scalar{Type: vector.DecimalOf(30, 2), Wide: vector.Int128From(1420)}, -500754589},
		{number(vector.Date, moment.Unix()/86400), -653330422},
		{number(vector.Time, moment.Unix()%86400*1e9), -662762989},
		{vector.Scalar{Type: micros, Int: moment.UnixMicro()}, -2047944441},
		{vector.Scalar{Type: micros, Int: moment.UnixMicro() + 1}, -1207196810},
		{vector.Scalar{Type: nanos, Int: moment.UnixNano() + 1001}, -1207196810},
		{vector.StringOf("iceberg"), 1210000089},
		{fromHex(vector.UUID, "f79c3e09677c4bbda4793f349cb785e7"), 1488055340},
		{fromHex(vector.Binary, "00010203"), -188683207},
	} {
		if got := int32(hash(c.value)); got != c.want {
			t.Errorf("%s: got %d, want %d", c.value.Type, got, c.want)
		}
	}
}

func TestApply(t *testing.T) {
	cents := vector.DecimalOf(4, 2)
	for _, c := range []struct {
		name        string
		value, want vector.Scalar
	}{
		{"bucket[16]", vector.StringOf("iceberg"), number(vector.Int32, 1210000089%16)},
		{"bucket[10]", fromHex(vector.Binary, "00010203"), number(vector.Int32, (1<<31-188683207)%10)},
		{"truncate[10]", number(vector.Int32, 1), number(vector.Int32, 0)},
		{"truncate[10]", number(vector.Int64, -1), number(vector.Int64, -10)},
		{"truncate[50]", vector.Scalar{Type: cents, Int: 1065}, vector.Scalar{Type: cents, Int: 1050}},
		{"truncate[3]", vector.StringOf("iceberg"), vector.StringOf("ice")},
		{"truncate[2]", vector.StringOf("é😀x"), vector.StringOf("é😀")},
		{"truncate[3]", fromHex(vector.Binary, "0102030405"), fromHex(vector.Binary, "010203")},
		{"year", vector.Scalar{Type: micros, Int: moment.UnixMicro()}, number(vector.Int32, 47)},
		{"month", number(vector.Date, moment.Unix()/86400), number(vector.Int32, 47*12+10)},
		{"month", number(vector.Date, -1), number(vector.Int32, -1)},
		{"day", vector.Scalar{Type: micros, Int: -1}, number(vector.Date, -1)},
		{"hour", vector.Scalar{Type: nanos, Int: moment.UnixNano()}, number(vector.Int32, moment.Unix()/3600)},
	} {
		if got := named(t, c.name).Apply(c.value); !got.Type.Equal(c.want.Type) || vector.Compare(got, c.want) != 0 {
			t.Errorf("%s of %v: got %v, want %v", c.name, c.value, got, c.want)
		}
	}
	if !named(t, "void").Apply(vector.Int64Of(1)).Null || !named(t, "bucket[2]").Apply(vector.NullOf(micros)).Null {
		t.Error("void, and any transform of NULL, must give NULL")
	}
	for _, name := range []string{"", "zorder", "bucket", "bucket[0]", "bucket[-1]", "bucket[4", "day[1]", "truncate[99999999999]"} {
		if _, ok := Parse(name); ok {
			t.Errorf("%q is accepted", name)
		}
	}
}

var all = []Transform{
	{}, {Bucket, 4}, {Bucket, 6}, {Bucket, 12}, {Truncate, 1}, {Truncate, 2}, {Truncate, 10}, {Truncate, 50},
	{Kind: Hour}, {Kind: Day}, {Kind: Month}, {Kind: Year},
}

func samples() []vector.Scalar {
	r := rand.New(rand.NewPCG(1, 2))
	values := []vector.Scalar{
		number(vector.Int32, math.MaxInt32), number(vector.Int64, math.MaxInt64), number(vector.Date, math.MinInt32),
		{Type: nanos, Int: math.MinInt64}, {Type: nanos, Int: math.MaxInt64},
		vector.StringOf(""), vector.StringOf("a\U0010ffff\U0010ffff"), fromHex(vector.Binary, "ffffff"), fromHex(vector.Binary, "01ffff"),
	}
	for range 200 {
		n := r.Int64N(2000) - 1000
		values = append(values, number(vector.Int32, n), number(vector.Date, n), vector.StringOf(string([]rune{rune(n + 1000), 'é', 'x'})),
			vector.Scalar{Type: micros, Int: n*36e9 - r.Int64N(2)}, vector.Scalar{Type: vector.DecimalOf(20, 2), Wide: vector.Int128From(n)})
	}
	return values
}

func TestAValueLiesInItsPartition(t *testing.T) {
	for _, v := range append(samples(), number(vector.Int32, math.MinInt32), number(vector.Int64, math.MinInt64)) {
		for _, by := range all {
			if !by.Accepts(v.Type) {
				continue
			}
			s := by.Narrow(expr.NoStats(1), v.Type, expr.ConstantStats(by.Apply(v), 1))
			if s.Nulls != 0 || s.Admits != nil && !s.Admits(v) || s.HasBounds && (vector.Compare(s.Min, v) > 0 || vector.Compare(v, s.Max) > 0) {
				t.Fatalf("%s rules out %v: %+v", by.Of(v.Type.String()), v, s)
			}
		}
	}
}

func TestEqualValuesMeet(t *testing.T) {
	for _, v := range samples() {
		for _, a := range all {
			for _, b := range all {
				common, ok := Common(a, b, v.Type)
				if !ok || !a.Accepts(v.Type) || !b.Accepts(v.Type) {
					continue
				}
				x, _ := a.Coarsen(a.Apply(v), common)
				y, _ := b.Coarsen(b.Apply(v), common)
				if x.Int != y.Int || x.Wide != y.Wide || string(x.Bytes) != string(y.Bytes) {
					t.Fatalf("%v goes to %v by %v, but to %v by %v", v, x, a, y, b)
				}
			}
		}
	}
}
