package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRankedSetsAgreeWithSearching(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, low := range []int64{0, -70, math.MinInt64, math.MaxInt64 - 199} {
		for _, span := range []int64{1, 32, 33, 200} {
			members := make([]int64, 1+rng.Int64N(span))
			for i := range members {
				members[i] = low + rng.Int64N(span)
			}
			least, greatest := Bounds(members)
			set, sorted := NewRankedSet(members, least, greatest), slices.Compact(slices.Sorted(slices.Values(members)))
			if all := slices.Collect(set.All); !slices.Equal(all, sorted) || set.Len() != len(sorted) || set.High() != sorted[len(sorted)-1] {
				t.Fatalf("the set of %v has %v, up to %d", sorted, all, set.High())
			}
			for from, first := range sorted {
				for to, last := range sorted {
					if got := set.CountBetween(first, last); got != max(to-from+1, 0) {
						t.Fatalf("%v has %d members from %d to %d", sorted, got, first, last)
					}
				}
			}
			values := []int64{math.MinInt64, math.MaxInt64, 0, low + 1<<32, low + 1<<37}
			for i := int64(-70); i < span+70; i++ {
				values = append(values, low+i)
			}
			ranks, marks := make([]int32, len(values)), make([]uint8, len(values))
			Ranks(ranks, values, set)
			MarkRanked(marks, values, set)
			for i, value := range values {
				want, found := slices.BinarySearch(sorted, value)
				if !found {
					want = -1
				}
				if int(ranks[i]) != want || marks[i] != OneIf(found) {
					t.Fatalf("%d in %v has rank %d and mark %d", value, sorted, ranks[i], marks[i])
				}
			}
		}
	}
}

func TestSumHalvesIsExact(t *testing.T) {
	for _, values := range [][]int64{nil, {-1}, slices.Repeat([]int64{math.MaxInt64}, 9), slices.Repeat([]int64{math.MinInt64, -1, 1 << 32}, 7)} {
		want := new(big.Int)
		for _, value := range values {
			want.Add(want, big.NewInt(value))
		}
		high, low := SumHalves(values)
		if got := big.NewInt(high); got.Lsh(got, 32).Add(got, big.NewInt(low)).Cmp(want) != 0 {
			t.Errorf("the sum of %v is %v, want %v", values, got, want)
		}
	}
}
