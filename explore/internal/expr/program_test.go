package expr_test

import (
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

const batchRows = 8192

// lineItems is a batch like TPC-H's. With coded set, columns of few values have dictionaries.
func lineItems(coded bool) *vector.Batch {
	r := seeded(0)
	b := &vector.Batch{Len: batchRows, Columns: make([]*vector.Vector, len(schema))}
	for name, distinct := range map[string]int64{"price": 1e7, "discount": 11, "tax": 9, "day": 2526, "i32": 50, "i64": 1e9, "f64": 1e6, "millis": 1e12, "s": 1e9} {
		column := columnOf(name)
		v := vector.New(column.Type)
		if coded && distinct < 1e4 {
			dict := v
			for value := range distinct {
				dict.Append(vector.Scalar{Int: value})
			}
			v = &vector.Vector{Type: column.Type, Len: batchRows, Form: vector.Dictionary, Dict: dict}
		}
		for range batchRows {
			value := vector.Scalar{Int: r.Int64N(distinct), Float: r.Float64()}
			for name == "s" && len(value.Bytes) < 24 {
				value.Bytes = append(value.Bytes, oneOf(r, "ironic ", "final ", "deposits ", "slyly ", "regular ", "packages ", "above ", "the ", "Even ")...)
			}
			if v.Form == vector.Dictionary {
				v.Codes = append(v.Codes, int32(value.Int))
			} else {
				v.Append(value)
			}
		}
		b.Columns[column.Column] = v
	}
	return b
}

const (
	query1 = "price * (1 - discount) * (1 + tax)"
	query6 = "day >= DATE '1972-01-01' AND day < DATE '1973-01-01' AND discount BETWEEN 0.05 AND 0.07 AND i32 < 24"
)

var (
	commonExpressions = map[string]string{
		"query1": query1, "sum": "i64 + i32", "doubles": "f64 * 2 + f64", "division": "price / (1 + tax)", "toDouble": "CAST(price AS double)",
		"case": "CASE WHEN i32 > 0 THEN i64 / i32 ELSE 0 END", "year": "year(millis)", "month": "date_trunc('month', millis)",
		"round": "round(price, 1)", "lower": "lower(s)", "length": "length(s)", "substring": "substring(s, 3, 5)", "wideSum": "CAST(price AS decimal(36,18)) + 1", "wideProduct": "CAST(i64 AS decimal(18,6)) * price * price", "toString": "CAST(i64 AS string)",
	}
	commonFilters = map[string]string{
		"query6": query6, "range": "i64 BETWEEN 1000 AND 500000000", "double": "f64 > 0.5", "in": "i64 IN (1, 5, 70000, 900000)",
		"columns": "i64 < CAST(millis AS bigint) OR price < discount", "equal": "s = 'final'", "prefix": "s LIKE 'final%'", "suffix": "s LIKE '%the '",
		"contains": "s LIKE '%special%'", "containsOften": "s LIKE '%regular%'", "ilike": "s ILIKE '%even final%'",
	}
)

// workloads returns one step of each common expression and filter.
func workloads(t testing.TB, coded bool) map[string]func() {
	batch, steps := lineItems(coded), map[string]func(){}
	for name, sql := range commonExpressions {
		program := expr.Compile(mustBind(t, sql))
		program.AllowNarrow(0)
		steps["eval/"+name] = func() { must(program.Eval(batch)) }
	}
	for name, sql := range commonFilters {
		filter := expr.CompileFilter(mustBind(t, sql))
		steps["select/"+name] = func() { must(filter.Select(batch, nil)) }
	}
	return steps
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, coded := range []bool{false, true} {
		for name, step := range workloads(t, coded) {
			if allocations := testing.AllocsPerRun(3, step); allocations != 0 {
				t.Errorf("%s allocates %v times a batch", name, allocations)
			}
		}
	}
}

func BenchmarkRows(b *testing.B) {
	run := func(name string, step func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batchRows), "ns/row")
		})
	}
	for name, step := range workloads(b, false) {
		run(name, step)
	}
	coded := workloads(b, true)
	run("coded/query1", coded["eval/query1"])
	run("coded/query6", coded["select/query6"])
}

func TestSIMDDoesNotChangeResults(t *testing.T) {
	if !kernel.SIMD {
		t.Skip("this build has no SIMD")
	}
	kernel.SIMD = false
	defer func() { kernel.SIMD = true }()
	TestLike(t)
	TestExactArithmeticAndCasts(t)
}

func TestWideDecimalsStayNarrowWhileTheyFit(t *testing.T) {
	batch, e := lineItems(true), mustBind(t, query1)
	program := expr.Compile(e)
	program.AllowNarrow(0)
	if got := must(program.Eval(batch))[0].Type; !got.Equal(decimal(18, 6)) {
		t.Errorf("got %s, want decimal(18,6)", got)
	}
	vector.Values[int64](batch.Columns[columnOf("price").Column])[7] = 999_999_999_999_999
	if got := must(program.Eval(batch))[0].Type; !got.Equal(decimal(38, 6)) {
		t.Errorf("with a large price, got %s, want decimal(38,6)", got)
	}
}

func TestCodedColumnsStayCoded(t *testing.T) {
	batch := lineItems(true)
	program := expr.Compile(mustBind(t, "year(day) * 100 + month(day)"), mustBind(t, "1 + 2"))
	first := *must(program.Eval(batch))[0]
	results := must(program.Eval(batch))
	if first.Form != vector.Dictionary || results[0].Dict != first.Dict || results[1].Form != vector.Constant {
		t.Errorf("got forms %d and %d, and dictionaries %p and %p", first.Form, results[1].Form, first.Dict, results[0].Dict)
	}
}

func TestUnreachedRowsRaiseNothing(t *testing.T) {
	for _, coded := range []bool{false, true} {
		batch := lineItems(coded)
		for sql, fails := range map[string]bool{
			"1 / i32": true, "if(i32 = 0, 0, 1 / i32)": false, "if(i32 = 1, 0, 1 / i32)": true, "if(i32 = 99, 1 / 0, 1)": false,
			"i32 <> 0 AND 1 / i32 > 0": false, "i32 = 0 OR 1 / i32 > 0": false, "1 / i32 > 0 OR i32 = 0": true,
			"coalesce(i32, 1 / i32)": false, "coalesce(nullif(i32, 0), 1 / i32)": true, "(1 / i32) IS NULL": true,
			"CASE WHEN i32 = 0 THEN 0 WHEN 1 / i32 > 0 THEN 1 END": false, "if(i32 = 0, 0, 1 / i32) + 1 / i32": true,
		} {
			if _, err := expr.Compile(mustBind(t, sql)).Eval(batch); (err != nil) != fails {
				t.Errorf("%s: got the error %v", sql, err)
			}
		}
	}
}
