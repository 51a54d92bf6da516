package vortex

import (
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
)

// chunked is arrays one after another, of which one at a time is open: segments, compressed pages, or plain chunks.
type chunked struct {
	typ     *vector.Type
	starts  []int
	open    func(s *reading, chunk int, owner *scope) array
	scope   scope
	current int
	opened  array
}

func (o *scope) chunked(t *vector.Type, starts []int, open func(*reading, int, *scope) array) *chunked {
	a := &chunked{typ: t, starts: starts, open: open}
	o.inner = append(o.inner, &a.scope)
	return a
}

func parseChunked(n node) array {
	chunks := n.children() - 1
	n.expect(chunks >= 0)
	offsets := n.integers(0, u64, int64Type, chunks+1)
	depth := n.depth
	// The offsets are an array too, and nothing can be read while parsing.
	return n.owner.chunked(n.dtype.typ, []int{0, n.rows}, func(s *reading, _ int, owner *scope) array {
		decoded := s.temporary(offsets, 0, chunks+1)
		defer recycle(decoded)
		var starts []int
		for _, start := range vector.Values[uint64](decoded) {
			starts = append(starts, toCount(start))
		}
		n.expect(starts[0] == 0 && starts[chunks] == n.rows && slices.IsSorted(starts))
		defer func(outer int) { n.depth = outer }(n.depth)
		n.owner, n.depth = owner, depth
		parts := make([]array, chunks)
		for i := range parts {
			parts[i] = n.child(i+1, n.dtype, starts[i+1]-starts[i])
		}
		return owner.chunked(n.dtype.typ, starts, func(_ *reading, i int, _ *scope) array { return parts[i] })
	})
}

// at opens the chunk that has a row, and returns where it starts and ends.
func (a *chunked) at(s *reading, row int) (start, end int) {
	if a.opened == nil || row < a.starts[a.current] || row >= a.starts[a.current+1] {
		must(pace.Check(s.ctx))
		a.scope.close(s.reader.Memory)
		a.opened, a.current = nil, chunkAt(a.starts, row)
		need(a.current >= 0 && a.current < len(a.starts)-1, "a row lies outside its column")
		a.opened = a.open(s, a.current, &a.scope)
	}
	return a.starts[a.current], a.starts[a.current+1]
}

func (a *chunked) read(s *reading, dst *vector.Vector, from, to int) {
	if start, end := a.at(s, from); to <= end {
		a.opened.read(s, dst, from-start, to-start)
		return
	}
	dst.Reset(a.typ)
	part := spare()
	defer recycle(part)
	for from < to {
		start, end := a.at(s, from)
		a.opened.read(s, part, from-start, min(to, end)-start)
		s.appendAll(dst, part)
		from = end
	}
}

func (a *chunked) mark(s *reading, marks vector.Bitmap, from, to int, test *expr.Test) bool {
	start, end := a.at(s, from)
	return to <= end && s.mark(a.opened, marks, from-start, to-start, test)
}
