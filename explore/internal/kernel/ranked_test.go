package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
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

func TestBestStringAgreesWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		var data []byte
		offsets, values := []int32{0}, make([]string, 1+rng.IntN(6))
		for i := range values {
			values[i] = strings.Repeat("a", rng.IntN(20)) + "\x00\xffb"[rng.IntN(4):] + strings.Repeat("c", rng.IntN(2)*9)
			data = append(data, values[i]...)
			offsets = append(offsets, int32(len(data)))
		}
		if least, greatest := BestString(data, offsets, false), BestString(data, offsets, true); values[least] != slices.Min(values) || values[greatest] != slices.Max(values) {
			t.Fatalf("%q runs from row %d to row %d", values, least, greatest)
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
