package kernel

import "unsafe"

// The Select kernels write the numbers of the passing rows to dst and return
// that part of it. They test the given rows, or every value if rows is nil.
// dst needs room for every row tested, and may be rows itself.
//
// Each row is written whether it passes or not, and the cursor moves on only if
// it does, so no branch depends on the data.

// OneIf compiles to a flag rather than a branch.
func OneIf(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// rowWriter is a cursor without bounds checks; newRowWriter makes the only one.
type rowWriter struct {
	base unsafe.Pointer
	at   uintptr
}

func newRowWriter(dst, rows []int32, values int) rowWriter {
	if rows != nil {
		values = len(rows)
	}
	return rowWriter{base: unsafe.Pointer(unsafe.SliceData(dst[:values]))}
}

func (w rowWriter) put(row int32, pass uint8) rowWriter {
	*(*int32)(unsafe.Add(w.base, w.at)) = row
	return rowWriter{w.base, w.at + uintptr(pass)<<2}
}

func (w rowWriter) count() int { return int(w.at >> 2) }

// SelectRange keeps values from lo up to hi. The range may wrap around, so it
// also serves unsigned values, and v+1 to v-1 is "not v".
func SelectRange[T int32 | int64](dst []int32, values []T, rows []int32, lo, hi T) []int32 {
	w, span := newRowWriter(dst, rows, len(values)), uint64(hi-lo)
	if rows == nil {
		i := int32(0)
		for ; len(values) >= 8; values, i = values[8:], i+8 {
			v := (*[8]T)(values)
			w = w.put(i, OneIf(uint64(v[0]-lo) <= span)).put(i+1, OneIf(uint64(v[1]-lo) <= span))
			w = w.put(i+2, OneIf(uint64(v[2]-lo) <= span)).put(i+3, OneIf(uint64(v[3]-lo) <= span))
			w = w.put(i+4, OneIf(uint64(v[4]-lo) <= span)).put(i+5, OneIf(uint64(v[5]-lo) <= span))
			w = w.put(i+6, OneIf(uint64(v[6]-lo) <= span)).put(i+7, OneIf(uint64(v[7]-lo) <= span))
		}
		for j, v := range values {
			w = w.put(i+int32(j), OneIf(uint64(v-lo) <= span))
		}
		return dst[:w.count()]
	}
	for ; len(rows) >= 4; rows = rows[4:] {
		a, b, c, d := rows[0], rows[1], rows[2], rows[3]
		w = w.put(a, OneIf(uint64(values[a]-lo) <= span)).put(b, OneIf(uint64(values[b]-lo) <= span))
		w = w.put(c, OneIf(uint64(values[c]-lo) <= span)).put(d, OneIf(uint64(values[d]-lo) <= span))
	}
	for _, row := range rows {
		w = w.put(row, OneIf(uint64(values[row]-lo) <= span))
	}
	return dst[:w.count()]
}

// SelectFloatRange keeps values from lo to hi or, with outside set, all others, NaN included.
func SelectFloatRange[T float32 | float64](dst []int32, values []T, rows []int32, lo, hi T, outside bool) []int32 {
	w, flip := newRowWriter(dst, rows, len(values)), OneIf(outside)
	pass := func(v T) uint8 { return OneIf(v >= lo)&OneIf(v <= hi) ^ flip }
	if rows == nil {
		i := int32(0)
		for ; len(values) >= 8; values, i = values[8:], i+8 {
			v := (*[8]T)(values)
			w = w.put(i, pass(v[0])).put(i+1, pass(v[1])).put(i+2, pass(v[2])).put(i+3, pass(v[3]))
			w = w.put(i+4, pass(v[4])).put(i+5, pass(v[5])).put(i+6, pass(v[6])).put(i+7, pass(v[7]))
		}
		for j, v := range values {
			w = w.put(i+int32(j), pass(v))
		}
		return dst[:w.count()]
	}
	for ; len(rows) >= 4; rows = rows[4:] {
		a, b, c, d := rows[0], rows[1], rows[2], rows[3]
		w = w.put(a, pass(values[a])).put(b, pass(values[b])).put(c, pass(values[c])).put(d, pass(values[d]))
	}
	for _, row := range rows {
		w = w.put(row, pass(values[row]))
	}
	return dst[:w.count()]
}

// SelectCodes keeps the rows whose code has a 1 in table.
func SelectCodes(dst, codes, rows []int32, table []uint8) []int32 {
	w := newRowWriter(dst, rows, len(codes))
	if rows == nil {
		i := int32(0)
		for ; len(codes) >= 8; codes, i = codes[8:], i+8 {
			c := (*[8]int32)(codes)
			w = w.put(i, table[c[0]]&1).put(i+1, table[c[1]]&1).put(i+2, table[c[2]]&1).put(i+3, table[c[3]]&1)
			w = w.put(i+4, table[c[4]]&1).put(i+5, table[c[5]]&1).put(i+6, table[c[6]]&1).put(i+7, table[c[7]]&1)
		}
		for j, code := range codes {
			w = w.put(i+int32(j), table[code]&1)
		}
		return dst[:w.count()]
	}
	for ; len(rows) >= 4; rows = rows[4:] {
		a, b, c, d := rows[0], rows[1], rows[2], rows[3]
		w = w.put(a, table[codes[a]]&1).put(b, table[codes[b]]&1).put(c, table[codes[c]]&1).put(d, table[codes[d]]&1)
	}
	for _, row := range rows {
		w = w.put(row, table[codes[row]]&1)
	}
	return dst[:w.count()]
}

// SelectMarked keeps the rows whose mark is 1.
func SelectMarked(dst []int32, marks []uint8, rows []int32) []int32 {
	w := newRowWriter(dst, rows, len(marks))
	if rows == nil {
		i := int32(0)
		for ; len(marks) >= 8; marks, i = marks[8:], i+8 {
			m := (*[8]uint8)(marks)
			w = w.put(i, m[0]&1).put(i+1, m[1]&1).put(i+2, m[2]&1).put(i+3, m[3]&1)
			w = w.put(i+4, m[4]&1).put(i+5, m[5]&1).put(i+6, m[6]&1).put(i+7, m[7]&1)
		}
		for j, mark := range marks {
			w = w.put(i+int32(j), mark&1)
		}
		return dst[:w.count()]
	}
	for ; len(rows) >= 4; rows = rows[4:] {
		a, b, c, d := rows[0], rows[1], rows[2], rows[3]
		w = w.put(a, marks[a]&1).put(b, marks[b]&1).put(c, marks[c]&1).put(d, marks[d]&1)
	}
	for _, row := range rows {
		w = w.put(row, marks[row]&1)
	}
	return dst[:w.count()]
}

// KeepValid drops, in place, the rows whose bit is clear. An empty bitmap keeps all.
func KeepValid(rows []int32, valid []uint64) []int32 {
	if len(valid) == 0 {
		return rows
	}
	w, rest := newRowWriter(rows, rows, 0), rows
	has := func(row int32) uint8 { return uint8(valid[row>>6]>>(uint(row)&63)) & 1 }
	for ; len(rest) >= 4; rest = rest[4:] {
		a, b, c, d := rest[0], rest[1], rest[2], rest[3]
		w = w.put(a, has(a)).put(b, has(b)).put(c, has(c)).put(d, has(d))
	}
	for _, row := range rest {
		w = w.put(row, has(row))
	}
	return rows[:w.count()]
}
