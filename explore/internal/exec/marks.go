package exec

// marks has a bit for each of some rows. Those past its end are not marked.
type marks []uint64

func newMarks(rows int) marks { return make(marks, (rows+63)>>6) }

func (b marks) set(row int) { b[row>>6] |= 1 << (row & 63) }

func (b marks) has(row int) bool { return row>>6 < len(b) && b[row>>6]>>(row&63)&1 != 0 }

func (b marks) union(other marks) marks {
	b = lengthened(b, max(len(b), len(other)))
	for i, word := range other {
		b[i] |= word
	}
	return b
}
