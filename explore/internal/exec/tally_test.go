package exec

import (
	"strings"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// The sums and means are those of Python's fractions.
func TestTallyIsExactAcrossTypes(t *testing.T) {
	column := func(of *vector.Type, cells string) *vector.Vector {
		values := vector.New(of)
		for cell := range strings.FieldsSeq(cells) {
			if cell == "NULL" {
				values.AppendNulls(1)
				continue
			}
			value, err := expr.ParseLiteral(cell, of)
			if err != nil {
				t.Fatal(err)
			}
			values.Append(value)
		}
		return values
	}
	type columns = []*vector.Vector
	nines := strings.Repeat("9", 38)
	for _, c := range []struct {
		columns         columns
		values, numbers int64
		sum, mean       string
	}{
		{columns{column(vector.Of(vector.String), "a NULL 7"), column(doubleType, "NULL NULL NULL")}, 2, 0, "", ""},
		{columns{column(bigintType, "9223372036854775807 NULL 9223372036854775806")}, 2, 2, "18446744073709551613", "9223372036854775806.5000"},
		{columns{column(vector.Of(vector.Uint64), "18446744073709551615"), column(vector.Of(vector.Int8), "-5")}, 2, 2, "18446744073709551610", "9223372036854775805.0000"},
		{columns{column(vector.DecimalOf(38, 0), nines+" "+nines), column(vector.DecimalOf(50, 1), "2.5 NULL")}, 3, 3, "2" + strings.Repeat("0", 38) + ".5", strings.Repeat("6", 38) + ".83333"},
		{columns{column(vector.DecimalOf(5, 2), "-0.01 -0.01"), column(vector.Of(vector.Int32), "0 NULL")}, 3, 3, "-0.02", "-0.006667"},
		{columns{column(doubleType, "1e100 1 -1e100"), column(vector.DecimalOf(5, 1), "0.1 0.1 NULL")}, 5, 5, "1.2", "0.24"},
		{columns{column(doubleType, "0"), column(bigintType, "3")}, 2, 2, "3", "1.5"},
		{columns{column(vector.Of(vector.Float32), "0.1 0.5")}, 2, 2, "0.6000000014901161", "0.30000000074505806"},
		{columns{column(doubleType, "Infinity 1"), column(doubleType, "-Infinity 1")}, 4, 4, "NaN", "NaN"},
		{columns{filled(bigintType, 20_000, func(row int) vector.Scalar { return vector.Int64Of(int64(row)) })}, 20_000, 20_000, "199990000", "9999.5000"},
	} {
		var tally Tally
		tally.Add(&vector.Batch{Columns: c.columns, Len: c.columns[0].Len})
		if sum, mean := tally.SumAndMean(); tally.Values != c.values || tally.Numbers != c.numbers || sum != c.sum || mean != c.mean {
			t.Errorf("got %d values, %d numbers, sum %s and mean %s; want %d, %d, %s and %s", tally.Values, tally.Numbers, sum, mean, c.values, c.numbers, c.sum, c.mean)
		}
	}
}
