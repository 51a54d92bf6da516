package expr_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/vector"
)

// Without its limit, each of these takes hundreds of times the room allowed, or gives a wrong NULL.
func TestHugeResultsAreRefused(t *testing.T) {
	defer expr.ShrinkLimits()()
	const rows = 1000
	ids := vector.New(vector.Of(vector.Int32))
	for id := range int64(rows) {
		ids.Append(vector.Scalar{Int: id})
	}
	batch := &vector.Batch{Len: rows, Columns: make([]*vector.Vector, len(schema))}
	batch.Columns[columnOf("i32").Column] = ids
	many := func(argument string) string { return strings.Repeat(", "+argument, 500) }
	const long, tooLong = "repeat('x', 400000)", "the result is too long"
	for sql, want := range map[string]string{
		"lpad('x', 9223372036854775807L - i32)":                                   tooLong,
		"concat_ws(" + long + ", array_repeat('', 1000), i32)":                    tooLong,
		"replace(repeat('x', 1000) || i32, 'x', " + long + ")":                    tooLong,
		"transform(array(" + long + "), x -> concat(x" + many("x") + "))":         tooLong,
		"array(" + long + ", string(i32))":                                        tooLong,
		"struct(" + long + ", i32)":                                               tooLong,
		"map(i32, " + long + ")":                                                  tooLong,
		"array(" + long + ")[i32 - i32]":                                          tooLong,
		"if(i32 >= 0, array(" + long + "), NULL)":                                 tooLong,
		"aggregate(array(i32), " + long + ", (total, x) -> total)":                tooLong,
		"array_insert(array(struct(1L" + many("1L") + ")), 16000000 + i32, NULL)": tooLong,
		"concat(array(i32)" + many("sequence(1, 100)") + ")":                      "the array is too long",
		"arrays_zip(sequence(1, 100), array(i32)" + many("array()") + ")":         "the array is too long",
		"try_cast(array_repeat(1, 20000) AS array<tinyint>)":                      "the array is too long",
		"regexp_count(repeat('x', 20000), 'x')":                                   "too many matches",
		"get_json_object('{}', '$' || repeat('.a', 600000))":                      "the pattern is too long",
		"'a' LIKE repeat('%', 2000000)":                                           "the pattern is too long",
		"date_format(DATE '2024-01-01', repeat('-', 2000000))":                    "the pattern is too long",
		"format_string('%10001d', i32)":                                           "at most 10,000",
		"format_string('%.999999999999f', 1D)":                                    "at most 10,000",
		"json_array_length('[' || repeat('0,', 20000) || '0]')":                   "the JSON is too long",
		"try_to_binary(" + long + ", if(i32 >= 0, 'utf-8', NULL))":                tooLong,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		e, err := bind(sql)
		if err == nil {
			_, err = expr.Compile(e).Eval(batch)
		}
		runtime.ReadMemStats(&after)
		if taken := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || !strings.Contains(err.Error(), want) || taken > 200 {
			t.Errorf("%.70s: got %.300v after %d MiB, want %q", sql, err, taken, want)
		}
	}
}

func TestTypesCannotGrowWithoutBound(t *testing.T) {
	for step, times := range map[string]int{"struct(a%[1]d AS x, a%[1]d AS y)": 60, "a%[1]d * a%[1]d": 60, "array(array(array(a%d, NULL)), if(b, NULL, NULL))": 340} {
		statement := "SELECT CAST(1 AS decimal(40,0)) AS a0"
		for i := range times {
			statement += fmt.Sprintf(", %s AS a%d", fmt.Sprintf(step, i), i+1)
		}
		if _, err := plan.Build(context.Background(), statement+" FROM t", catalog{}, plan.Engine{}); err == nil || !strings.Contains(err.Error(), "the type is too large") {
			t.Errorf("%s: got %.200v", step, err)
		}
	}
}
