package source

import "context"

// ByteRange is the bytes of a file from Start up to End.
type ByteRange struct{ Start, End int64 }

// A stream that is not told to read ahead doubles its reads up to this size, and reads ahead from then on.
const steadyWindow = 1 << 20

// Stream serves planned byte ranges, forwards, from pooled buffers that are
// filled ahead of need. However large the ranges, it holds only a few windows.
type Stream struct {
	reader  *Reader
	ranges  []ByteRange
	windows []*window // ascending
	joined  []byte    // for a request that spans windows
	size    int64     // of the next window
}

func (r *Reader) smallestWindow() int64 { return min(r.Store.RequestCost(), 128<<10) }

// Stream plans to read ranges, which are ascending. Nothing is read until Bytes is called.
func (r *Reader) Stream(ranges []ByteRange) *Stream {
	s := &Stream{reader: r, size: max(r.smallestWindow(), int64(r.ReadAhead))}
	for _, next := range ranges {
		next.End = min(next.End, r.Size)
		if last := len(s.ranges) - 1; last >= 0 && next.Start <= s.ranges[last].End+r.smallestWindow()/4 {
			s.ranges[last].End = max(s.ranges[last].End, next.End)
		} else if next.Start >= 0 && next.Start < next.End {
			s.ranges = append(s.ranges, next)
		}
	}
	return s
}

// Bytes returns at least need bytes from offset, and more if they are at hand.
// They are good until the next call and have memory.Slack spare capacity.
// Offsets outside the plan, or before the last one, work but cost a read of their own.
func (s *Stream) Bytes(ctx context.Context, offset int64, need int) ([]byte, error) {
	if err := s.reader.CheckRange(offset, int64(need)); err != nil || need == 0 {
		return nil, err
	}
	if err := s.cover(ctx, offset, offset+int64(need)); err != nil {
		return nil, err
	}
	if first := s.windows[0]; offset+int64(need) <= first.End {
		return first.data[offset-first.Start:], first.wait()
	}
	return s.join(offset, need)
}

// cover makes the first windows hold offset up to end without a gap.
func (s *Stream) cover(ctx context.Context, offset, end int64) error {
	sequential := true
	for len(s.windows) > 0 && (s.windows[0].End <= offset || s.windows[0].Start > offset) {
		sequential = s.windows[0].End == offset
		s.truncate(1, len(s.windows))
	}
	if len(s.windows) == 0 && !sequential && s.reader.ReadAhead == 0 {
		s.size = s.reader.smallestWindow()
	}
	covered, used := offset, 0
	for used < len(s.windows) && covered < end && s.windows[used].Start <= covered {
		covered = s.windows[used].End
		used++
	}
	for ; covered < end; used++ {
		s.truncate(0, used)
		if err := s.request(ctx, covered, end); err != nil {
			return err
		}
		covered = s.windows[used].End
	}
	if used < len(s.windows) || s.reader.ReadAhead == 0 && s.size < steadyWindow {
		return nil
	}
	next := s.windows[used-1].End
	for _, planned := range s.ranges {
		if planned.End > next {
			start := max(next, planned.Start)
			return s.request(ctx, start, start+1)
		}
	}
	return nil
}

// request adds the window that has start: a prefetched one, or a read up to end, and further while the plan goes on.
func (s *Stream) request(ctx context.Context, start, end int64) error {
	if w := s.reader.prefetchedAt(start); w != nil {
		s.windows = append(s.windows, &window{ByteRange{start, w.End}, w.data[start-w.Start:], w.wait, true})
		return nil
	}
	for len(s.ranges) > 0 && s.ranges[0].End <= start {
		s.ranges = s.ranges[1:]
	}
	if len(s.ranges) > 0 && s.ranges[0].Start < end {
		// The small tail brings the next page's header along with a large page.
		end = max(end, min(s.ranges[0].End, max(start+s.size, end+1024)))
	}
	if s.reader.ReadAhead == 0 {
		s.size = min(2*s.size, steadyWindow)
	}
	w, err := s.reader.fetch(ctx, ByteRange{start, end})
	if err == nil {
		s.windows = append(s.windows, w)
	}
	return err
}

func (s *Stream) join(offset int64, need int) (joined []byte, err error) {
	s.reader.Memory.Return(s.joined)
	if s.joined, err = s.reader.Memory.Borrow(need); err != nil {
		return nil, err
	}
	for i, filled := 0, 0; filled < need; i++ {
		w := s.windows[i]
		if err := w.wait(); err != nil {
			return nil, err
		}
		filled += copy(s.joined[filled:], w.data[offset+int64(filled)-w.Start:])
	}
	return s.joined, nil
}

// truncate keeps only the windows from up to to.
func (s *Stream) truncate(from, to int) {
	for i, w := range s.windows {
		if (i < from || i >= to) && !w.prefetched {
			s.reader.discard(w)
		}
	}
	s.windows = s.windows[from:to]
}

// Close waits for reads under way and returns the buffers.
func (s *Stream) Close() {
	s.truncate(0, 0)
	s.reader.Memory.Return(s.joined)
	s.joined = nil
}
