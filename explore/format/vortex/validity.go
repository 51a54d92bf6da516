package vortex

import (
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// masked makes the rows NULL for which a boolean array is false.
type masked struct {
	typ              *vector.Type
	values, validity array
}

func parseMasked(n node) array { return n.masking(n.child(0, n.dtype, n.rows), 1) }

func (a masked) read(s *reading, dst *vector.Vector, from, to int) {
	marks := spare()
	defer recycle(marks)
	marks.Valid = s.bitmap(a.validity, marks.Valid, from, to)
	s.readValid(a.values, dst.Reset(a.typ), marks.Valid, from, to)
}

// readValid reads into dst, which is empty and of the array's type, and makes NULL the rows that are not valid.
// What lies under a NULL need not make sense, as in a variant member of a NULL struct. Once that has shown, it is left unread.
func (s *reading) readValid(a array, dst *vector.Vector, valid vector.Bitmap, from, to int) {
	t := dst.Type
	if valid.Count(to-from) == to-from {
		a.read(s, dst, from, to)
		return
	}
	if !s.avoidsNulls && optional(func() { s.flat(a, dst, from, to) }) {
		addNulls(dst, valid)
		return
	}
	s.avoidsNulls = true
	part := spare()
	defer recycle(part)
	for dst.Reset(t); dst.Len < to-from; {
		end := dst.Len + 1
		for end < to-from && valid.Has(end) == valid.Has(dst.Len) {
			end++
		}
		if valid.Has(dst.Len) {
			a.read(s, part, from+dst.Len, from+end)
			s.appendAll(dst, part)
		} else {
			s.afford((end - dst.Len) * filelimit.NullSize(t))
			dst.AppendNulls(end - dst.Len)
		}
	}
}

func (a masked) mark(s *reading, marks vector.Bitmap, from, to int, test *expr.Test) bool {
	if !s.mark(a.values, marks, from, to, test) {
		return false
	}
	valid := spare()
	defer recycle(valid)
	valid.Valid = s.bitmap(a.validity, valid.Valid, from, to)
	intersect(marks, valid.Valid)
	return true
}

// bitmap reads a boolean array into dst, which it resizes.
func (s *reading) bitmap(a array, dst vector.Bitmap, from, to int) vector.Bitmap {
	checkHeld(to - from)
	s.afford((to - from) / 8)
	dst = vector.Resized(dst, (to-from+63)/64)
	if plain, ok := a.(bits); ok {
		for i := range dst {
			dst[i] = plain.word(from + 64*i)
		}
		return dst
	}
	truths := s.temporary(a, from, to)
	defer recycle(truths)
	kernel.MarkLevels(dst, truths.Data, 1)
	return dst
}

func intersect(dst, other vector.Bitmap) {
	for i, word := range other {
		dst[i] &= word
	}
}

// addNulls leaves a flat vector as the engine expects it: the members of a NULL struct are NULL, and a NULL list is empty.
func addNulls(v *vector.Vector, valid vector.Bitmap) {
	if len(v.Valid) == 0 {
		v.Valid = append(v.Valid, valid...)
	} else {
		intersect(v.Valid, valid)
	}
	switch v.Type.Storage() {
	case vector.Structs:
		for _, member := range v.Children {
			addNulls(member, valid)
		}
	case vector.Lists:
		emptyNullLists(v)
	}
}

func emptyNullLists(v *vector.Vector) {
	hidden := false
	for row := 0; row < v.Len && !hidden; row++ {
		hidden = !v.Valid.Has(row) && v.Offsets[row+1] > v.Offsets[row]
	}
	if !hidden {
		return
	}
	elements, start := vector.New(v.Children[0].Type), v.Offsets[0]
	v.Offsets[0] = 0
	for row := range v.Len {
		if v.Valid.Has(row) {
			elements.AppendRange(v.Children[0], int(start), int(v.Offsets[row+1]))
		}
		start, v.Offsets[row+1] = v.Offsets[row+1], int32(elements.Len)
	}
	v.Children[0] = elements
}

// dense stores only the values that are not NULL.
type dense struct {
	typ              *vector.Type
	values, validity array
	rows, count      int
	valid            vector.Bitmap
}

// spreading reads count values as the rows that are not NULL.
func (n node) spreading(values array, count int) array {
	validity := n.validity(0)
	if validity == nil {
		n.expect(count >= n.rows)
		return values
	}
	return &dense{typ: n.dtype.typ, values: values, validity: validity, rows: n.rows, count: count}
}

func (a *dense) read(s *reading, dst *vector.Vector, from, to int) {
	if a.valid == nil {
		a.valid = s.bitmap(a.validity, nil, 0, a.rows)
	}
	rows, first, end := to-from, a.valid.Count(from), a.valid.Count(to)
	need(end <= a.count, "a compressed array has fewer values than rows that are not NULL")
	if dst.Reset(a.typ); first < end {
		s.flat(a.values, dst, first, end)
	}
	if end-first == rows {
		return
	}
	dst.Valid, dst.Len = s.bitmap(bits{data: vector.BytesOf(a.valid)}, dst.Valid, from, to), rows
	width := a.typ.Storage().Width()
	if s.afford(rows * max(width, 4)); width == 0 {
		dst.Offsets = append(dst.Offsets, make([]int32, rows-(end-first))...)
		kernel.SpreadOffsets(dst.Offsets, dst.Valid, end-first)
		return
	}
	dst.Data = append(dst.Data, make([]byte, (rows-(end-first))*width)...)
	kernel.SpreadFixed(dst.Data, dst.Valid, end-first, width)
}
