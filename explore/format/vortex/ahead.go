package vortex

import (
	"slices"

	"lakeglass/explore/internal/source"
)

// expectation is a segment that is being read ahead, and the row after the last that needs it.
type expectation struct {
	*fetch
	until int
}

// Writers pad segments to their alignment.
const widestPadding = 1 << 10

// readAhead has a chunk, and the planned ones after it, under way. Writers put a column's
// segments side by side, a few megabytes at a time, and each such run takes one request.
func (s *reading) readAhead(l *layout, place, chunk int) {
	for g, e := range s.expected {
		if e.until <= place+l.starts[chunk] {
			e.release(s.reader.Memory)
			delete(s.expected, g)
		}
	}
	var run []segment
	var untils []int
	request := func() {
		// Without the memory for it, each segment is read when it is needed.
		if f, err := s.begin(run[0].offset, run[len(run)-1].end(), len(run)); err == nil {
			for i, g := range run {
				s.expected[g] = expectation{f, untils[i]}
			}
		}
		run, untils = nil, nil
	}
	room, passed := s.reader.ReadAhead, 0
	for i := chunk; i < len(l.children) && room > 0 && (passed < 2 || room < s.reader.ReadAhead); i++ {
		from, to := place+l.starts[i], place+l.starts[i+1]
		at := slices.IndexFunc(s.planned, func(rows source.RowRange) bool { return rows.End > int64(from) })
		if at < 0 {
			break
		}
		first := max(int(s.planned[at].Start), from)
		if first >= to {
			continue
		}
		passed++
		l.children[i].eachSegment(first-from, first-from+1, func(*layout) bool { return true }, func(g segment) {
			if s.expected[g].fetch != nil || slices.Contains(run, g) || s.reader.Cache.Get(g.key(s.reader)) != nil {
				return
			}
			if len(run) > 0 && uint64(g.offset-run[len(run)-1].end()) > widestPadding {
				request()
			}
			run, untils, room = append(run, g), append(untils, to), room-g.length
		})
	}
	if len(run) > 0 {
		request()
	}
}
