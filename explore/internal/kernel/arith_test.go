package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMagnitudeTwins(t *testing.T) {
	eachTwin(func(name string) {
		for at := range 45 {
			for value, want := range map[int64]uint64{0: 1, 1000: 1001, -1000: 1000, math.MaxInt64: 1 << 63, math.MinInt64: 1 << 63} {
				values := make([]int64, 45)
				values[at] = value
				if got := Magnitude(values); got != want {
					t.Fatalf("%s: %d at %d: got %d, want %d", name, value, at, got, want)
				}
			}
		}
	})
}

func TestIntSetWithAndWithoutCollisions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{1, 2, 30, 3000} {
		values := make([]int64, 2*size+9)
		for i := range values {
			values[i] = int64(r.Uint64()) >> r.IntN(64)
		}
		marks := make([]uint8, len(values))
		MarkIn(marks, values, NewIntSet(values[:size]))
		for i, v := range values {
			if want := slices.Contains(values[:size], v); marks[i] != OneIf(want) {
				t.Fatalf("of %d members, %d: want %v", size, v, want)
			}
		}
	}
}

func BenchmarkMagnitude(b *testing.B) {
	values := make([]int64, 8192)
	eachTwin(func(name string) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(8 * len(values)))
			for b.Loop() {
				Magnitude(values)
			}
		})
	})
}
