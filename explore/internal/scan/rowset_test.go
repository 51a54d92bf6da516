package scan

import (
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

func TestSelectionsAgreeWithTheirRows(t *testing.T) {
	listed := []uint64{0, 3, 4, 8191, 8192, 70_000, 1<<32 + 2}
	for _, kept := range []bool{false, true} {
		s := &selection{listed: roaring64.BitmapOf(listed...), kept: kept}
		for _, first := range []int64{0, 1, 4, 8190, 69_995, 1<<32 - 3} {
			var want []int32
			for row := range int32(10) {
				if slices.Contains(listed, uint64(first)+uint64(row)) == kept {
					want = append(want, row)
				}
			}
			if got := s.rows(nil, first, 10); !slices.Equal(got, want) || s.count(first, first+10) != int64(len(want)) {
				t.Errorf("kept %t, from %d: got %v and a count of %d, want %v", kept, first, got, s.count(first, first+10), want)
			}
		}
	}
}

// A vector in the log has no checksum, so any damage must end in an error or in a usable bitmap.
func FuzzDamagedRowSets(f *testing.F) {
	rows := roaring64.BitmapOf(1, 5, 9, 70_000, 1<<33)
	rows.AddRange(200_000, 200_100)
	rows.RunOptimize()
	set := NewRowSet(rows)
	for at := range set.Inline {
		damaged := slices.Clone(set.Inline)
		damaged[at] ^= 0x8C
		f.Add(damaged)
		f.Add(set.Inline[:at])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := decodeRows(t.Context(), data, set.Count, 1<<34)
		if err != nil {
			return
		}
		if err := got.Validate(); err != nil {
			t.Errorf("accepted a bitmap that cannot be searched: %v", err)
		}
		all := got.ToArray()
		if !slices.IsSorted(all) || int64(len(slices.Compact(all))) != set.Count {
			t.Errorf("accepted rows that are out of order, or repeat: %v", all)
		}
	})
}
