package exec

import (
	"math"
	"strings"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

// aggregateApart gives each value an accumulator of its own, merges those, and
// checks that one accumulator for all of them agrees.
func aggregateApart(t *testing.T, function Function, values *vector.Vector) string {
	t.Helper()
	call := Call{Function: function, Arg: expr.Column(0, "x", values.Type)}
	start := func(values *vector.Vector) accumulator {
		a := newAccumulator(call)
		a.grow(1)
		a.add(&groupedRows{ids: oneGroup[:values.Len], groups: 1}, values)
		return a
	}
	finish := func(a accumulator) string {
		result, err := a.finish()
		if err != nil {
			return err.Error()
		}
		return text.Scalar(result.Get(0))
	}
	merged := start(vector.New(values.Type))
	for row := values.Len - 1; row >= 0; row-- {
		merged.merge([]int32{0}, start(values.Take(new(vector.Vector), []int32{int32(row)})).states())
	}
	whole, apart := finish(start(values)), finish(merged)
	if whole != apart {
		t.Errorf("%s in one piece, %s merged", whole, apart)
	}
	return whole
}

func TestFloatSumsAreRoundedOnce(t *testing.T) {
	for _, c := range []struct {
		values []float64
		want   float64
	}{
		{[]float64{1e100, 1, 1e-100, -1e100, -1}, 1e-100},
		{[]float64{math.MaxFloat64, math.MaxFloat64, -math.MaxFloat64}, math.MaxFloat64},
		{[]float64{math.MaxFloat64, math.MaxFloat64}, math.Inf(1)},
		{[]float64{1, 0x1p-53, 0x1p-1074}, 1 + 0x1p-52},
		{[]float64{1, 0x1p-53, -0x1p-1074}, 1},
		{[]float64{math.Inf(-1), 5}, math.Inf(-1)},
		{[]float64{math.Inf(-1), math.Inf(1)}, math.NaN()},
	} {
		double := vector.Of(vector.Float64)
		if got, want := aggregateApart(t, Sum, viewOf(double, c.values)), text.Scalar(vector.Scalar{Type: double, Float: c.want}); got != want {
			t.Errorf("sum of %v is %s, want %s", c.values, got, want)
		}
	}
}

func TestExactSumsOverflowOnlyInTheResult(t *testing.T) {
	nines := strings.Repeat("9", 38)
	for _, c := range []struct {
		function     Function
		t            *vector.Type
		values, want string
	}{
		{Sum, vector.Of(vector.Int64), "9223372036854775807 1 -2", "9223372036854775806"},
		{Sum, vector.Of(vector.Int64), "9223372036854775807 1", "overflow: sum(x) does not fit in bigint"},
		{Avg, vector.Of(vector.Int64), "9223372036854775807 -9223372036854775806", "0.5"},
		{Sum, vector.Of(vector.Uint64), "18446744073709551615 1", "18446744073709551616"},
		{Sum, vector.DecimalOf(38, 0), nines + " " + nines + " " + nines + " -" + nines + " -" + nines, nines},
		{Sum, vector.DecimalOf(38, 0), nines + " " + nines + " " + nines + " " + nines, "overflow"},
		{Sum, vector.DecimalOf(50, 1), nines + "9.9 0.1", "1" + strings.Repeat("0", 39) + ".0"},
		{Avg, vector.DecimalOf(5, 2), "-0.01 -0.01 0", "-0.006667"},
		{Avg, vector.DecimalOf(18, 0), "-999999999999999999 -1 -1", "-333333333333333333.6667"},
		{Sum, vector.Of(vector.Int32), "", "NULL"},
		{Min, vector.Of(vector.Float64), "0 NaN -0.0", "-0"},
		{Max, vector.Of(vector.Float32), "Infinity NaN -1", "NaN"},
		{Max, vector.Of(vector.Uint64), "0 18446744073709551615", "18446744073709551615"},
		{Max, vector.Of(vector.Int64), "-9223372036854775808", "-9223372036854775808"},
	} {
		values := vector.New(c.t)
		for value := range strings.FieldsSeq(c.values) {
			parsed, err := expr.ParseLiteral(value, c.t)
			if err != nil {
				t.Fatal(err)
			}
			values.Append(parsed)
		}
		got := strings.TrimSuffix(aggregateApart(t, c.function, values), map[bool]string{true: ".0"}[c.t.IsFloat()])
		if got != c.want && (!strings.HasPrefix(c.want, "overflow") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s as %s: got %s, want %s", c.values, c.t, got, c.want)
		}
	}
}
