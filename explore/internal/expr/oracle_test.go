package expr_test

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"testing"
	"time"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

// These tests take their answers from math/big, time and regexp.

// rational is a number's value, or a moment's nanoseconds.
func rational(s vector.Scalar) *big.Rat {
	v := new(big.Rat).SetFrac(s.Big(), vector.Pow10(s.Type.Scale))
	switch s.Type.Kind {
	case vector.Date:
		v.Mul(v, big.NewRat(86400e9, 1))
	case vector.Timestamp:
		v.Mul(v, big.NewRat(s.Type.Unit.Nanoseconds(), 1))
	}
	return v
}

func truncated(v *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(v.Num(), v.Denom())) }

// expectExact compares a result with the exact one rounded to its type. A nil one must fail.
func expectExact(e *expr.Expr, p *expr.Program, b *vector.Batch, row int, exact *big.Rat) error {
	got, err := evalRow(p, b, row)
	want := "an error"
	if exact != nil {
		// FloatString rounds a half away from zero.
		unscaled, _ := new(big.Int).SetString(strings.Replace(exact.FloatString(e.Type.Scale), ".", "", 1), 10)
		if lo, hi := bounds(e.Type); unscaled.Cmp(lo) >= 0 && unscaled.Cmp(hi) <= 0 {
			if want = exact.FloatString(e.Type.Scale); err == nil && got.Big().Cmp(unscaled) == 0 {
				return nil
			}
		}
	}
	if err == nil {
		return fmt.Errorf("%s with %s: got %s, want %s", e, describeRow(b, row), text.Scalar(got), want)
	}
	if want != "an error" {
		return fmt.Errorf("want %s: %w", want, err)
	}
	return nil
}

func (r random) wildRows(rows int, columns ...*expr.Expr) *vector.Batch {
	b := &vector.Batch{Len: rows, Columns: make([]*vector.Vector, len(schema))}
	for _, column := range columns {
		b.Columns[column.Column] = r.flat(column.Type, rows, true, false)
	}
	return b
}

func exactArithmetic(op string, a, b *big.Rat) *big.Rat {
	switch result := new(big.Rat); {
	case op == "+":
		return result.Add(a, b)
	case op == "-":
		return result.Sub(a, b)
	case op == "*":
		return result.Mul(a, b)
	case b.Sign() == 0:
		return nil
	case op == "/":
		return result.Quo(a, b)
	case op == "div":
		return truncated(result.Quo(a, b))
	default:
		return result.Sub(a, result.Mul(b, truncated(result.Quo(a, b))))
	}
}

func TestExactArithmeticAndCasts(t *testing.T) {
	r := seeded(1)
	for _, left := range exactColumns {
		for _, right := range exactColumns {
			a, b := columnOf(left), columnOf(right)
			batch := r.wildRows(40, a, b)
			for _, op := range []string{"+", "-", "*", "/", "div", "%", "cast"} {
				e := must(expr.Cast(a, b.Type, false))
				if op != "cast" {
					e = must(expr.Call(op, a, b))
				}
				program := expr.Compile(e)
				for row := 0; row < batch.Len && !e.Type.IsFloat(); row++ {
					want := rational(batch.Columns[a.Column].Get(row))
					if op != "cast" {
						want = exactArithmetic(op, want, rational(batch.Columns[b.Column].Get(row)))
					} else if e.Type.IsInteger() {
						want = truncated(want)
					}
					if err := expectExact(e, program, batch, row, want); err != nil {
						t.Fatal(err)
					}
				}
			}
		}
	}
}

// referenceOrder compares exact types exactly, and anything with a float as doubles.
func referenceOrder(a, b vector.Scalar) int {
	if !a.Type.IsFloat() && !b.Type.IsFloat() {
		return rational(a).Cmp(rational(b))
	}
	double := func(s vector.Scalar) float64 {
		if !s.Type.IsFloat() {
			s.Float, _ = rational(s).Float64()
		}
		return s.Float
	}
	return vector.CompareFloats(double(a), double(b))
}

func TestComparisonsAcrossTypes(t *testing.T) {
	r := seeded(2)
	for _, family := range [][]string{append([]string{"f32", "f64"}, exactColumns...), momentColumns} {
		for _, left := range family {
			for _, right := range family {
				a, b := columnOf(left), columnOf(right)
				batch := r.wildRows(24, a, b)
				for _, op := range []string{"<", "<=", "=", ">=", ">", "<>"} {
					for _, other := range []*expr.Expr{b, expr.Literal(r.value(b.Type, true)), expr.Literal(r.value(b.Type, true))} {
						e := must(expr.Call(op, a, other))
						if other != b && !expr.IsRange(e) && e.Name != "or" && e.Args[0] != a {
							t.Fatalf("%s %s %s is not bare", a, op, other)
						}
						results := must(expr.Compile(e, other).Eval(batch))
						for row := range batch.Len {
							order := referenceOrder(batch.Columns[a.Column].Get(row), results[1].Get(row))
							if want := strings.Contains(op, "<=>"[order+1:order+2]); (results[0].Get(row).Int == 1) != want {
								t.Fatalf("%s %s %s became %s; with %s, want %v", a, op, other, e, describeRow(batch, row), want)
							}
						}
					}
				}
			}
		}
	}
}

func TestCalendar(t *testing.T) {
	r, column := seeded(3), columnOf("millis")
	batch := r.wildRows(0, column)
	for ; batch.Len < 3000; batch.Len++ {
		batch.Columns[column.Column].Append(vector.Scalar{Int: r.Int64N(4e14) - 2e14})
	}
	for sql, want := range map[string]func(time.Time) int{
		"year(millis)": time.Time.Year, "day(millis)": time.Time.Day, "dayofyear(millis)": time.Time.YearDay,
		"hour(millis)": time.Time.Hour, "minute(millis)": time.Time.Minute, "second(millis)": time.Time.Second,
		"month(millis)":      func(m time.Time) int { return int(m.Month()) },
		"dayofweek(millis)":  func(m time.Time) int { return int(m.Weekday()) + 1 },
		"weekofyear(millis)": func(m time.Time) int { _, week := m.ISOWeek(); return week },
		"date_trunc('month', millis)": func(m time.Time) int {
			return int(time.Date(m.Year(), m.Month(), 1, 0, 0, 0, 0, time.UTC).UnixMilli())
		},
		"millis - INTERVAL '3 days 25 hours'":       func(m time.Time) int { return int(m.Add(-97 * time.Hour).UnixMilli()) },
		"CAST(CAST(millis AS string) AS timestamp)": func(m time.Time) int { return int(m.UnixMicro()) },
	} {
		results := must(expr.Compile(mustBind(t, sql)).Eval(batch))[0]
		for row, millis := range vector.Values[int64](batch.Columns[column.Column]) {
			if moment := time.UnixMilli(millis).UTC(); results.Get(row).Int != int64(want(moment)) {
				t.Fatalf("%s of %s: got %d, want %d", sql, moment, results.Get(row).Int, want(moment))
			}
		}
	}
}

func TestLike(t *testing.T) {
	r, column := seeded(4), columnOf("s")
	translations := map[string]string{"%": ".*", "_": ".", `\%`: "%"}
	for range 1000 {
		var pattern, translated string
		for range r.IntN(6) {
			piece := oneOf(r, "%", "%", "_", "a", "a", "b", "é", `\%`, "aaaaaaaaa")
			if pattern += piece; translations[piece] != "" {
				piece = translations[piece]
			}
			translated += piece
		}
		name, flags := "like", "(?s)"
		if r.IntN(4) == 0 {
			name, flags = "ilike", "(?si)"
		}
		batch := r.wildRows(40, column)
		values := batch.Columns[column.Column]
		values.AppendBytes([]byte(strings.NewReplacer(`\%`, "%", "%", "ab", "_", "é").Replace(pattern)))
		batch.Len++
		reference := regexp.MustCompile(flags + "^" + translated + "$")
		results := must(expr.Compile(must(expr.Call(name, column, expr.Literal(vector.StringOf(pattern))))).Eval(batch))[0]
		for row := range batch.Len {
			if want := reference.Match(values.Bytes(row)); (results.Get(row).Int == 1) != want {
				t.Fatalf("%q %s %q: want %v", values.Bytes(row), name, pattern, want)
			}
		}
	}
}
