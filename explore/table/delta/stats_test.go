package delta

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

func statsOf(t *testing.T, field, stats string, members ...string) expr.Stats {
	t.Helper()
	snapshot := must(write(t, needs(), columns("", "c "+field), add("f", append(members, withStats(stats))...)).latest())(t)
	return snapshot.Files[0].Stats.Column(source.Path{"c"}, snapshot.Schema[0].Type)
}

// Each row has bounds as Spark or deltalake logs them, and the least and greatest value of such a file.
func TestBounds(t *testing.T) {
	const widened = `double {"delta.typeChanges":[{"fromType":"float","toType":"double"}]}`
	for _, c := range []struct{ field, min, max, least, greatest, exact string }{
		{"long", "-9223372036854775808", "9007199254740993", "-9223372036854775808", "9007199254740993", "true true"},
		{"date", `"2024-02-29"`, `"9999-12-31"`, "2024-02-29", "9999-12-31", "true true"},
		{"float", "1.100000023841858", "3.3", "1.1", "3.3", "true true"},
		{"double", "0.0", `"NaN"`, "-0.0", "Infinity", "false false"},
		{widened, "0.7", "1.1", "0.699999988079071", "1.100000023841858", "false false"},
		{"decimal(5,2)", "-0.07", "0.30000000000000004", "-0.07", "0.3", "true true"},
		{"decimal(38,10)", "-1.2345678901234568e+18", "1.2345678901234567e+18", "-1234567890123456849.9", "1234567890123456789.1", "false false"},
		{"timestamp", `"1969-12-31T23:59:59.999Z"`, `"2023-11-14T14:13:20.080-08:00"`, "1969-12-31 23:59:59.9985", "2023-11-14 22:13:20.080999", "false false"},
		{"timestamp", `"1971-01-01T00:00:00.000-00:44"`, `"1971-01-01T00:00:00.000-00:44"`, "1971-01-01 00:44:30", "1971-01-01 00:44:30", "false false"},
		{"timestamp_ntz", `"2024-09-09"`, `"2024-09-09 00:00:00.001"`, "2024-09-09", "2024-09-09 00:00:00.0015", "false false"},
		{"string", `"abc"`, `"abd"`, "abcdef", "abdzzz", "false false"},
		{"string", `"a\ud83d"`, `"b\ufffd"`, "a😀", "b😀", "false false"},
		{"string", `""`, `"b?\ufffd"`, "", "b😀", "false false"},
		{field: "decimal(38,0)", min: "1", max: "9223372036854775807"},
		{field: "decimal(20,0)", min: "1", max: "1e20"},
		{field: "date", min: `"0001-01-01"`, max: `"2024-01-01"`},
		{field: "double", min: "null", max: "0.1"},
		{field: "byte", min: "1", max: "300"},
		{field: "long", min: "2", max: "1"},
		{field: "long", min: `"soon"`, max: `{"a":1}`},
		{field: "binary", min: `"a"`, max: `"b"`},
	} {
		t.Run(c.field+" "+c.min, func(t *testing.T) {
			stats := statsOf(t, c.field, fmt.Sprintf(`{"numRecords":10,"minValues":{"c":%s},"maxValues":{"c":%s}}`, c.min, c.max))
			if same(t, stats.HasBounds, c.exact != ""); !stats.HasBounds {
				return
			}
			same(t, fmt.Sprint(stats.MinExact, stats.MaxExact), c.exact)
			same(t, stats.NaNs == 0, !stats.Min.Type.IsFloat())
			wantEnclosed(t, stats, must(expr.ParseLiteral(c.least, stats.Min.Type))(t), must(expr.ParseLiteral(c.greatest, stats.Min.Type))(t))
		})
	}
}

func wantEnclosed(t *testing.T, stats expr.Stats, least, greatest vector.Scalar) {
	t.Helper()
	below, above := vector.Compare(stats.Min, least), vector.Compare(stats.Max, greatest)
	if below > 0 || above < 0 || stats.MinExact && below != 0 || stats.MaxExact && above != 0 {
		t.Errorf("values from %s to %s have the bounds %s (exact: %t) and %s (exact: %t)",
			spellValue(t, least), spellValue(t, greatest), spellValue(t, stats.Min), stats.MinExact, spellValue(t, stats.Max), stats.MaxExact)
	}
}

func TestStatsUnderDeletes(t *testing.T) {
	const bounds = `"minValues":{"c":1},"maxValues":{"c":2},`
	for _, c := range []struct {
		stats   string
		deleted int
		nulls   int64
		exact   bool
	}{
		{bounds + `"nullCount":{"c":4}`, 0, 4, true},
		{bounds + `"nullCount":{"c":4},"tightBounds":false`, 0, unknown, false},
		{bounds + `"nullCount":{"c":4}`, 3, unknown, false},
		{bounds + `"nullCount":{"c":0}`, 3, 0, false},
		{`"nullCount":{"c":10}`, 3, 7, false},
		{bounds + `"nullCount":{"c":10}`, 0, unknown, false},
		{bounds + `"nullCount":{"c":11}`, 0, unknown, true},
		{bounds + `"nullCount":{"c":0},"tightB`, 0, unknown, false},
	} {
		var members []string
		if c.deleted > 0 {
			members = append(members, deleting(c.deleted))
		}
		stats := statsOf(t, "long", `{"numRecords":10,`+c.stats+`}`, members...)
		if stats.Nulls != c.nulls || stats.MinExact != c.exact || stats.MaxExact != c.exact {
			t.Errorf("%s with %d deleted: %+v", c.stats, c.deleted, stats)
		}
	}
}

func TestStatsAreFoundByStoredNames(t *testing.T) {
	snapshot := must(write(t, needs(), columns("columnMapping.mode=name", "s "+structOf("x long "+storedAs("y", 2), "y long "+storedAs("x", 3))+" "+storedAs("c.1", 1)),
		add("f", withStats(`{"minValues":{"c.1":{"x":1,"y":5}},"maxValues":{"c.1":{"x":2,"y":6}},"numRecords":3}`))).latest())(t)
	stats := snapshot.Files[0].Stats.Column(source.Path{"s", "x"}, vector.Of(vector.Int64))
	same(t, []int64{stats.Min.Int, stats.Max.Int, snapshot.Rows()}, []int64{5, 6, 3})
}

func TestStatsHoldForPublicTables(t *testing.T) {
	checked := 0
	eachPublicTable(t, func(t *testing.T, table *table, latest *source.Snapshot) {
		for _, file := range latest.Files {
			if file.Stats == nil || file.Deletes != nil {
				continue
			}
			// A few tables have no data files.
			_ = table.log.files.Columns(t.Context(), file.Object, "parquet", func(stored source.File, r *source.Reader) error {
				for i, field := range latest.Schema {
					name := latest.Detail.Columns[i].ID
					if at := vector.FieldIndex(stored.Schema(), name); at >= 0 && len(field.Type.Fields) == 0 && stored.Schema()[at].Type.Equal(field.Type) {
						checked += checkStats(t, file.Stats.Column(source.Path{field.Name}, field.Type), readColumn(t, stored, r, name))
					}
				}
				return nil
			})
		}
	})
	if checked < 1000 {
		t.Errorf("only %d bounds were checked", checked)
	}
}

func readColumn(t *testing.T, file source.File, r *source.Reader, name string) (values []vector.Scalar) {
	for chunk := 0; chunk < file.Chunks() && file.Rows(chunk) > 0; chunk++ {
		err := rowGroup{file, r, chunk}.scan(t.Context(), []source.Path{{name}}, func(columns []*vector.Vector) error {
			for row := range columns[0].Len {
				values = append(values, columns[0].Get(row).Clone())
			}
			return nil
		})
		same(t, err, nil)
	}
	return values
}

func checkStats(t *testing.T, stats expr.Stats, values []vector.Scalar) (bounds int) {
	rows := len(values)
	if values = slices.DeleteFunc(values, func(v vector.Scalar) bool { return v.Null }); stats.Nulls != unknown {
		same(t, stats.Nulls, int64(rows-len(values)))
	}
	if values = slices.DeleteFunc(values, func(v vector.Scalar) bool { return math.IsNaN(v.Float) }); !stats.HasBounds || len(values) == 0 {
		return 0
	}
	wantEnclosed(t, stats, slices.MinFunc(values, vector.Compare), slices.MaxFunc(values, vector.Compare))
	return 2
}
