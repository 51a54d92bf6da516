package exec

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

var doubleType = vector.Of(vector.Float64)

// sampleCall is a call, and values for its argument.
type sampleCall struct {
	Call
	values *vector.Vector
}

func sampled(function Function, values *vector.Vector, options Options) sampleCall {
	return sampleCall{Call{function, expr.Column(0, "x", values.Type), options}, values}
}

func filled(t *vector.Type, n int, value func(row int) vector.Scalar) *vector.Vector {
	v := vector.New(t)
	for row := range n {
		v.Append(value(row))
	}
	return v
}

func packed(members ...*vector.Vector) *vector.Vector {
	fields := make([]vector.Field, len(members))
	for i, member := range members {
		fields[i] = vector.Field{Name: strconv.Itoa(i), Type: member.Type}
	}
	return &vector.Vector{Type: vector.StructOf(fields...), Len: members[0].Len, Children: members}
}

// sampleCalls has a call for each kind of accumulator, over n rows without NULLs.
func sampleCalls(rng *rand.Rand, n int) []sampleCall {
	doubles := func(odd ...float64) *vector.Vector {
		return filled(doubleType, n, func(int) vector.Scalar {
			if len(odd) > 0 && rng.IntN(n) < 6 {
				return vector.Scalar{Float: odd[rng.IntN(len(odd))]}
			}
			return vector.Scalar{Float: rng.NormFloat64() * math.Pow10(rng.IntN(5))}
		})
	}
	integers := func(below int64) *vector.Vector {
		return filled(bigintType, n, func(int) vector.Scalar { return vector.Int64Of(rng.Int64N(below) - below/3) })
	}
	wild := doubles(math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -1e300, 5e-324)
	wide := filled(vector.DecimalOf(38, 0), n, func(int) vector.Scalar {
		return vector.Scalar{Wide: vector.Int128{Lo: rng.Uint64(), Hi: rng.Int64N(1<<63-1) - 1<<62}}
	})
	places := filled(bigintType, n, func(row int) vector.Scalar { return vector.Int64Of(int64(row)) })
	words := filled(vector.Of(vector.String), n, func(int) vector.Scalar { return vector.StringOf(strconv.Itoa(rng.IntN(n))) })
	ordered := func(function Function, result *vector.Type, size int) sampleCall {
		return sampled(function, packed(integers(20), places, words), Options{Name: "ordered", Result: result, Ordinal: true, Size: size,
			Separator: ",", Order: []SortKey{{Descending: true}, {Descending: function == Pick}}})
	}
	shares := []float64{0, 0.3, 0.5, 1}
	spans := filled(vector.Of(vector.Interval), n, func(int) vector.Scalar {
		return vector.Scalar{Wide: vector.MakeInterval(0, rng.Int32N(9)-4, rng.Int64N(dayLength))}
	})
	return []sampleCall{
		sampled(Count, wild, Options{}), sampled(Sum, wild, Options{}), sampled(Avg, doubles(), Options{}),
		sampled(Avg, integers(1<<62), Options{}), sampled(Sum, wide, Options{Try: true}), sampled(Min, words, Options{}), sampled(Max, wild, Options{}),
		sampled(Avg, spans, Options{}),
		sampled(BitOr, integers(1<<40), Options{Name: "bit_or", Result: bigintType}),
		sampled(BitXor, integers(1<<40), Options{Name: "bit_xor", Result: bigintType}),
		sampled(Statistic, wild, Options{Name: "stddev_samp", Result: doubleType}),
		sampled(Statistic, doubles(), Options{Name: "kurtosis", Result: doubleType}),
		sampled(Statistic, packed(doubles(1e200), doubles()), Options{Name: "regr_intercept", Result: doubleType}),
		sampled(ApproxDistinct, words, Options{Name: "approx_count_distinct", Result: bigintType, Size: 9}),
		sampled(Percentile, wild, Options{Name: "percentile", Result: vector.ListOf(doubleType), Fractions: shares}),
		sampled(PercentileDisc, integers(1<<30), Options{Name: "approx_percentile", Result: vector.ListOf(bigintType), Fractions: shares, Size: 40}),
		sampled(Mode, packed(words), Options{Name: "mode", Result: words.Type, Unique: true}),
		sampled(Collect, packed(words), Options{Name: "collect_set", Result: vector.ListOf(words.Type), Unique: true}),
		ordered(Pick, words.Type, 0), ordered(Collect, vector.ListOf(words.Type), 0), ordered(Collect, vector.ListOf(words.Type), 3), ordered(ListAgg, words.Type, 0),
	}
}

// accumulated puts each of some rows in the group of its number modulo groups.
func (c sampleCall) accumulated(groups int, rows []int32) accumulator {
	a := newAccumulator(c.Call)
	a.grow(groups)
	for part := range slices.Chunk(rows, scan.BlockRows) {
		ids := make([]int32, len(part))
		for i, row := range part {
			ids[i] = row % int32(groups)
		}
		a.add(&groupedRows{ids: ids, groups: groups}, c.values.Take(new(vector.Vector), part))
	}
	return a
}

func spelled(t *testing.T, v *vector.Vector, err error) []string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	rows := make([]string, v.Len)
	for row := range rows {
		rows[row] = text.Scalar(v.Get(row))
	}
	return rows
}

func results(t *testing.T, a accumulator) []string {
	t.Helper()
	v, err := a.finish()
	return spelled(t, v, err)
}

func firstRows(n int) []int32 {
	rows := make([]int32, n)
	for row := range rows {
		rows[row] = int32(row)
	}
	return rows
}

func TestResultsDoNotDependOnMerging(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range []struct{ rows, groups int }{{30, 40}, {800, 3}, {20_000, 2}} {
		for _, c := range sampleCalls(rng, size.rows) {
			rows := firstRows(size.rows)
			want := results(t, c.accumulated(size.groups, rows))
			rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			var w wire.Writer
			c.encode(&w)
			c.Call = decodeCall(&wire.Reader{Data: w.Data})
			merged := c.accumulated(size.groups, nil)
			for len(rows) > 0 {
				n := 1 + rng.IntN(len(rows))
				// Each side is in turn the one that is sent.
				into, from := c.accumulated(size.groups, rows[:n]), merged
				if rows = rows[n:]; rng.IntN(2) == 0 {
					into, from = from, into
				}
				var sent wire.Writer
				(&vector.Batch{Columns: from.states()}).Encode(&sent)
				if rest := into.merge(firstRows(size.groups), vector.DecodeBatch(&wire.Reader{Data: sent.Data}).Columns); len(rest) > 0 {
					t.Fatalf("%s left %d of its columns", c, len(rest))
				}
				merged = into
			}
			if got := results(t, merged); !slices.Equal(got, want) {
				t.Errorf("%s of %d rows: %.40q merged, %.40q in one piece", c, size.rows, got, want)
			}
		}
	}
}

func TestAccumulatorsKnowTheirMemory(t *testing.T) {
	const rows, scratch = 40_000, 96 << 10
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	all := firstRows(rows)
	for _, c := range sampleCalls(rand.New(rand.NewPCG(2, 2)), rows) {
		for _, groups := range []int{10, rows / 2} {
			before := heap()
			a := c.accumulated(groups, all)
			// The allocator rounds sizes up.
			if used := heap() - before; used > a.memory()/4*5+scratch {
				t.Errorf("%s in %d groups takes %d bytes, and says %d", c, groups, used, a.memory())
			}
			runtime.KeepAlive(c)
		}
	}
}

// The mean is far larger than the spread, which is exactly 1.
func TestStatisticsDoNotCancel(t *testing.T) {
	values := filled(doubleType, 1001, func(row int) vector.Scalar {
		return vector.Scalar{Float: 1e15 + float64(min(row, 1)*(row%2*2-1))}
	})
	for name, want := range map[string]string{"var_samp": "1", "stddev_samp": "1", "skewness": "0", "kurtosis": "-1.999"} {
		if got := results(t, sampled(Statistic, values, Options{Name: name}).accumulated(1, firstRows(1001))); got[0] != want {
			t.Errorf("%s is %s, want %s", name, got[0], want)
		}
	}
	for _, size := range []float64{1e300, 1e-300} {
		c := sampled(Statistic, viewOf(doubleType, []float64{size, -size}), Options{Name: "stddev_pop"})
		if got, want := results(t, c.accumulated(1, firstRows(2)))[0], text.Scalar(c.values.Get(0)); got != want {
			t.Errorf("stddev_pop is %s, want %s", got, want)
		}
	}
}

func TestDistinctCountsKeepToTheirError(t *testing.T) {
	const groups = 40
	for _, c := range []struct{ precision, each int }{{9, 256}, {9, 300}, {9, 1500}, {9, 10_000}, {12, 10_000}} {
		values := filled(bigintType, groups*c.each, func(row int) vector.Scalar { return vector.Int64Of(int64(row)) })
		estimates, _ := sampled(ApproxDistinct, values, Options{Size: c.precision}).accumulated(groups, firstRows(values.Len)).finish()
		var squares float64
		for _, estimate := range vector.Values[int64](estimates) {
			squares += math.Pow(float64(estimate)/float64(c.each)-1, 2)
		}
		// A deviation measured on 40 groups is itself uncertain by about a ninth.
		limit := 1.04 / math.Sqrt(float64(int(1)<<c.precision)) * (1 + 2.0/9)
		if deviation := math.Sqrt(squares / groups); deviation > limit || c.each <= 256 && deviation > 0 {
			t.Errorf("%d values in 2^%d registers: the error is %.4f, and the limit %.4f", c.each, c.precision, deviation, limit)
		}
	}
}

func TestApproximatePercentilesKeepToTheirError(t *testing.T) {
	const rows, accuracy = 200_000, 300
	rng := rand.New(rand.NewPCG(3, 3))
	var shares []float64
	for i := range 201 {
		shares = append(shares, float64(i)/200)
	}
	for name, draw := range map[string]func() float64{
		"even": rng.Float64, "normal": rng.NormFloat64, "far from 0": func() float64 { return 1e9 + rng.NormFloat64() },
		"log-normal": func() float64 { return math.Exp(3 * rng.NormFloat64()) },
	} {
		values := filled(doubleType, rows, func(int) vector.Scalar { return vector.Scalar{Float: draw()} })
		a := sampled(PercentileDisc, values, Options{Result: vector.ListOf(doubleType), Fractions: shares, Size: 16 * accuracy}).accumulated(1, firstRows(rows))
		if a.memory() > 16*accuracy*64 {
			t.Errorf("%s: holds %d bytes", name, a.memory())
		}
		found, _ := a.finish()
		sorted := slices.Sorted(slices.Values(vector.Values[float64](values)))
		for i, value := range vector.Values[float64](found.Children[0]) {
			if rank, present := slices.BinarySearch(sorted, value); !present || math.Abs(float64(rank)/rows-shares[i]) > 1.0/accuracy {
				t.Errorf("%s: the value at %v is %v, of rank %d", name, shares[i], value, rank)
			}
		}
	}
}

// A lone group takes other paths than one among several, and so do values that come with how often they occur.
func TestOneGroupIsLikeAnyOther(t *testing.T) {
	const rows = 6000
	rng := rand.New(rand.NewPCG(4, 4))
	calls := sampleCalls(rng, rows)
	for _, c := range slices.Clone(calls) {
		switch {
		case c.values.Type.Kind == vector.Float64:
			calls = append(calls, sampled(Statistic, c.values, Options{Name: "var_pop"}))
		case !c.measuresIntervals():
			calls = append(calls, sampled(Max, c.values, Options{}), sampled(Min, c.values, Options{}))
		}
	}
	times, repeated := make([]int64, rows), firstRows(0)
	for row := range times {
		times[row] = 1 + rng.Int64N(4)
		repeated = append(repeated, slices.Repeat([]int32{int32(row)}, int(times[row]))...)
	}
	rng.Shuffle(len(repeated), func(i, j int) { repeated[i], repeated[j] = repeated[j], repeated[i] })
	for _, c := range calls {
		among := newAccumulator(c.Call)
		among.grow(2)
		for part := range slices.Chunk(repeated, 100) {
			among.add(&groupedRows{ids: oneGroup[:len(part)], groups: 2}, c.values.Take(new(vector.Vector), part))
		}
		want := results(t, among)[0]
		if got := results(t, c.accumulated(1, repeated))[0]; got != want {
			t.Errorf("%s is %.60s alone, and %.60s among others", c, got, want)
		}
		if !takesRepeats(c.Call, c.values.Type) {
			continue
		}
		counted := c.accumulated(1, nil)
		counted.(repeatTaker).addRepeated(c.values, times)
		if got := results(t, counted)[0]; got != want {
			t.Errorf("%s is %.60s from counts, and %.60s from rows", c, got, want)
		}
	}
}
