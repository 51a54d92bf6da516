package vortex

import (
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// runEnd is values, and the row at which each one's run ends.
type runEnd struct {
	ends   ascending
	values array
	offset int
}

// Numbers in runs of at least this many rows stay coded, so that a filter runs once for each run.
const longRun = 8

func parseRunEnd(n node) array {
	runs := n.metadata.count(2)
	ends := ascending{stored: n.indexes(0, n.metadata.ptype(1), runs), count: runs, owner: n.owner}
	return &runEnd{ends, n.child(1, n.dtype, runs), n.metadata.count(3)}
}

func (a *runEnd) read(s *reading, dst *vector.Vector, from, to int) {
	from, to = from+a.offset, to+a.offset
	first, last := a.ends.before(s, from+1), a.ends.before(s, to)
	need(last < a.ends.count, "the runs of a column end before it does")
	values := s.temporary(a.values, first, last+1)
	defer recycle(values)
	if first == last {
		constant{values.Clone()}.read(s, dst, from, to)
		return
	}
	// Each end is counted where it falls, and a running sum then numbers the runs without a branch.
	codes := s.coded(dst, values, to-from)
	clear(codes)
	for _, end := range a.ends.places[first:last] {
		codes[int(end)-from]++
	}
	var run int32
	for i, ended := range codes {
		run += ended
		codes[i] = run
	}
	if values.Len*longRun > len(codes) && values.Type.Storage().Width() > 0 {
		s.flatten(dst)
	} else {
		dst.Dict = values.Clone()
	}
}

// rle gives each row the number of its run, counted from the first run of its block of 1,024.
type rle struct {
	values, runs, firstRuns array
	count, blocks, offset   int
}

func parseRLE(n node) array {
	m := n.metadata
	a := rle{count: m.count(1), blocks: m.count(4), offset: m.count(6)}
	n.expect(n.dtype.kind == primitiveKind && a.offset+n.rows <= min(m.count(2), a.blocks*kernel.LaneBlock))
	a.values, a.runs, a.firstRuns = n.child(0, n.dtype, a.count), n.indexes(1, m.ptype(3), m.count(2)), n.indexes(2, m.ptype(5), a.blocks)
	return a
}

func (a rle) read(s *reading, dst *vector.Vector, from, to int) {
	from, to = from+a.offset, to+a.offset
	firstBlock, endBlock := from/kernel.LaneBlock, (to-1)/kernel.LaneBlock+1
	runs, starts := s.temporary(a.runs, from, to), s.temporary(a.firstRuns, 0, min(endBlock+1, a.blocks))
	defer recycle(runs, starts)
	firstRuns := vector.Values[int32](starts)
	firstRuns = append(firstRuns, firstRuns[0]+int32(a.count))
	first, end := int(firstRuns[firstBlock]-firstRuns[0]), int(firstRuns[endBlock]-firstRuns[0])
	need(first >= 0 && first < end && end <= a.count, "the runs of a block lie outside their list")
	codes := vector.Values[int32](runs)
	fillNulls(codes, runs.Valid, 0)
	for block := firstBlock; block < endBlock; block++ {
		inBlock := codes[max(block*kernel.LaneBlock-from, 0):min((block+1)*kernel.LaneBlock-from, len(codes))]
		if firstRuns[block+1]-firstRuns[block] == 1 {
			// The writer may leave anything in a block of one run.
			clear(inBlock)
		}
		kernel.WidenUnsigned(inBlock, vector.BytesOf(inBlock), 4, firstRuns[block]-firstRuns[firstBlock])
	}
	values := s.temporary(a.values, first, end)
	defer recycle(values)
	s.afford(8 * len(codes))
	dst.Reset(values.Type).AppendRows(values, codes)
	dst.Valid = append(dst.Valid[:0], runs.Valid...)
}
