package expr_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// grammar expands {name} to one of its leaves or, while depth remains, of its branches.
var grammar = map[string]struct{ leaves, branches string }{
	"n": {
		"i8; i32; i64; u8; u32; u64; price; price; discount; fine; wide; huge; f32; f64; point.x; {k}; {k}",
		"({n} + {n}); ({n} - {n}); ({n} * {n}); ({n} / {n}); ({n} % {n}); pmod({n}, {n}); ({n} + {k}); abs({n}); negative({n}); " +
			"round({n}, 1); floor({n}); ceil({n}); ln({n}); CAST({n} AS {type}); TRY_CAST({n} AS {type}); TRY_CAST({s} AS int); " +
			"coalesce({n}, {n}); if({b}, {n}, {n}); CASE WHEN {b} THEN {n} WHEN {b} THEN {n} END; nullif({n}, {n}); greatest({n}, {n}); " +
			"length({s}); instr({s}, {s}); year({d}); year({d}); hour({d}); datediff({d}, {d}); size(list); list[i8]; tags[{s}]; " +
			"try_element_at(array({n}, {n}), i8); named_struct('a', {n}).a; (i32 & u8); (i64 DIV price); size(map_keys(tags)); " +
			"try_add({n}, {n}); try_divide({n}, {n}); try_multiply({n}, {n}); bround({n}, 1); hash({n}, {s}); array_max(transform(list, x -> x + {n})); " +
			"aggregate(list, 0D, (total, x) -> total / x + {n}); size(filter(list, (x, i) -> x > i OR {b})); CAST({s} AS variant)::int",
	},
	"k":    {"0; 1; 2; -3; 1.5; 0.05; 300; 2.5D; 0.1D; -0.0D; 9223372036854775807; 1e30; CAST('NaN' AS double); CAST(NULL AS int)", ""},
	"type": {"tinyint; int; bigint; ubigint; float; double; decimal(5,1); decimal(25,4); decimal(45,2)", ""},
	"op":   {"=; <>; <; <=; >; >=; <=>", ""},
	"s": {
		"s; s; s2; point.name; {text}",
		"lower({s}); ({s} || {s}); substring({s}, i8, 2); trim({s}); CAST({n} AS string); if({b}, {s}, {s}); coalesce({s}, {s}); " +
			"concat_ws('-', {s}, split({s}, 'a')); replace({s}, 'a', {s}); lpad({s}, i8, {s}); to_json(point); to_json(reverse(list)); least({s}, {s}); " +
			"translate({s}, {s}, {s}); regexp_replace({s}, s2, '-'); date_format({d}, 'yyyy-MM-dd HH'); format_string('%s %s', {n}, {s}); " +
			"to_json(transform_values(tags, (k, v) -> transform(list, x -> k || {s}))); to_json(array_insert(list, i8, i32))",
	},
	"text":    {"''; 'a'; 'ab'; 'é'; '1'; 'b'", ""},
	"pattern": {"'a%'; 'aa%'; '%a'; '%ab%'; '_'; 'a_%'; '%a%b'; '%'; 'é%1'; s2", ""},
	"d": {
		"day; millis; nanos; int96; {moment}",
		"CAST({d} AS date); CAST({d} AS timestamp); date_trunc('month', {d}); ({d} + INTERVAL 1 MONTH); ({d} - INTERVAL 36 HOURS); " +
			"date_add({d}, i8); add_months({d}, 1); coalesce({d}, {d})",
	},
	"moment": {"DATE '1970-01-02'; DATE '1969-12-30'; TIMESTAMP '1970-01-01 12:00:00'; TIMESTAMP '1970-01-01 00:00:00.000000002'", ""},
	"b": {
		"b; {n} {op} {k}; {n} {op} {k}; {d} {op} {moment}; {s} {op} {text}; {s} LIKE {pattern}; {n} IS NULL; {n} IN ({k}, {k}, {k})",
		"({b} AND {b}); ({b} AND {b}); ({b} OR {b}); NOT ({b}); {n} {op} {n}; {n} {op} {k}; {d} {op} {d}; {s} {op} {s}; {n} BETWEEN {k} AND {k}; " +
			"(f32 {op} {k} AND f32 {op} {k}); (u64 {op} {k} AND u64 {op} {k}); (i32 {op} {k} AND i32 {op} {k}); {n} NOT IN ({k}, {k}); " +
			"{s} IN ({text}, {text}); {s} IN ('', 'a', 'b', 'aa', 'é'); {s} ILIKE {pattern}; startswith({s}, {s}); contains({s}, {text}); " +
			"year({d}) {op} 1970; isnan({n}); ({b}) IS NULL; ({b}) = ({b}); array_contains(list, {n}); exists(list, x -> x {op} {n})",
	},
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

func (r random) sql(template string, depth int) string {
	return placeholder.ReplaceAllStringFunc(template, func(name string) string {
		rule := grammar[name[1:len(name)-1]]
		if depth > 0 && rule.branches != "" && r.IntN(4) > 0 {
			return r.sql(oneOf(r, strings.Split(rule.branches, "; ")...), depth-1)
		}
		return r.sql(oneOf(r, strings.Split(rule.leaves, "; ")...), 0)
	})
}

// forExpressions runs a check on seeded expressions made from the templates.
func forExpressions(t *testing.T, count int, templates []string, check func(r random, e *expr.Expr) error) {
	t.Helper()
	for seed := range count {
		r := seeded(seed)
		sql := r.sql(oneOf(r, templates...), r.IntN(4))
		if err := check(r, mustBind(t, sql)); err != nil {
			t.Fatalf("seed %d: %s: %v", seed, sql, err)
		}
	}
}

var (
	anyType    = []string{"{n}", "{n}", "{b}", "{s}", "{d}"}
	conditions = []string{"{b}"}
)

func TestFormAndWidthDoNotChangeResults(t *testing.T) {
	forExpressions(t, 1500, anyType, func(r random, e *expr.Expr) error {
		program, reference := expr.Compile(e, e), expr.Compile(e)
		program.AllowNarrow(1)
		var batch *vector.Batch
		for range 4 {
			batch = r.batch(e, batch)
			results, err := program.Eval(batch)
			if err != nil && !expr.CanFail(e) {
				return fmt.Errorf("CanFail is false, but: %w", err)
			}
			var firstErr error
			for row := 0; row < batch.Len && firstErr == nil; row++ {
				var want vector.Scalar
				if want, firstErr = evalRow(reference, batch, row); firstErr != nil || err != nil {
					continue
				}
				for _, result := range results {
					if got := text.Scalar(result.Get(row)); got != text.Scalar(want) || want.Null && !result.MayHaveNulls() || result.Len != batch.Len {
						return fmt.Errorf("%s: got %s, want %s", describeRow(batch, row), got, text.Scalar(want))
					}
				}
			}
			if fmt.Sprint(err) != fmt.Sprint(firstErr) {
				return fmt.Errorf("got the error %w, want %w", err, firstErr)
			}
			if err == nil && !results[0].Type.Equal(e.Type) {
				return fmt.Errorf("got type %s, want %s", results[0].Type, e.Type)
			}
		}
		return nil
	})
}

func TestSelectEqualsEval(t *testing.T) {
	forExpressions(t, 1500, conditions, func(r random, e *expr.Expr) error {
		filter, reference := expr.CompileFilter(e), expr.Compile(e)
		var batch *vector.Batch
		for range 4 {
			batch = r.batch(e, batch)
			rows, want, share := []int32{}, []int32{}, oneOf(r, 0.2, 0.8, 1, 1)
			for row := range batch.Len {
				// Rows that fail are left out, and so must raise nothing.
				if truth, err := evalRow(reference, batch, row); err == nil && r.Float64() < share {
					if rows = append(rows, int32(row)); !truth.Null && truth.Int == 1 {
						want = append(want, int32(row))
					}
				}
			}
			if len(rows) == batch.Len && r.IntN(4) > 0 {
				rows = nil
			}
			given := slices.Clone(rows)
			if got, err := filter.Select(batch, rows); err != nil || got == nil || !slices.Equal(got, want) || !slices.Equal(rows, given) {
				return fmt.Errorf("of %v, got %v, want %v (%w)", given, got, want, err)
			}
		}
		return nil
	})
}

// stats describes a column truthfully, but may leave things out or widen the bounds.
func (r random) stats(v *vector.Vector) expr.Stats {
	s := expr.Stats{Rows: int64(v.Len)}
	include := func(value vector.Scalar) {
		if !s.HasBounds || vector.Compare(value, s.Min) < 0 {
			s.Min = value
		}
		if !s.HasBounds || vector.Compare(value, s.Max) > 0 {
			s.Max = value
		}
		s.HasBounds = true
	}
	for row := range v.Len {
		switch value := v.Get(row); {
		case value.Null:
			s.Nulls++
		case math.IsNaN(value.Float):
			s.NaNs++
		default:
			include(value)
		}
	}
	switch r.IntN(8) {
	case 0:
		s.Nulls = expr.Unknown
	case 1:
		s.NaNs = expr.Unknown
	case 2:
		s.HasBounds = false
	case 3:
		include(r.value(v.Type, false))
	}
	s.HasBounds = s.HasBounds && len(v.Type.Fields) == 0
	return s
}

func TestJudgeIsSound(t *testing.T) {
	verdicts := map[expr.Verdict]int{}
	forExpressions(t, 2000, conditions, func(r random, e *expr.Expr) error {
		reference := expr.Compile(e)
		for range 6 {
			batch, stats := r.batch(e, nil), map[int]expr.Stats{}
			batch.Len = min(batch.Len, 1+r.IntN(4))
			for _, column := range expr.Columns(e) {
				batch.Columns[column].Len = batch.Len
				stats[column] = r.stats(batch.Columns[column])
			}
			verdict := expr.Judge(e, func(column int) expr.Stats { return stats[column] })
			verdicts[verdict]++
			for row := 0; row < batch.Len && verdict != expr.Maybe; row++ {
				if truth, err := evalRow(reference, batch, row); err == nil && (!truth.Null && truth.Int == 1) != (verdict == expr.Always) {
					return fmt.Errorf("verdict %d, but %s gives %s", verdict, describeRow(batch, row), text.Scalar(truth))
				}
			}
		}
		return nil
	})
	if verdicts[expr.Never] < 1000 || verdicts[expr.Always] < 1000 {
		t.Errorf("too few verdicts to prove anything: %v", verdicts)
	}
}

func TestJudgeProves(t *testing.T) {
	between := func(column, lo, hi string) expr.Stats {
		t := columnOf(column).Type
		return expr.Stats{Rows: 10, HasBounds: true, Min: must(expr.ParseLiteral(lo, t)), Max: must(expr.ParseLiteral(hi, t))}
	}
	stats := map[string]expr.Stats{
		"i32": between("i32", "10", "20"), "s": between("s", "apple", "apricot"), "f64": between("f64", "3", "3"),
		"millis": between("millis", "2023-03-01", "2023-09-01"), "i8": between("i8", "1", "2"),
		"s2": expr.ConstantStats(vector.StringOf("EU"), 10), "i64": expr.ConstantStats(vector.NullOf(of(vector.Int64)), 10),
	}
	floats, nullable := stats["f64"], stats["i8"]
	floats.NaNs, nullable.Nulls = expr.Unknown, 1
	stats["f64"], stats["i8"] = floats, nullable
	for want, sqls := range map[expr.Verdict][]string{
		expr.Never: {"i32 > 20", "i32 IN (1, 9, 21)", "NOT i32 BETWEEN 10 AND 20", "i32 < 5 OR i32 > 25", "i32 + 1 = 10", "i32 IS NULL", "s LIKE 'b%'",
			"NOT startswith(s, 'ap')", "year(millis) = 2024", "CAST(millis AS date) < '2023-03-01'", "f64 < 3", "lower(s2) = 'us'", "i64 = 1", "i8 > i32"},
		expr.Always: {"i32 >= 10", "i32 NOT IN (1, 21)", "s LIKE 'ap%'", "year(millis) = 2023", "CAST(i32 AS double) < 20.5", "f64 >= 3",
			"s2 LIKE '%U'", "coalesce(i64, 0) = 0", "i64 IS NULL"},
		expr.Maybe: {"i32 = 15", "f64 <> 3", "f64 > 3", "i8 < 5", "s LIKE 'ap%e'", "month(millis) = 1"},
	} {
		for _, sql := range sqls {
			if got := expr.Judge(mustBind(t, sql), func(column int) expr.Stats { return stats[schema[column].Name] }); got != want {
				t.Errorf("%s: got verdict %d, want %d", sql, got, want)
			}
		}
	}
}

func TestEncodingRoundTrips(t *testing.T) {
	forExpressions(t, 2000, anyType, func(_ random, e *expr.Expr) error {
		var w wire.Writer
		e.Encode(&w)
		r := wire.Reader{Data: w.Data}
		if got := expr.Decode(&r); r.Err != nil || len(r.Data) > 0 || !expr.Equal(got, e) || got.String() != e.String() {
			return fmt.Errorf("got %s (%w)", got, r.Err)
		}
		return nil
	})
}
