package kernel

import "testing"

func TestCombineCodesTwins(t *testing.T) {
	defer func(was bool) { SIMD = was }(SIMD)
	for _, SIMD = range []bool{false, hasSIMD} {
		for n := range 40 {
			high, low := make([]int32, n), make([]int32, n)
			for i := range high {
				high[i], low[i] = int32(i*3), int32(i%7)
			}
			CombineCodes(high, high, low, 7)
			for i, got := range high {
				if want := int32(i*21 + i%7); got != want {
					t.Fatalf("SIMD %v, row %d of %d: %d, want %d", SIMD, i, n, got, want)
				}
			}
		}
	}
}

func TestSumByFewGroupsDeclinesWhatCouldWrap(t *testing.T) {
	ids, values := make([]int32, 8192), make([]int64, 8192)
	for value, fits := range map[int64]bool{1<<49 - 1: true, -1 << 49: true, 1 << 50: false, -1 << 51: false, 1<<63 - 1: false, -1 << 63: false} {
		for i := range values {
			values[i] = value
		}
		var sums [FewGroups]int64
		if got := SumByFewGroups(&sums, ids, values); got != fits || fits && sums[0]/8192 != value {
			t.Errorf("8192 times %d: %d, accepted %v", value, sums[0], got)
		}
	}
}
