package vortex

import (
	"math"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/vector"
)

type structs struct {
	typ     *vector.Type
	members []array
}

// structsOf takes the members that are read.
func structsOf(d *dtype, members []array) array {
	if d.projected {
		return members[0]
	}
	return structs{d.typ, members}
}

func parseStruct(n node) array {
	first := n.children() - len(n.dtype.fields)
	n.expect(n.dtype.kind == structKind && (first == 0 || first == 1 && n.dtype.nullable))
	var members []array
	for i, member := range n.dtype.members {
		members = append(members, n.child(first+i, member, n.rows))
	}
	if first == 1 {
		return masked{n.dtype.typ, structsOf(n.dtype, members), n.child(0, boolType, n.rows)}
	}
	return structsOf(n.dtype, members)
}

func (a structs) read(s *reading, dst *vector.Vector, from, to int) {
	dst.Reset(a.typ).Len = to - from
	for i, member := range a.members {
		s.flat(member, dst.Children[i], from, to)
	}
}

// lists has count elements. Each list is as long as sizes says, or ends where the next starts, or has a fixed size.
type lists struct {
	typ            *vector.Type
	elements       array
	count          int
	offsets, sizes array
	size           int
}

func (n node) lists(count int) lists {
	return lists{typ: n.dtype.typ, elements: n.child(0, n.dtype.fields[0], count), count: count}
}

func parseList(n node) array {
	n.expect(n.dtype.kind == listKind)
	a := n.lists(n.metadata.count(1))
	a.offsets = n.indexes(1, n.metadata.ptype(2), n.rows+1)
	return n.masking(a, 2)
}

func parseListView(n node) array {
	n.expect(n.dtype.kind == listKind)
	a := n.lists(n.metadata.count(1))
	a.offsets, a.sizes = n.indexes(1, n.metadata.ptype(2), n.rows), n.indexes(2, n.metadata.ptype(3), n.rows)
	return n.masking(a, 3)
}

func parseFixedSizeList(n node) array {
	n.expect(n.dtype.kind == fixedListKind && n.dtype.size < mostRows/max(n.rows, 1))
	a := n.lists(n.rows * n.dtype.size)
	a.size = n.dtype.size
	return n.masking(a, 1)
}

func parseMap(n node) array {
	n.expect(n.dtype.kind == mapKind)
	entries := *n.dtype
	entries.kind = listKind
	return n.child(0, &entries, n.rows)
}

func (a lists) read(s *reading, dst *vector.Vector, from, to int) {
	start, end := from*a.size, to*a.size
	switch {
	case a.sizes != nil:
		a.readViews(s, dst, from, to)
		return
	case a.offsets != nil:
		start, end = s.offsets(dst, a.typ, a.offsets, from, to)
	case end-start > math.MaxInt32:
		must(vector.ErrTooLarge)
	default:
		s.afford(4 * (to - from))
		dst.Reset(a.typ)
		dst.Len, dst.Offsets = to-from, vector.Resized(dst.Offsets, to-from+1)
		count(dst.Offsets, 0, int32(a.size))
	}
	a.readElements(s, dst.Children[0], start, end)
}

func (a lists) readElements(s *reading, dst *vector.Vector, start, end int) {
	if dst.Reset(a.typ.Element()); start < end {
		need(start >= 0 && end <= a.count, "a list lies outside its elements")
		checkHeld(end - start)
		// Elements that take no room, such as empty structs, still take time.
		s.afford(end - start)
		s.flat(a.elements, dst, start, end)
	}
}

// readViews decodes the elements from the first that is used to the last, since lists may overlap and come in any order.
func (a lists) readViews(s *reading, dst *vector.Vector, from, to int) {
	offsets, sizes := s.temporary(a.offsets, from, to), s.temporary(a.sizes, from, to)
	elements := spare()
	defer recycle(offsets, sizes, elements)
	starts, lengths := vector.Values[int32](offsets), vector.Values[uint32](sizes)
	start, end := math.MaxInt, 0
	for row, length := range lengths {
		if length > 0 {
			start, end = min(start, int(starts[row])), max(end, int(starts[row])+int(length))
		}
	}
	a.readElements(s, elements, start, end)
	dst.Reset(a.typ)
	for row, length := range lengths {
		if first := int(starts[row]) - start; length > 0 {
			s.afford(filelimit.FlatSize(elements, first, first+int(length)))
			dst.Children[0].AppendRange(elements, first, first+int(length))
		}
		dst.EndRow()
	}
}
