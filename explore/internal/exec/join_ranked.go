package exec

import (
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/vector"
)

// A ranked set may take so many words for each row, and some more however few the rows are.
const (
	rankedWordsPerRow = 2
	spareRankedWords  = 1 << 18
)

func isRankable(t *vector.Type) bool { return t.Storage() == vector.I32 || t.Storage() == vector.I64 }

// rankedSetOf returns the set of a flat vector's values, which are rankable, not NULL, and at least one.
// The account holds its size. It has no words if the values lie too far apart.
func rankedSetOf(values *vector.Vector, account *memory.Account) kernel.RankedSet {
	if values.Type.Storage() == vector.I32 {
		return rankedSetIfClose(vector.Values[int32](values), account)
	}
	return rankedSetIfClose(vector.Values[int64](values), account)
}

func rankedSetIfClose[T int32 | int64](values []T, account *memory.Account) kernel.RankedSet {
	low, high := kernel.Bounds(values)
	most := rankedWordsPerRow*int64(len(values)) + min(spareRankedWords, account.Budget().Limit()>>10)
	words := int64(kernel.RankedWords(int64(low), int64(high)))
	if words > most || account.Reserve(8*words) != nil {
		return kernel.RankedSet{}
	}
	return kernel.NewRankedSet(values, int64(low), int64(high))
}

// ranksIn writes the rank of each row of a flat vector, or noMatch.
func ranksIn(set kernel.RankedSet, ids []int32, values *vector.Vector) {
	if values.Type.Storage() == vector.I32 {
		kernel.Ranks(ids, vector.Values[int32](values), set)
	} else {
		kernel.Ranks(ids, vector.Values[int64](values), set)
	}
	dropNulls(ids, values)
}

// dropNulls gives noMatch to the rows whose key is NULL.
func dropNulls(ids []int32, key *vector.Vector) {
	for row := 0; key.MayHaveNulls() && row < len(ids); row++ {
		if key.IsNull(row) {
			ids[row] = noMatch
		}
	}
}

// withoutNullRows returns the values of a flat vector that are not NULL.
func withoutNullRows(v *vector.Vector) *vector.Vector {
	if v.Valid.Count(v.Len) == v.Len {
		return v
	}
	var rows []int32
	for row := range v.Len {
		if v.Valid.Has(row) {
			rows = append(rows, int32(row))
		}
	}
	return v.Take(new(vector.Vector), rows)
}
