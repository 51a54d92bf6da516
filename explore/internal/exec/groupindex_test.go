package exec

import (
	"slices"
	"testing"

	"lakeglass/explore/internal/vector"
)

func TestKeysWithOneHashStayApart(t *testing.T) {
	candidates := make([]int64, 300_000)
	for i := range candidates {
		candidates[i] = int64(i)
	}
	bigint := vector.Of(vector.Int64)
	var scratch groupScratch
	var pair []int64
	seen := map[uint32]int64{}
	for key, hash := range scratch.rows([]*vector.Vector{viewOf(bigint, candidates)}, len(candidates)) {
		if other, clash := seen[uint32(hash)]; clash {
			pair = []int64{other, int64(key)}
			break
		}
		seen[uint32(hash)] = int64(key)
	}
	if pair == nil {
		t.Fatal("found no two keys that share the stored half of a hash")
	}
	index := groupIndex{keys: vector.NewBatch([]*vector.Type{bigint})}
	keys := viewOf(bigint, []int64{pair[0], pair[1], pair[1], pair[0]})
	for range 2 {
		if ids := index.find(&scratch, []*vector.Vector{keys}, 4); !slices.Equal(ids, []int32{0, 1, 1, 0}) {
			t.Errorf("groups %v", ids)
		}
	}
}
