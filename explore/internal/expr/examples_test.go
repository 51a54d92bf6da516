package expr_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

func exampleLines(names ...string) []string {
	var lines []string
	for _, name := range names {
		for line := range strings.Lines(string(must(os.ReadFile("testdata/" + name)))) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// allExamples includes those in testdata/spark, whose answers examples.py there takes from Spark.
func allExamples() []string {
	return exampleLines(append(must(fs.Glob(os.DirFS("testdata"), "spark/*.txt")), "operators.txt", "functions.txt")...)
}

func evalConstant(sql string) (vector.Scalar, error) {
	e, err := bind(sql)
	if err != nil {
		return vector.Scalar{}, err
	}
	return evalRow(expr.Compile(e), &vector.Batch{}, 0)
}

func TestExamples(t *testing.T) {
	for _, line := range allExamples() {
		if sql, want, fails := strings.Cut(line, " !! "); fails {
			if got, err := evalConstant(sql); err == nil {
				t.Errorf("%s: got %s", line, text.Scalar(got))
			} else if !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got the error %q", line, err)
			}
			continue
		}
		at := strings.LastIndex(line, " => ")
		if at < 0 {
			t.Errorf("%s: no answer follows", line)
			continue
		}
		want, wantType, typed := strings.Cut(line[at+4:], " :: ")
		if got, err := evalConstant(line[:at]); err != nil {
			t.Errorf("%s: %v", line, err)
		} else if text.Scalar(got) != want || typed && got.Type.String() != wantType {
			t.Errorf("%s: got %s :: %s", line, text.Scalar(got), got.Type)
		}
	}
}

func TestEveryFunctionHasAnExample(t *testing.T) {
	examples := strings.Join(allExamples(), "\n")
	for _, name := range expr.FunctionNames() {
		if !regexp.MustCompile(`(?i)\b` + name + `(\(| ')`).MatchString(examples) {
			t.Errorf("%s has no example", name)
		}
	}
}

func TestComparisonsEndUpBare(t *testing.T) {
	for _, line := range exampleLines("rewrites.txt") {
		sql, want, _ := strings.Cut(line, " => ")
		e := mustBind(t, sql)
		if e.String() != want {
			t.Errorf("%s: got %s", line, e)
		}
		expr.Replace(e, func(part *expr.Expr) *expr.Expr {
			if part.Op == expr.OpCall && part.Name == "cast" {
				t.Errorf("%s: a cast to %s remains", sql, part.Type)
			}
			return nil
		})
	}
}

func TestFilterShapes(t *testing.T) {
	for sql, want := range map[string]string{
		"i32 = 1 OR i32 IN (3, 2)": "1 2 3", "s = 'a'": "a", "i32 = 1 OR i64 = 1": "", "i32 = i8": "", "i32 > 1": "", "i32 + 1 = 2": "",
	} {
		_, values, ok := expr.EqualityValues(mustBind(t, sql))
		var got []string
		for _, value := range values {
			got = append(got, text.Scalar(value))
		}
		if strings.Join(got, " ") != want || ok != (want != "") {
			t.Errorf("EqualityValues(%s) = %q, %v", sql, got, ok)
		}
	}
	for sql, want := range map[string]bool{"i32 > 1 AND s IS NULL": true, "i32 = 1": false, "i32 > 1 OR i32 < 0": false, "i32 > i8": false} {
		if got := expr.IsRange(mustBind(t, sql)); got != want {
			t.Errorf("IsRange(%s) = %v", sql, got)
		}
	}
}

func TestWiden(t *testing.T) {
	typeOf := func(name string) *vector.Type { return mustBind(t, "CAST(NULL AS "+name+")").Type }
	for _, c := range [][3]string{
		{"int", "bigint", "bigint"}, {"int", "double", "double"}, {"uint", "int", "bigint"}, {"utinyint", "uint", "uint"},
		{"utinyint", "tinyint", "smallint"}, {"ubigint", "tinyint", "decimal(20,0)"}, {"float", "double", "double"},
		{"smallint", "float", "float"}, {"int", "float", "double"}, {"decimal(5,0)", "decimal(4,3)", "decimal(8,3)"},
		{"decimal(38,0)", "decimal(38,10)", "decimal(48,10)"}, {"timestamp", "timestamp(9)", "timestamp(9)"},
		{"array<int>", "array<bigint>", "array<bigint>"}, {"map<int,int>", "map<int,double>", "map<int,double>"},
		{"struct<a:int>", "struct<a:bigint,b:string>", "struct<a:bigint,b:string>"},
		{"bigint", "double", ""}, {"string", "int", ""}, {"timestamp", "timestamp_ntz", ""}, {"date", "timestamp", ""},
		{"decimal(2,1)", "double", ""}, {"array<int>", "int", ""}, {"struct<a:int>", "struct<a:string>", ""},
	} {
		for _, pair := range [][2]string{{c[0], c[1]}, {c[1], c[0]}} {
			if got, ok := expr.Widen(typeOf(pair[0]), typeOf(pair[1])); ok != (c[2] != "") || ok && got.String() != c[2] {
				t.Errorf("Widen(%s, %s) = %v, %v; want %q", pair[0], pair[1], got, ok, c[2])
			}
		}
	}
}

func TestWidenedColumnsComeBackBare(t *testing.T) {
	narrow := columnOf("i32")
	for sql, want := range map[string]string{"i64 > 5": "i32 > 5", "i64 IN (1, 2, 5000000000)": "i32 IN (1, 2)"} {
		got := expr.Replace(mustBind(t, sql), func(e *expr.Expr) *expr.Expr {
			if e.Op != expr.OpColumn {
				return nil
			}
			return must(expr.Cast(narrow, e.Type, false))
		})
		if !expr.Equal(got, mustBind(t, want)) {
			t.Errorf("%s: got %s on %s", sql, got, got.Args[0].Type)
		}
	}
}

func TestIntervalsSortByLength(t *testing.T) {
	var last *expr.Expr
	for _, length := range []string{"-1 YEAR", "-25 HOURS", "-1 DAY", "1 MICROSECOND", "1 DAY", "25 HOURS", "2 DAYS", "11 MONTHS", "1 YEAR"} {
		key := must(expr.SortKey(mustBind(t, "INTERVAL "+length)))
		if last != nil && vector.Compare(last.Value, key.Value) >= 0 {
			t.Errorf("%s does not sort after the one before", length)
		}
		last = key
	}
}
