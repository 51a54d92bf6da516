package exec

import "math/bits"

// rankSet is some of the numbers from 0, as a Fenwick tree: item i counts those from i - (i & -i) up to i.
type rankSet []int32

func (s rankSet) change(rank, by int32) {
	for i := rank + 1; int(i) < len(s); i += i & -i {
		s[i] += by
	}
}

// find returns the member that a number of others come before.
func (s rankSet) find(before int32) (rank int) {
	for step := 1 << bits.Len(uint(len(s))); step > 0; step /= 2 {
		if next := rank + step; next < len(s) && s[next] <= before {
			rank, before = next, before-s[next]
		}
	}
	return rank
}

// slidePercentiles ranks the values once, and keeps the set of the ranks that are in the frame.
func (f *frameAggregate) slidePercentiles() error {
	n := f.window.rows
	if err := f.working.Reserve(int64((sortBytesPerRow+8)*n + 24*len(f.frames)*(len(f.call.Fractions)+1))); err != nil {
		return err
	}
	sorted, ranks, present := make([]sortItem, n), make([]int32, n), make(rankSet, n+1)
	for row, digit := range digits(nil, f.values, false) {
		sorted[row] = sortItem{digit, int32(row)}
	}
	radixSort(sorted, make([]sortItem, n))
	for rank, item := range sorted {
		ranks[item.row] = int32(rank)
	}
	var at extent
	var total int32
	// move takes rows in or out, until one end of the frame reaches a row.
	move := func(end *int32, to, by int32) error {
		for ; *end < to; *end++ {
			if err := f.pace(int(*end)); err != nil {
				return err
			}
			if f.values.Valid.Has(int(*end)) {
				present.change(ranks[*end], by)
				total += by
			}
		}
		return nil
	}
	ranked := f.call.newPercentiles()
	for _, frame := range f.frames {
		if err := move(&at.end, frame.end, 1); err != nil {
			return err
		}
		if err := move(&at.start, frame.start, -1); err != nil {
			return err
		}
		f.call.appendPercentiles(ranked, int64(total), func(before int64) uint64 { return sorted[present.find(int32(before))].word })
	}
	var err error
	f.results, err = Converted(ranked, f.call.Result)
	return err
}
