package exec

import (
	"context"
	"slices"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
)

type direction struct{ descending, nullsLast bool }

func (d direction) reversed() direction { return direction{!d.descending, !d.nullsLast} }

// ordering has a direction for each sort key and a last one for the position,
// so that no two rows tie. It applies to the leading columns of a batch.
type ordering []direction

func newOrdering(keys []SortKey, reverse bool) ordering {
	order := make(ordering, len(keys)+1)
	for i, key := range keys {
		order[i] = direction{key.Descending, key.NullsLast}
	}
	if reverse {
		for i := range order {
			order[i] = order[i].reversed()
		}
	}
	return order
}

func (d direction) compare(a *vector.Vector, i int, b *vector.Vector, j int) int {
	order, flip := vector.CompareRows(a, i, b, j), d.descending
	if a.IsNull(i) || b.IsNull(j) {
		flip = d.nullsLast
	}
	if flip {
		return -order
	}
	return order
}

// compare orders two rows by the keys from the given one on.
func (o ordering) compare(from int, a *vector.Batch, i int, b *vector.Batch, j int) int {
	for key := from; key < len(o); key++ {
		if order := o[key].compare(a.Columns[key], i, b.Columns[key], j); order != 0 {
			return order
		}
	}
	return 0
}

// sortBytesPerRow is the working memory of sort.
const sortBytesPerRow = 2*16 + 4 + 8

// sort returns the first limit rows of a flat batch in order. It is a radix
// sort on one word of one key at a time, going deeper only among ties.
func (o ordering) sort(ctx context.Context, batch *vector.Batch, limit int) ([]int32, error) {
	s := sorter{ctx: ctx, order: o, batch: batch, items: make([]sortItem, batch.Len), spare: make([]sortItem, batch.Len), limit: limit}
	for i := range s.items {
		s.items[i].row = int32(i)
	}
	s.refine(0, batch.Len, 0, 0)
	rows := make([]int32, min(limit, batch.Len))
	for i := range rows {
		rows[i] = s.items[i].row
	}
	return rows, ctx.Err()
}

type sortItem struct {
	word uint64
	row  int32
}

type sorter struct {
	ctx          context.Context
	order        ordering
	batch        *vector.Batch
	items, spare []sortItem
	limit        int
	taken        vector.Vector
	rows         []int32
	digits       []uint64
}

// refine sorts the items from up to to, which tie before the given word of the given key.
func (s *sorter) refine(from, to, key, word int) {
	const fewItems, deepestWord = 24, 64
	if to-from < 2 || from >= s.limit || key == len(s.order) || to-from > 1024 && pace.Check(s.ctx) != nil {
		return
	}
	v := s.batch.Columns[key]
	if storage := v.Type.Storage(); to-from < fewItems || word > deepestWord || storage == vector.Lists || storage == vector.Structs {
		slices.SortFunc(s.items[from:to], func(a, b sortItem) int {
			return s.order.compare(key, s.batch, int(a.row), s.batch, int(b.row))
		})
		return
	}
	if word == 0 && v.MayHaveNulls() {
		from, to = s.setNullsAside(from, to, key)
	}
	items := s.items[from:to]
	s.loadWords(items, key, word)
	radixSort(items, s.spare[from:to])
	for start := 0; start < len(items) && from+start < s.limit; {
		end := start + 1
		for end < len(items) && items[end].word == items[start].word {
			end++
		}
		switch {
		case end-start == 1:
		case hasMoreWords(v, int(items[start].row), word):
			s.refine(from+start, from+end, key, word+1)
		default:
			s.refine(from+start, from+end, key+1, 0)
		}
		start = end
	}
}

// setNullsAside moves the NULLs to their end and sorts them, and returns where the values are.
func (s *sorter) setNullsAside(from, to, key int) (int, int) {
	valid, nullsLast, cut := s.batch.Columns[key].Valid, s.order[key].nullsLast, from
	for i := from; i < to; i++ {
		if valid.Has(int(s.items[i].row)) == nullsLast {
			s.items[cut], s.items[i] = s.items[i], s.items[cut]
			cut++
		}
	}
	if nullsLast {
		s.refine(cut, to, key+1, 0)
		return from, cut
	}
	s.refine(from, cut, key+1, 0)
	return cut, to
}

// A string's word is seven bytes and then how many were left, counting up to eight.
const wordBytes = 7

func hasMoreWords(v *vector.Vector, row, word int) bool {
	if v.Type.Storage() == vector.Bytes {
		return len(v.Bytes(row)) > (word+1)*wordBytes
	}
	return v.Type.Storage() == vector.I128 && word == 0
}

func (s *sorter) loadWords(items []sortItem, key, word int) {
	var flip uint64
	if s.order[key].descending {
		flip = ^flip
	}
	switch v := s.batch.Columns[key]; v.Type.Storage() {
	case vector.Bytes:
		for i := range items {
			rest := v.Bytes(int(items[i].row))[word*wordBytes:]
			packed := uint64(min(len(rest), wordBytes+1))
			for at, b := range rest[:min(len(rest), wordBytes)] {
				packed |= uint64(b) << (56 - 8*at)
			}
			items[i].word = packed ^ flip
		}
	case vector.I128:
		values := vector.Values[vector.Int128](v)
		for i := range items {
			items[i].word = values[items[i].row].Lo ^ flip
			if word == 0 {
				items[i].word = uint64(values[items[i].row].Hi) ^ signBit ^ flip
			}
		}
	default:
		for part := range slices.Chunk(items, len(ascending)) {
			s.rows = s.rows[:0]
			for _, item := range part {
				s.rows = append(s.rows, item.row)
			}
			s.digits = digits(s.digits, v.Take(&s.taken, s.rows), false)
			for i, digit := range s.digits {
				part[i].word = digit ^ flip
			}
		}
	}
}

// radixSort sorts by word, least significant byte first, passing over the bytes in which all agree.
func radixSort(items, spare []sortItem) {
	if len(items) < 2 {
		return
	}
	var varying uint64
	sorted := true
	for i := 1; i < len(items); i++ {
		varying |= items[i].word ^ items[0].word
		sorted = sorted && items[i-1].word <= items[i].word
	}
	if sorted {
		return
	}
	from, to := items, spare
	for shift := 0; shift < 64; shift += 8 {
		if uint8(varying>>shift) == 0 {
			continue
		}
		var starts [256]int32
		for _, item := range from {
			starts[uint8(item.word>>shift)]++
		}
		var total int32
		for i, count := range &starts {
			starts[i], total = total, total+count
		}
		for _, item := range from {
			at := &starts[uint8(item.word>>shift)]
			to[*at] = item
			*at++
		}
		from, to = to, from
	}
	copy(items, from)
}
