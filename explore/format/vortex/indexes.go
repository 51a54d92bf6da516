package vortex

import (
	"math"
	"slices"

	"lakeglass/explore/internal/vector"
)

// Codes, offsets and lengths are all read as int32. One of 2^31 or more turns negative, and so fails its bounds check.

func indexType(p ptype) *dtype {
	need(p.integer(), "codes or offsets are not integers")
	if p.size() == 8 {
		return numbers(p, int64Type)
	}
	return numbers(p, int32Type)
}

// asIndexes takes an array that was parsed as an indexType.
func asIndexes(a array, d *dtype) array {
	if d.typ == int32Type {
		return a
	}
	return converted{a, int32Type, narrowIndexes}
}

func narrowIndexes(dst, stored *vector.Vector) {
	out := vector.Values[int32](dst.Alloc(int32Type, stored.Len))
	for i, value := range vector.Values[uint64](stored) {
		out[i] = int32(min(value, math.MaxUint32))
	}
}

func (n node) indexes(i int, p ptype, rows int) array {
	d := indexType(p)
	return asIndexes(n.child(i, d, rows), d)
}

// ascending is places that are searched: the ends of runs, or the rows that have patches.
type ascending struct {
	stored array
	count  int
	owner  *scope
	places []int32
}

func (a *ascending) all(s *reading) []int32 {
	if a.places == nil && a.count > 0 {
		decoded := s.temporary(a.stored, 0, a.count)
		defer recycle(decoded)
		places := vector.View[int32](a.owner.borrow(s, 4*a.count))
		copy(places, vector.Values[int32](decoded))
		need(places[0] >= 0 && slices.IsSorted(places), "run ends or patches are out of order")
		a.places = places
	}
	return a.places
}

// before counts the places that are less than the given one.
func (a *ascending) before(s *reading, place int) int {
	if place > math.MaxInt32 {
		return len(a.all(s))
	}
	at, _ := slices.BinarySearch(a.all(s), int32(place))
	return at
}

// patches are the values of some rows, kept apart from the others.
type patches struct {
	rows   ascending
	offset int
	values array
}

// patches parses the children from first on, and also returns the place of the next child.
// A third one, which would only shorten a search, is passed over.
func (n node) patches(tag, first int, values *dtype) (_ *patches, next int) {
	if !n.metadata.has(tag) {
		return nil, first
	}
	m := n.metadata.child(tag)
	p := &patches{offset: m.count(2), values: n.child(first+1, values, m.count(1))}
	p.rows = ascending{stored: n.indexes(first, m.ptype(3), m.count(1)), count: m.count(1), owner: n.owner}
	if m.has(5) {
		return p, first + 3
	}
	return p, first + 2
}

// within returns the patches of some rows: their places, the place of the row from, and their flat values, to recycle.
func (p *patches) within(s *reading, from, to int) (places []int32, origin int32, values *vector.Vector) {
	if p == nil {
		return nil, 0, nil
	}
	first, end := p.rows.before(s, from+p.offset), p.rows.before(s, to+p.offset)
	if first == end {
		return nil, 0, nil
	}
	return p.rows.places[first:end], int32(from + p.offset), s.temporary(p.values, first, end)
}

// apply overwrites rows of a flat vector of 4- or 8-byte values.
func (p *patches) apply(s *reading, dst *vector.Vector, from, to int) {
	places, origin, values := p.within(s, from, to)
	if values == nil {
		return
	}
	defer recycle(values)
	if is32(dst) {
		scatter(vector.Values[int32](dst), vector.Values[int32](values), places, origin)
	} else {
		scatter(vector.Values[int64](dst), vector.Values[int64](values), places, origin)
	}
}

func scatter[T int32 | int64](dst, values []T, places []int32, origin int32) {
	for i, place := range places {
		dst[place-origin] = values[i]
	}
}

func is32(v *vector.Vector) bool { return v.Type.Storage().Width() == 4 }
