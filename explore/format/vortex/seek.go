package vortex

import (
	"slices"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// A seek needs a few rows of a segment, and the tree at its end. Where the segment is one
// bit-packed buffer, what lies between them is a shorter array, so the rest is left unread.

const (
	// bitOfBlock is the bytes that one bit of width takes in a block.
	bitOfBlock = kernel.LaneBlock / 8
	// The tree of a plainly packed segment is no longer than this.
	plainTree = 512
)

// rowByRow has the encodings whose row n depends on nothing but their child's row n.
var rowByRow = []string{"vortex.ext", "vortex.alp", "vortex.decimal_byte_parts", "vortex.zigzag", "fastlanes.for"}

// likelyWidth guesses from a segment's size alone that it is plainly packed. It returns 0 if not.
func (l *layout) likelyWidth() int {
	perBit := max((l.rows+kernel.LaneBlock-1)/kernel.LaneBlock, 1) * bitOfBlock
	width := l.segment.length / perBit
	// Whole bytes are more likely not packed at all.
	unpacked := width >= 8 && width&(width-1) == 0 || l.dtype.typ.Storage().Width() < 4
	if unpacked || perBit < 8*plainTree || l.segment.length%perBit > plainTree {
		return 0
	}
	return width
}

// blocksToSkip says how much of the start of a flat layout, at a place in the file, a seek can do without.
func (s *reading) blocksToSkip(l *layout, place int) int {
	cache := s.reader.Cache
	if !s.seeks || place == unplaced || l.likelyWidth() == 0 || cache.Get(l.segment.key(s.reader)) != nil {
		return 0
	}
	at := slices.IndexFunc(s.planned, func(rows source.RowRange) bool { return rows.End > int64(place) })
	if at < 0 || s.planned[at].Start >= int64(place+l.rows) {
		return 0
	}
	first := (int(s.planned[at].Start) - place) / kernel.LaneBlock
	// Scrolling on finds the same bytes in the cache, and scrolling back reads the segment whole, once.
	key := s.reader.Key("vortex seek", l.segment.offset, 0)
	if earlier, found := cache.Get(key).(int); found && earlier <= first {
		return earlier
	} else if found || first <= 0 {
		return 0
	}
	cache.Put(key, first, 8)
	return first
}

// openSegment reads a flat layout.
func (s *reading) openSegment(l *layout, owner *scope, place int) array {
	whole := func(s *reading, owner *scope) array {
		return segmentRoot(s, owner, s.load(l.segment, owner), l, 0).parse()
	}
	blocks := s.blocksToSkip(l, place)
	if blocks == 0 {
		return whole(s, owner)
	}
	first, skipped := blocks*kernel.LaneBlock, blocks*bitOfBlock*l.likelyWidth()
	return owner.chunked(l.dtype.typ, []int{0, first, l.rows}, func(s *reading, part int, inner *scope) array {
		if part == 0 {
			return whole(s, inner)
		}
		end := s.load(segment{l.segment.offset + int64(skipped), l.segment.length - skipped}, inner)
		var root node
		if optional(func() { root = segmentRoot(s, inner, end, l, skipped) }) && root.isPackedIn(l.likelyWidth()) {
			return root.at(root.table, l.dtype, l.rows-first).parse()
		}
		return later{whole(s, inner), first}
	})
}

// isPackedIn reports whether the segment's first buffer is all that its rows need, apart from constants.
func (n node) isPackedIn(width int) bool {
	for depth := 0; depth < len(rowByRow) && n.children() == 1 && slices.Contains(rowByRow, n.id); depth++ {
		if n.bufferCount() > 0 {
			return false
		}
		n = n.childNode(0, n.dtype, n.rows)
	}
	return n.id == "fastlanes.bitpacked" && n.children() == 0 && len(n.buffers) == 1 && n.metadata.count(1) == width
}

// later is an array from one of its rows on.
type later struct {
	array
	first int
}

func (a later) read(s *reading, dst *vector.Vector, from, to int) {
	a.array.read(s, dst, from+a.first, to+a.first)
}
