package source

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// LargestRead bounds a merged read and a stream's window.
const LargestRead = 4 << 20

// window is a range of a file that has been asked for.
type window struct {
	ByteRange
	data []byte
	wait func() error
	// prefetched is set if the buffer belongs to the Reader, and is shared by its streams.
	prefetched bool
}

func (r *Reader) fetch(ctx context.Context, wanted ByteRange) (*window, error) {
	data, err := r.Memory.Borrow(int(wanted.End - wanted.Start))
	if err != nil {
		return nil, err
	}
	done := r.start(ctx, data, wanted.Start)
	return &window{ByteRange: wanted, data: data, wait: sync.OnceValue(func() error { return FromStore(<-done) })}, nil
}

func (r *Reader) discard(w *window) {
	_ = w.wait() // the store must be done with the buffer before it is reused
	r.Memory.Return(w.data)
}

// Prefetch starts reading ranges that decoders are about to ask for, joining
// those that lie close together, up to limit bytes. Later reads are served from
// them until Drop. Neither may be called while another goroutine uses the Reader.
func (r *Reader) Prefetch(ctx context.Context, ranges []ByteRange, limit int64) {
	if r.Size <= SmallFile {
		return
	}
	slices.SortFunc(ranges, func(a, b ByteRange) int { return cmp.Compare(a.Start, b.Start) })
	gap := r.Store.RequestCost()
	if thrifty, ok := r.Store.(ThriftyStore); ok && !r.Seeking {
		gap = thrifty.ScanGap()
	}
	var merged []ByteRange
	for _, next := range ranges {
		next.End = min(next.End, r.Size)
		if known := r.prefetchedAt(next.Start); known != nil {
			next.Start = known.End
		}
		last := len(merged) - 1
		switch {
		case next.Start < 0 || next.Start >= next.End || next.End-next.Start > LargestRead:
		case last >= 0 && next.Start <= merged[last].End+gap && next.End-merged[last].Start <= LargestRead:
			merged[last].End = max(merged[last].End, next.End)
		default:
			merged = append(merged, next)
		}
	}
	for _, w := range r.prefetched {
		limit -= w.End - w.Start
	}
	for _, wanted := range merged {
		if limit -= wanted.End - wanted.Start; limit < 0 {
			return
		}
		// Without the memory for it, the decoders read what they need themselves.
		if w, err := r.fetch(ctx, wanted); err == nil {
			w.prefetched = true
			r.prefetched = append(r.prefetched, w)
		}
	}
}

func (r *Reader) prefetchedAt(offset int64) *window {
	for _, w := range r.prefetched {
		if w.Start <= offset && offset < w.End {
			return w
		}
	}
	return nil
}

// Drop gives back what Prefetch holds. Every stream must be closed first.
func (r *Reader) Drop() {
	for _, w := range r.prefetched {
		r.discard(w)
	}
	r.prefetched = nil
}
