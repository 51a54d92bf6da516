package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDelimitersAreFoundWhereTheyAre(t *testing.T) {
	defer func(was bool) { SIMD = was }(SIMD)
	random := rand.New(rand.NewPCG(1, 2))
	for _, SIMD = range []bool{false, hasSIMD} {
		for length := range 300 {
			// What lies past the text must not count, and nor may bytes that differ from punctuation in one bit.
			alphabet := []byte(",\n\"-\x0b\xac\x8a\x00abcdefghijklmnop")[:3+length%22]
			text := make([]byte, length+64)
			var wantAll, wantBreaks []int32
			for i := range text {
				if text[i] = alphabet[random.IntN(len(alphabet))]; i >= length {
					continue
				}
				switch text[i] {
				case '\n', '"':
					wantAll, wantBreaks = append(wantAll, int32(i)), append(wantBreaks, int32(i))
				case ',':
					wantAll = append(wantAll, int32(i))
				}
			}
			all, breaks := make([]uint64, (length+63)/64), make([]uint64, (length+63)/64)
			MarkDelimiters(all, breaks, text[:length], ',', '\n', '"')
			for i, want := range [][]int32{wantAll, wantBreaks} {
				words, got := [][]uint64{all, breaks}[i], make([]int32, len(want)+PlacesOverrun)
				for _, list := range []func([]int32, []uint64){ListPlaces, ListManyPlaces} {
					clear(got)
					if list(got, words); !slices.Equal(got[:len(want)], want) || countBits(words) != len(want) {
						t.Fatalf("SIMD %v, %q: got %v, want %v", SIMD, text[:length], got, want)
					}
				}
			}
		}
	}
}

func countBits(words []uint64) (count int) {
	for _, word := range words {
		for ; word != 0; word &= word - 1 {
			count++
		}
	}
	return count
}
