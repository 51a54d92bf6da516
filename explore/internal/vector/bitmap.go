package vector

import (
	"math/bits"
	"slices"
)

// Bitmap marks the rows that are not NULL, in Arrow's bit order. An empty
// bitmap means that no row is NULL. Bits past the last row mean nothing.
type Bitmap []uint64

func (b Bitmap) Has(row int) bool { return len(b) == 0 || b[row>>6]>>(uint(row)&63)&1 != 0 }
func (b Bitmap) Set(row int)      { b[row>>6] |= 1 << (uint(row) & 63) }
func (b Bitmap) Clear(row int)    { b[row>>6] &^= 1 << (uint(row) & 63) }

// Extend grows a bitmap of rows bits to total bits, the new ones set. An empty
// bitmap becomes an explicit one: b[:0].Extend(0, n) is n set bits.
func (b Bitmap) Extend(rows, total int) Bitmap {
	if len(b) == 0 {
		rows = 0
	}
	kept, words := (rows+63)>>6, (total+63)>>6
	b = slices.Grow(b[:kept], words-kept)[:words]
	if rows&63 != 0 {
		b[kept-1] |= ^uint64(0) << (rows & 63)
	}
	for i := kept; i < words; i++ {
		b[i] = ^uint64(0)
	}
	return b
}

// Count is the number of set bits among the first rows.
func (b Bitmap) Count(rows int) int {
	if len(b) == 0 {
		return rows
	}
	count := 0
	for _, word := range b[:rows>>6] {
		count += bits.OnesCount64(word)
	}
	if rest := rows & 63; rest != 0 {
		count += bits.OnesCount64(b[rows>>6] << (64 - rest))
	}
	return count
}
