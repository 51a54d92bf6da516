package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestWidenUndoesShrink(t *testing.T) {
	defer func(was bool) { SIMD = was }(SIMD)
	for _, SIMD = range []bool{false, hasSIMD} {
		checkNarrowing[uint8](t, int32(-3))
		checkNarrowing[uint16](t, int32(math.MaxInt32-math.MaxUint16))
		checkNarrowing[uint32](t, int32(math.MinInt32))
		checkNarrowing[uint8](t, int64(1<<32-9))
		checkNarrowing[uint16](t, int64(math.MinInt64))
		checkNarrowing[uint32](t, int64(-5))
	}
}

func checkNarrowing[N Narrow, T int32 | int64](t *testing.T, base T) {
	t.Helper()
	for n := range 50 {
		values, distances, rows := make([]T, n), make([]N, n), make([]int32, n)
		for i := range values {
			values[i], rows[i] = base+T(N(rand.Uint32())), int32(n-1-i)
		}
		Shrink(distances, values, base)
		got := append(make([]T, n), 7)
		if Widen(got[:n], distances, base); !slices.Equal(got[:n], values) || got[n] != 7 {
			t.Fatalf("%v came back as %v", values, got)
		}
		WidenRows(got, distances, base, rows)
		if slices.Reverse(values); !slices.Equal(got[:n], values) {
			t.Fatalf("rows %v came back as %v", values, got)
		}
	}
}
